#include "device/signature.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.h"

namespace ulpscope {
namespace {

using enum Parameter::Passing;

std::size_t count_words(const Signature& signature, bool Parameter::* direction) {
  std::size_t words = 0;
  for (const auto& parameter : signature.parameters) {
    words += parameter.*direction ? parameter.elements : 0;
  }
  return words;
}

std::string unpacked(const Parameter& parameter, const std::string& word) {
  return parameter.format->is_integer()
             ? fmt::format("({}){}", parameter.type, word)
             : fmt::format("ulpscope_to_{}({})", parameter.format->name, word);
}

std::string packed(const Parameter& parameter, const std::string& element) {
  return parameter.format->is_integer()
             ? fmt::format("(ulpscope_word){} & ~(ulpscope_word)0 >> {}", element,
                           64 - parameter.format->width)
             : fmt::format("ulpscope_from_{}({})", parameter.format->name, element);
}

std::string for_each_element(const Parameter& parameter, const std::string& statement) {
  return parameter.elements == 1 ? fmt::format("  {{ const int k = 0; {}; }}\n", statement)
                                 : fmt::format("  for (int k = 0; k < {}; ++k) {{ {}; }}\n",
                                               parameter.elements, statement);
}

/// The call, in a function of its own that has the user's parameters and nothing around it.
std::string call_source(const UserFunction& user) {
  std::string result = "void";
  std::vector<std::string> declarations;
  std::vector<std::string> arguments;
  for (const auto& parameter : user.signature->parameters) {
    if (parameter.passing == returned) {
      result = parameter.type;
      continue;
    }
    const auto name = fmt::format("ulpscope_{}", arguments.size());
    declarations.push_back(parameter.type + (parameter.passing == value ? " " : "* ") + name);
    arguments.push_back((parameter.passing == reference ? "*" : "") + name);
  }
  const auto call = fmt::format("{}({})", user.name, join(arguments, ", "));
  return fmt::format(
      "ULPSCOPE_LOCAL {} ulpscope_call({}) {{\n  {};\n}}\n", result,
      declarations.empty() ? "void" : join(declarations, ", "),
      result == "void" ? call : fmt::format("ULPSCOPE_RETURN({}, {})", result, call));
}

}  // namespace

std::size_t Signature::input_words() const { return count_words(*this, &Parameter::is_input); }
std::size_t Signature::output_words() const { return count_words(*this, &Parameter::is_output); }

Kernel kernel_for_function(std::shared_ptr<const UserFunction> user) {
  // A function without inputs still has one operand, so that no buffer is empty.
  Kernel kernel{"function", &u64, &u64, std::max<std::size_t>(user->signature->input_words(), 1)};
  kernel.results = user->signature->output_words();
  kernel.user = std::move(user);
  return kernel;
}

std::size_t batch_limit(const Kernel& kernel) {
  constexpr std::size_t word = sizeof(std::uint64_t);
  return std::min({max_batch, max_batch * max_case_bytes / (kernel.arity * word),
                   max_batch * sizeof(Bits) / (kernel.results * word)});
}

bool is_c_file(const std::string& file) { return file.ends_with(".c"); }

std::string case_source(const UserFunction& user) {
  std::string before;
  std::string assignment;
  std::string after;
  std::vector<std::string> arguments;
  std::size_t operand = 0;
  std::size_t result = 0;
  for (const auto& parameter : user.signature->parameters) {
    const auto name = fmt::format("ulpscope_{}", &parameter - user.signature->parameters.data());
    before += fmt::format("  {} {}[{}];\n", parameter.type, name, parameter.elements);
    const auto word = fmt::format("ulpscope_in[({} + k) * ulpscope_stride]", operand);
    before += for_each_element(
        parameter, name + "[k] = " + (parameter.is_input ? unpacked(parameter, word) : "0"));
    operand += parameter.is_input ? parameter.elements : 0;
    if (parameter.passing == returned) {
      assignment = name + "[0] = ";
    } else {
      arguments.push_back(name + (parameter.passing == value ? "[0]" : ""));
    }
    if (parameter.is_output) {
      after +=
          for_each_element(parameter, fmt::format("ulpscope_out[({} + k) * ulpscope_stride] = {}",
                                                  result, packed(parameter, name + "[k]")));
      result += parameter.elements;
    }
  }
  return fmt::format(
      "{}ULPSCOPE_ENTRY void ulpscope_user_case(long ulpscope_stride,\n"
      "    ULPSCOPE_GLOBAL const ulpscope_word* ulpscope_in,\n"
      "    ULPSCOPE_GLOBAL ulpscope_word* ulpscope_out) {{\n"
      "{}  {}ULPSCOPE_APART(ulpscope_call)({});\n{}}}\n",
      call_source(user), before, assignment, join(arguments, ", "), after);
}

}  // namespace ulpscope
