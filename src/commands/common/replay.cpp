#include "src/commands/common/replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <span>

#include "reference/format.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using Words = std::vector<std::string>;

std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=:,./").find(static_cast<char>(c)) != std::string::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) {
    return word;
  }
  std::string text = "'";
  for (const char c : word) {
    text += c == '\'' ? "'\\''" : std::string(1, c);
  }
  return text + "'";
}

/// The lists a and b, without the zeros that pad them.
void add_factors(Words& words, const Words& inputs) {
  const auto length = inputs.size() / 2;
  const auto is_zero = [&](std::size_t index) { return from_hex(inputs[index]) == Bits{0}; };
  auto used = length;
  while (used > 1 && is_zero(used - 1) && is_zero(length + used - 1)) {
    --used;
  }
  for (const auto& [name, first] : {std::pair{'a', std::size_t{0}}, {'b', length}}) {
    Words items;
    for (auto index = first; index < first + used; ++index) {
      items.push_back(is_zero(index) ? "0" : inputs[index]);
    }
    words.push_back(fmt::format("{}=[{}]", name, join(items, ",")));
  }
}

}  // namespace

void add_unless(Words& words, const char* option, const std::string& value,
                const std::string& by_default) {
  if (value != by_default) {
    words.insert(words.end(), {option, value});
  }
}

std::string shell_words(const Words& words) {
  std::string text;
  for (const auto& word : words) {
    text += (text.empty() ? "" : " ") + quoted(word);
  }
  return text;
}

std::string command_text(const Words& words) { return "ulpscope " + shell_words(words); }

std::string source_text(const std::string& op, std::size_t arity) {
  // As in device/kernels/operations.h. "-a" would pass for an option.
  static const std::map<std::string, std::string> texts{
      {"add", "a + b"},
      {"sub", "a - b"},
      {"mul", "a*b"},
      {"div", "a/b"},
      {"equal", "a == b"},
      {"not_equal", "a != b"},
      {"less", "a < b"},
      {"less_equal", "a <= b"},
      {"greater", "a > b"},
      {"greater_equal", "a >= b"},
      {"mul_add", "a*b + c"},
      {"mul_sub_mul", "a*b - c*d"},
      {"add_sub", "a + b - a"},
      {"div_const", "a/3"},
      {"self_compare", "a != a"},
      {"add_zero", "a + 0"},
      {"two_sum", "a - (a + b - (a + b - a)) + (b - (a + b - a))"}};
  const auto found = texts.find(op);
  return found != texts.end()
             ? found->second
             : fmt::format("{}({})", op, std::string_view("a, b, c, d").substr(0, 3 * arity - 2));
}

Words explain_words(const Result& result, const Witness& witness, const Words& targets,
                    const std::optional<std::string>& config) {
  const auto& inputs = witness.inputs;
  const bool is_tensor = result.study && result.study->tensor && !inputs.empty();
  const bool is_product = is_tensor || result.family == "matrix";
  Words words{"explain", is_product ? result.op : source_text(result.op, inputs.size())};
  if (is_product) {
    add_factors(words, inputs);
  }
  for (std::size_t position = 0; !is_product && position < inputs.size(); ++position) {
    words.push_back(fmt::format("{}={}", static_cast<char>('a' + position), inputs[position]));
  }
  if (is_tensor) {
    words.push_back("c=" + inputs.back());
    add_unless(words, "--accumulator", result.result_format, "f32");
    add_unless(words, "--instruction", result.study->tensor->instruction, "mma.sync");
  }
  add_unless(words, "--format", result.format, "f32");
  add_unless(words, "--rounding", result.rounding, "nearest");
  for (const auto& target : targets) {
    words.insert(words.end(), {"-t", target});
  }
  add_unless(words, "--config", config.value_or(""), "");
  return words;
}

}  // namespace ulpscope
