#include "src/commands/bisect/code/plain_arithmetic.h"

#include <fmt/core.h>

#include <algorithm>

#include "src/arrays/text/pattern.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

/// Splits at the commas that are outside brackets.
Words operands_of(const AssemblyLine& line) {
  Words operands(1);
  int depth = 0;
  for (const char byte : line.operands) {
    depth += static_cast<int>(byte == '(') - static_cast<int>(byte == ')');
    if (byte == ',' && depth == 0) {
      operands.emplace_back();
    } else if (byte != ' ') {
      operands.back() += byte;
    }
  }
  return operands;
}

/// The product goes into a register that is borrowed and saved beyond the red zone.
/// `widest` is 'y' or 'z', for the size of the registers that the file uses.
std::string unfused(const AssemblyLine& line, char widest) {
  constexpr int room = 192;
  auto operands = operands_of(line);
  const auto type = line.word.substr(line.word.size() - 2);
  const auto order = line.word.substr(line.word.size() - 5, 3);
  const auto form = line.word.substr(2, line.word.size() - 7);
  const auto mask = operands[2].substr(std::min(operands[2].find('{'), operands[2].size()));
  const auto result = operands[2] = operands[2].substr(0, operands[2].find('{'));
  if (operands[0].find("(%rsp") != std::string::npos) {
    operands[0].insert(0, fmt::format("{}{}", room, operands[0].starts_with('(') ? "" : "+"));
  }
  // The digits count the operands from the result. Only the third may be in memory.
  const auto operand = [&](int place) { return operands['3' - order[place]]; };
  const bool is_swapped = !operand(0).starts_with('%');
  int spare = 0;
  while (std::ranges::any_of(operands, [&](const std::string& one) {
    return one.ends_with(fmt::format("mm{}", spare));
  })) {
    ++spare;
  }
  const auto product = fmt::format("{}{}", result.substr(0, 4), spare);
  const auto own_mask = mask.empty() ? "" : mask.substr(0, mask.find('}') + 1) + "{z}";
  auto text =
      fmt::format("leaq -{0}(%rsp), %rsp\nvmovups %{1}mm{2}, (%rsp)\n", room, widest, spare);
  text += fmt::format("vmul{} {}, {}, {}{}\n", type, operand(is_swapped ? 0 : 1),
                      operand(is_swapped ? 1 : 0), product, own_mask);
  const auto with_signs = [&](const char* signs, const std::string& target,
                              const std::string& its_mask) {
    return fmt::format("vmul{} .Lulpscope_{}_{}(%rip), {}, {}{}\n", type, signs, type[1], product,
                       target, its_mask);
  };
  if (form == "maddsub" || form == "msubadd") {
    const char* signs = form == "maddsub" ? "even" : "odd";
    text += with_signs(signs, product, "") +
            fmt::format("vadd{0} {1}, {2}, {2}{3}\n", type, operand(2), product, own_mask) +
            with_signs(signs, result, mask);
  } else {
    text += form.starts_with('n') ? with_signs("all", product, "") : "";
    text += fmt::format("v{}{} {}, {}, {}{}\n", form.substr(form.size() - 3), type, operand(2),
                        product, result, mask);
  }
  return text +
         fmt::format("vmovups (%rsp), %{1}mm{2}\nleaq {0}(%rsp), %rsp\n", room, widest, spare);
}

std::string sign_tables() {
  std::string text = ".section .rodata\n.balign 64\n";
  for (const auto& [name, pair] :
       {std::pair{"all", "-1, -1"}, {"even", "-1, 1"}, {"odd", "1, -1"}}) {
    text += fmt::format(
        ".Lulpscope_{0}_s: .rept 8\n.float {1}\n.endr\n"
        ".Lulpscope_{0}_d: .rept 4\n.double {1}\n.endr\n",
        name, pair);
  }
  return text;
}

/// A name is _ZGV, a letter for the registers, N, the lanes, a v for each operand, and the
/// function.
std::string lane_by_lane(const std::string& symbol) {
  const char size = "xyyz"[symbol[4] - 'b'];
  const int bytes = 16 << (size - 'x');
  const int lanes = std::stoi(symbol.substr(6));
  const auto name = symbol.substr(symbol.find('_', 1) + 1);
  const int operands = symbol.find("vv_") == symbol.npos ? 1 : 2;
  const char* vex = size == 'x' ? "" : "v";
  const char* one = bytes / lanes == 4 ? "movss" : "movsd";
  auto text =
      fmt::format(".text\n.Lulpscope{}:\npushq %rbp\nmovq %rsp, %rbp\nsubq $128, %rsp\n", symbol);
  for (int operand = 0; operand < operands; ++operand) {
    text += fmt::format("{}movups %{}mm{}, {}(%rsp)\n", vex, size, operand, 64 * operand);
  }
  text += size == 'x' ? "" : "vzeroupper\n";
  for (int at = 0; at < bytes; at += bytes / lanes) {
    text += fmt::format(
        "{0} {1}(%rsp), %xmm0\n{0} {2}(%rsp), %xmm1\ncall {3}@PLT\n{0} %xmm0, {1}(%rsp)\n", one, at,
        at + 64, name);
  }
  return text + fmt::format("{}movups (%rsp), %{}mm0\nleave\nret\n", vex, size);
}

}  // namespace

bool is_fused(const AssemblyLine& line) {
  static const Pattern fused("^vf(n?m(add|sub)|maddsub|msubadd)(132|213|231)[sp][sd]$");
  return line.word.starts_with("vf") && fused.find(line.word) && operands_of(line).size() == 3 &&
         operands_of(line)[1].starts_with('%');
}

bool calls_vector_math(const AssemblyLine& line) {
  return line.word.starts_with("call") && !vector_math_in(line.operands).empty();
}

Words vector_math_in(std::string_view bytes) {
  static const Pattern routine(R"(_ZGV[bcde]N\d\d?vv?_[a-z][a-z\d]*)");
  Words names;
  for (std::size_t start = 0; const auto found = routine.find(bytes, start);) {
    add_once(names, std::string(*found));
    start = static_cast<std::size_t>(found->end() - bytes.begin());
  }
  return names;
}

std::string with_plain_arithmetic(const Assembly& assembly, const std::set<std::size_t>& chosen) {
  const bool has_zmm = std::ranges::any_of(assembly.lines, [](const AssemblyLine& line) {
    return line.operands.find("%zmm") != std::string::npos;
  });
  std::string text;
  Words routines;
  for (std::size_t index = 0; index < assembly.lines.size(); ++index) {
    const AssemblyLine& line = assembly.lines[index];
    if (!chosen.contains(index)) {
      text += line.text + "\n";
    } else if (is_fused(line)) {
      text += unfused(line, has_zmm ? 'z' : 'y');
    } else {
      const auto symbol = vector_math_in(line.operands).at(0);
      add_once(routines, symbol);
      text += "call .Lulpscope" + symbol + "\n";
    }
  }
  for (const auto& symbol : routines) {
    text += lane_by_lane(symbol);
  }
  return text + sign_tables();
}

}  // namespace ulpscope::bisect
