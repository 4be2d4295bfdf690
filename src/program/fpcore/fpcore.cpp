#include "src/program/fpcore/fpcore.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "reference/decimal.h"
#include "support/text.h"

namespace ulpscope {
namespace {

const std::map<std::string, const char*> named_constants{
    {"E", "2.718281828459045235360287471352662498"},
    {"LOG2E", "1.442695040888963407359924681001892137"},
    {"LOG10E", "0.434294481903251827651128918916605082"},
    {"LN2", "0.693147180559945309417232121458176568"},
    {"LN10", "2.302585092994045684017991454684364208"},
    {"PI", "3.141592653589793238462643383279502884"},
    {"PI_2", "1.570796326794896619231321691639751442"},
    {"PI_4", "0.785398163397448309615660845819875721"},
    {"M_1_PI", "0.318309886183790671537767526745028724"},
    {"M_2_PI", "0.636619772367581343075535053490057448"},
    {"M_2_SQRTPI", "1.128379167095512573896158903121545172"},
    {"SQRT2", "1.414213562373095048801688724209698079"},
    {"SQRT1_2", "0.707106781186547524400844362104849039"},
    {"INFINITY", "inf"},
    {"NAN", "nan"}};

bool is_taken_in_c(const std::string& name) {
  static const auto words = split(
      "auto bool break case char class const continue default delete do double else enum extern "
      "fabs false float for goto if inline int long main new not or out register restrict return "
      "short signed sizeof static struct switch template this true typedef union unsigned using "
      "void volatile while and xor half global local constant private kernel INFINITY NAN "
      "benchmark");
  const bool is_called =
      find_operation(name) != nullptr ||
      (name.size() > 1 && find_operation(name.substr(0, name.size() - 1)) != nullptr);
  return is_called || std::ranges::count(words, name) != 0;
}

Benchmark benchmark_of(const SExpression& form, std::size_t number) {
  if (form.head() != "FPCore") {
    throw form.error("this is not an (FPCore ...) form");
  }
  const std::size_t first = form[1].is_list() ? 1 : 2;
  std::map<std::string, const SExpression*> properties;
  auto next = first + 1;
  for (; form[next].atom.starts_with(':'); next += 2) {
    properties[form[next].atom] = &form[next + 1];
  }
  const SExpression* name = properties[":name"];
  Benchmark benchmark{first == 2 ? form[1].atom : fmt::format("benchmark {}", number)};
  if (name != nullptr && name->atom.size() > 1) {
    benchmark.name = name->atom.substr(name->atom.starts_with('"') ? 1 : 0);
  }
  try {
    std::vector<std::string> arguments;
    for (const auto& argument : form[first].items) {
      if (argument.is_list() && argument.head() != "!") {
        throw argument.error("an argument that is a tensor is not supported");
      }
      arguments.push_back(argument.is_list() ? argument.items.back().atom : argument.atom);
    }
    if (const SExpression* round = properties[":round"];
        round != nullptr && round->atom != "nearestEven") {
      throw round->error("only rounding to nearestEven is supported");
    }
    const SExpression* precision = properties[":precision"];
    benchmark.arguments = c_names(arguments);
    benchmark.source =
        fpcore_as_c(form[first], form[next], precision == nullptr ? "binary64" : precision->atom);
    read_conditions(benchmark, arguments, properties[":pre"], properties[":example"]);
  } catch (const Error& error) {
    benchmark.refusal = error.what();
  }
  return benchmark;
}

}  // namespace

std::optional<Real> fpcore_number(const std::string& atom) {
  if (const auto found = named_constants.find(atom); found != named_constants.end()) {
    return parse_number(found->second);
  }
  if (atom.empty() || std::isalpha(static_cast<unsigned char>(atom[0])) != 0) {
    return std::nullopt;
  }
  const auto slash = atom.find('/');
  const auto numerator = parse_number(atom.substr(0, slash));
  if (slash == atom.npos || !numerator) {
    return numerator;
  }
  const auto denominator = parse_number(atom.substr(slash + 1));
  return denominator
             ? std::optional(Arithmetic(f128, Rounding::nearest).div(*numerator, *denominator))
             : std::nullopt;
}

std::vector<std::string> c_names(const std::vector<std::string>& names) {
  std::vector<std::string> made;
  for (auto name : names) {
    std::ranges::replace_if(name, [](unsigned char byte) { return std::isalnum(byte) == 0; }, '_');
    name.insert(0,
                name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ? "v" : "");
    const auto stem = name += is_taken_in_c(name) ? "_" : "";
    for (int copy = 2; std::ranges::count(made, name) != 0; ++copy) {
      name = fmt::format("{}_{}", stem, copy);
    }
    made.push_back(name);
  }
  return made;
}

std::vector<Benchmark> read_benchmarks(std::string_view text) {
  std::vector<Benchmark> benchmarks;
  for (const auto& form : read_s_expressions(text)) {
    benchmarks.push_back(benchmark_of(form, benchmarks.size() + 1));
  }
  return benchmarks;
}

}  // namespace ulpscope
