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
    words += parameter.*direction ? parameter.elements * parameter.words() : 0;
  }
  return words;
}

/// The words of element ulpscope_k of a parameter that begins at word `first`.
std::vector<std::string> words_of_signature(const char* array, const Parameter& parameter,
                                            std::size_t first) {
  std::vector<std::string> words;
  for (std::size_t word = 0; word < parameter.words(); ++word) {
    words.push_back(fmt::format("{}[({} + {} * ulpscope_k) * ulpscope_stride]", array, first + word,
                                parameter.words()));
  }
  return words;
}

std::string unpacked(const Parameter& parameter, std::size_t first) {
  const auto words = join(words_of_signature("ulpscope_in", parameter, first), ", ");
  if (parameter.format->is_integer()) {
    return fmt::format("({}){}", parameter.type, words);
  }
  return fmt::format("ulpscope_to_{}({})", parameter.words() > 1 ? "long" : parameter.format->name,
                     words);
}

std::string packing(const Parameter& parameter, std::size_t first, const std::string& element) {
  const auto words = words_of_signature("ulpscope_out", parameter, first);
  if (parameter.words() > 1) {
    return fmt::format("ulpscope_from_long({}, &{}, &{})", element, words[0], words[1]);
  }
  if (parameter.format->is_integer()) {
    return fmt::format("{} = (ulpscope_word){} & ~(ulpscope_word)0 >> {}", words[0], element,
                       64 - parameter.format->width);
  }
  return fmt::format("{} = ulpscope_from_{}({})", words[0], parameter.format->name, element);
}

std::string for_each_element(const Parameter& parameter, const std::string& statement) {
  return parameter.elements == 1
             ? fmt::format("  {{ const int ulpscope_k = 0; {}; }}\n", statement)
             : fmt::format("  for (int ulpscope_k = 0; ulpscope_k < {}; ++ulpscope_k) {{ {}; }}\n",
                           parameter.elements, statement);
}

}  // namespace

std::string callee_source(const std::string& name, const std::string& result,
                          const std::string& parameters) {
  const auto plain = fmt::format("#define ULPSCOPE_CALLEE {}\n", name);
  if (name.find_first_of(":<( ") != std::string::npos) {
    return plain;
  }
  return plain + fmt::format(R"(#if defined(__has_builtin) && !defined({0}) && \
    !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)
#if __has_builtin(__builtin_{0})
#undef ULPSCOPE_CALLEE
#ifdef __cplusplus
template <class ulpscope_P, class... ulpscope_A>
static auto ulpscope_own(int, ulpscope_A&... ulpscope_a)
    -> decltype(static_cast<ulpscope_P>({0})(ulpscope_a...)) {{
  const volatile ulpscope_P ulpscope_p = {0};
  return ulpscope_p(ulpscope_a...);
}}
template <class ulpscope_P, class... ulpscope_A>
static auto ulpscope_own(long, ulpscope_A&... ulpscope_a) -> decltype({0}(ulpscope_a...)) {{
  return {0}(ulpscope_a...);
}}
#define ULPSCOPE_CALLEE(...) ulpscope_own<{1} (*)({2})>(0, ##__VA_ARGS__)
#else
extern __typeof__({0}) {0};
static __typeof__({0})* volatile ulpscope_own = {0};
#define ULPSCOPE_CALLEE ulpscope_own
#endif
#endif
#endif
)",
                             name, result, parameters);
}

std::string call_source(const UserFunction& user) {
  std::string result = "void";
  std::vector<std::string> declarations;
  std::vector<std::string> arguments;
  for (const auto& parameter : user.signature->parameters) {
    if (parameter.passing == returned) {
      result = parameter.type;
    } else if (parameter.passing != global) {
      const auto name = fmt::format("ulpscope_{}", arguments.size());
      declarations.push_back(fmt::format("{}{}{} {}", parameter.is_const ? "const " : "",
                                         parameter.type, parameter.passing == value ? "" : "*",
                                         name));
      arguments.push_back((parameter.passing == reference ? "*" : "") + name);
    }
  }
  const auto call = fmt::format("ULPSCOPE_CALLEE({})", join(arguments, ", "));
  const auto parameters = declarations.empty() ? "void" : join(declarations, ", ");
  return fmt::format(
      "{}ULPSCOPE_LOCAL {} ulpscope_call({}) {{\n  {};\n}}\n",
      callee_source(user.name, result, parameters), result, parameters,
      result == "void" ? call : fmt::format("ULPSCOPE_RETURN({}, {})", result, call));
}

std::size_t Signature::input_words() const { return count_words(*this, &Parameter::is_input); }
std::size_t Signature::output_words() const { return count_words(*this, &Parameter::is_output); }

void Signature::pack_inputs(std::span<const Bits> values, std::span<Bits> words) const {
  auto next = values.begin();
  auto word = words.begin();
  for (const auto& parameter : parameters) {
    for (auto left = parameter.is_input ? parameter.elements : 0; left > 0; --left, ++next) {
      *word++ = *next & low_bits(64);
      if (parameter.words() > 1) {
        *word++ = *next >> 64;
      }
    }
  }
}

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
  if (user.signature->parameters.empty()) {
    return "";
  }
  std::string before;
  std::string assignment;
  std::string after;
  std::vector<std::string> arguments;
  std::size_t operand = 0;
  std::size_t result = 0;
  for (const auto& parameter : user.signature->parameters) {
    const auto name = fmt::format("ulpscope_{}", &parameter - user.signature->parameters.data());
    const auto element = parameter.passing == global ? parameter.access : name + "[ulpscope_k]";
    const auto words = parameter.elements * parameter.words();
    if (parameter.passing != global) {
      before += fmt::format("  {} {}[{}];\n", parameter.type, name, parameter.elements);
    }
    if (parameter.is_input) {
      before += for_each_element(parameter, element + " = " + unpacked(parameter, operand));
      operand += words;
    }
    if (parameter.passing == returned) {
      assignment = name + "[0] = ";
    } else if (parameter.passing != global) {
      before += parameter.is_input ? "" : for_each_element(parameter, element + " = 0");
      arguments.push_back(name + (parameter.passing == value ? "[0]" : ""));
    }
    if (parameter.is_output) {
      after += for_each_element(parameter, packing(parameter, result, element));
      result += words;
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
