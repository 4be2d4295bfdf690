#include "src/commands/audit/survey/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <iomanip>
#include <sstream>

#include "reference/operation.h"
#include "src/program/source/printing.h"
#include "support/add_once.h"
#include "support/starts_with_any.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

namespace fs = std::filesystem;
using Strings = std::vector<std::string>;

/// Whether the instruction can round. Moves, comparisons and changes of sign cannot, and neither
/// can the conversion of a float to a double.
bool is_arithmetic(InstructionSet instructions, std::string_view name, const Strings& operands) {
  if (instructions == InstructionSet::aarch64) {
    static const Strings rounding =
        split("fadd fsub fmul fdiv fsqrt fmad fmsub fml fnm fcvt frint frec frsq fmin fmax fabd");
    const bool is_widening = name == "fcvt" && operands.front().starts_with('d');
    return starts_with_any(name, rounding) && !is_widening;
  }
  static const Strings of_x87 = split(
      "fadd fiadd fsub fisub fmul fimul fdiv fidiv fsqrt fist frndint fprem fsin fcos fpatan fyl2x "
      "f2xm1");
  static const Strings of_sse =
      split("add sub mul div sqrt rsqrt rcp min max round rndscale hadd hsub dp fm fnm");
  static const Strings conversions = split("cvtt cvtsd2s cvtss2si cvtpd2 cvtps2dq cvtps2ph");
  const bool uses_vectors = std::ranges::any_of(
      operands, [](const std::string& operand) { return operand.find("mm") == 2; });
  name.remove_prefix(name.starts_with('v') ? 1 : 0);
  return starts_with_any(name, of_x87) || starts_with_any(name, conversions) ||
         (uses_vectors && starts_with_any(name, of_sse));
}

/// Whether a function that the file does not define is of the math library, or stands for an
/// operation that the CPU lacks. GCC multiplies complex numbers with __mulsc3 and its like, which
/// clang calls only to mend a NaN.
bool computes(std::string_view callee, Toolchain toolchain) {
  static const Strings others = split(
      "sincos frexp modf lrint llrint lround llround ldexp scalbn remquo nearbyint jn yn cabs carg "
      "cexp clog cpow csqrt csin ccos ctan csinh ccosh ctanh "
      "casin cacos catan casinh cacosh catanh");
  static const Strings helpers =
      split("__addtf __subtf __multf __divtf __trunc __fix __divsc __divdc __divxc __divtc __powi");
  const auto is_known = [](std::string_view name) {
    const Operation* operation = find_operation(name);
    return (operation != nullptr &&
            (is_approximated(operation->family) || name == "sqrt" || name == "fma")) ||
           std::ranges::count(others, name) != 0;
  };
  return is_known(callee) || starts_with_any(callee, helpers) ||
         (toolchain != Toolchain::clang && callee.starts_with("__mul") && callee.ends_with("c3")) ||
         ((callee.ends_with('f') || callee.ends_with('l')) &&
          is_known(callee.substr(0, callee.size() - 1)));
}

bool ends_the_program(std::string_view callee) {
  static const Strings names =
      split("abort ulpscope_exit _exit _Exit quick_exit __assert_fail __cxa_throw");
  return std::ranges::count(names, callee) != 0;
}

/// Such a directive holds whatever the section that it stands in.
bool is_about_symbol(std::string_view directive) {
  static const Strings names = split(".hidden .weak .globl .local .comm .protected");
  return std::ranges::count(names, directive) != 0;
}

bool is_floating_register(InstructionSet instructions, const std::string& operand) {
  return instructions == InstructionSet::x86_64
             ? operand.find("mm") == 2
             : operand.size() > 1 && (operand[0] == 's' || operand[0] == 'd') &&
                   std::isdigit(static_cast<unsigned char>(operand[1])) != 0;
}

struct BasicBlock {
  std::string function;
  std::size_t mark;  // The line of the result that will mark it.
  bool computes = false;
  bool holds_numbers = false;
  bool ends_the_program = false;
  std::vector<FileLine> lines{};
  std::vector<FileLine> printing{};
  std::vector<std::pair<std::string, FileLine>> calls{};
};

class Marker {
 public:
  Marker(InstructionSet instructions, Toolchain toolchain, const OwnSource& own)
      : instructions_(instructions), toolchain_(toolchain) {
    for (const auto& [file, lines] : own) {
      own_files_.emplace(fs::absolute(file).lexically_normal(), file);
    }
  }

  void read(std::string line) {
    const auto words = split(line, " \t,");
    const std::string first = words.empty() ? "#" : words.front();
    if (first == ".section" || first == ".text" || first == ".data" || first == ".bss") {
      is_in_debug_section_ = words.size() > 1 && words[1].starts_with(".debug");
    }
    if (first == ".file") {
      read_file_name(line);
    } else if (first == ".loc") {
      read_location(words);
    } else if ((!is_in_debug_section_ || is_about_symbol(first)) &&
               !starts_with_any(first, {"#", "//", ".addrsig", ".ident"})) {
      if (first == ".type" && words.size() > 2 && words[2].ends_with("function")) {
        function_ = words[1];
        place_ = {};
        is_in_block_ = is_at_standard_error_ = false;
      } else if (!first.starts_with('.') && !first.ends_with(':')) {
        read_instruction(line, first, Strings(words.begin() + 1, words.end()));
      }
      lines_.push_back(std::move(line));
    }
  }

  MarkedAssembly finish(const std::set<std::string>& symbols) {
    const auto computing = computing_functions();
    MarkedAssembly marked;
    for (BasicBlock& block : blocks_) {
      for (const auto& [callee, place] : block.calls) {
        if (computing.contains(callee) && place.line != 0) {
          add_once(block.lines, place);
        }
      }
      if (block.ends_the_program || !symbols.contains(block.function)) {
        continue;
      }
      for (const FileLine& place : block.printing) {
        add_once(marked.printing, place);
      }
      if (!block.lines.empty() || block.holds_numbers) {
        lines_[block.mark] = mark_for(marked.blocks.size());
        marked.blocks.push_back(block.lines);
      }
    }
    // The file that it joins has local labels of the same names.
    for (const auto& line : lines_) {
      const bool is_data = starts_with_any(trim(line), {".string", ".asci"});
      for (std::size_t at = 0; at < line.size(); ++at) {
        marked.text += line[at];
        marked.text += !is_data && at > 0 && line.compare(at - 1, 2, ".L") == 0 ? "user" : "";
      }
      marked.text += '\n';
    }
    return marked;
  }

 private:
  /// .file NUMBER ["FOLDER"] "NAME" ...
  void read_file_name(const std::string& line) {
    std::istringstream words(line.substr(line.find(".file") + 5));
    std::string number;
    words >> number;
    fs::path path;
    for (std::string part; (words >> std::ws).peek() == '"' && words >> std::quoted(part);) {
      path /= part;
    }
    if (const auto own =
            own_files_.find(path.empty() ? path : fs::absolute(path).lexically_normal());
        own != own_files_.end()) {
      files_[number] = own->second;
    }
  }

  /// Code that a header of the system brings in counts for the user's line before it.
  void read_location(const Strings& words) {
    if (words.size() > 2 && files_.contains(words[1]) && words[2] != "0") {
      place_ = {files_[words[1]], static_cast<std::uint32_t>(std::stoul(words[2]))};
    }
  }

  void read_instruction(std::string& line, const std::string& name, const Strings& operands) {
    const bool is_call = (name.starts_with("call") || name == "bl") && !operands.empty();
    const auto callee = is_call ? operands.front().substr(0, operands.front().find('@')) : "";
    if (callee == "__sanitizer_cov_trace_pc") {
      blocks_.push_back({function_, lines_.size()});
      is_in_block_ = true;
      line.clear();
      return;
    }
    if (ends_the_program(callee) && callee.find("xit") != std::string::npos) {
      line = name + " abort";  // That ends one case, where exit would end them all.
    }
    if (!is_in_block_) {
      return;
    }
    BasicBlock& block = blocks_.back();
    block.ends_the_program = block.ends_the_program || ends_the_program(callee);
    for (const auto& operand : operands) {
      block.holds_numbers = block.holds_numbers || is_floating_register(instructions_, operand);
    }
    note_printing(line, callee);
    if (is_call ? computes(callee, toolchain_) : is_arithmetic(instructions_, name, operands)) {
      block.computes = true;
      if (place_.line != 0) {
        add_once(block.lines, place_);
      }
    } else if (is_call) {
      block.calls.emplace_back(callee, place_);
    }
  }

  /// The stream is named before each call of C, and once before a chain of C++'s <<.
  void note_printing(const std::string& line, const std::string& callee) {
    const auto names = [&](const char* stream) { return line.find(stream) != std::string::npos; };
    if (names("stderr") || names("_ZSt4cerr") || names("_ZSt4clog")) {
      is_at_standard_error_ = true;
    } else if (names("_ZSt4cout")) {
      is_at_standard_error_ = false;
    } else if (prints(callee)) {
      if (!is_at_standard_error_ && place_.line != 0) {
        add_once(blocks_.back().printing, place_);
      }
      is_at_standard_error_ = is_at_standard_error_ && callee.starts_with("_Z");
    }
  }

  std::set<std::string> computing_functions() const {
    std::set<std::string> found;
    for (bool grew = true; grew;) {
      grew = false;
      for (const BasicBlock& block : blocks_) {
        const auto is_found = [&](const auto& call) { return found.contains(call.first); };
        if (block.computes || std::ranges::any_of(block.calls, is_found)) {
          grew = found.insert(block.function).second || grew;
        }
      }
    }
    return found;
  }

  /// It takes the place of a call, and so may change what a call may.
  std::string mark_for(std::size_t block) const {
    if (instructions_ == InstructionSet::x86_64) {
      return fmt::format("movb $1, ulpscope_reached+{}(%rip)", block);
    }
    return fmt::format(
        "adrp x16, ulpscope_reached+{0}\nmov w17, 1\nstrb w17, [x16, :lo12:ulpscope_reached+{0}]",
        block);
  }

  InstructionSet instructions_;
  Toolchain toolchain_;
  std::map<fs::path, std::string> own_files_;
  std::map<std::string, std::string> files_;  // The user's own, by their numbers.
  Strings lines_;
  std::vector<BasicBlock> blocks_;
  std::string function_;
  FileLine place_;
  bool is_in_block_ = false;
  bool is_in_debug_section_ = false;
  bool is_at_standard_error_ = false;
};

}  // namespace

MarkedAssembly mark_arithmetic(std::string_view assembly, InstructionSet instructions,
                               Toolchain toolchain, const std::set<std::string>& symbols,
                               const OwnSource& own) {
  Marker marker(instructions, toolchain, own);
  for (auto& line : split(assembly, "\n")) {
    marker.read(std::move(line));
  }
  return marker.finish(symbols);
}

}  // namespace ulpscope::audit
