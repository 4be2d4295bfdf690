// Derives every constant, table and polynomial of <ulpscope/same_math.h> with MPFR.
//
//   derive_same_math > include/ulpscope/same_math/coefficients.h
#include <fmt/core.h>

#include <string>

#include "tests/tools/polynomial_fit.h"

namespace {

using ulpscope::fit::Exact;
using ulpscope::fit::Formula;
using ulpscope::fit::Problem;
using In = const Exact&;

Exact exp(In x) { return Exact::of<mpfr_exp>(x); }
Exact log(In x) { return Exact::of<mpfr_log>(x); }
Exact root(In x) { return Exact::of<mpfr_sqrt>(x); }
Exact sin(In x) { return Exact::of<mpfr_sin>(x); }
Exact cos(In x) { return Exact::of<mpfr_cos>(x); }
Exact power(In x, In y) { return Exact::of<mpfr_pow>(x, y); }
Exact erfc(In x) { return Exact::of<mpfr_erfc>(x); }
Exact log_gamma(In x) { return Exact::of<mpfr_lngamma>(x); }
Exact pi() { return Exact::of<mpfr_const_pi>(); }
Exact ln(double x) { return log(Exact(x)); }

Exact itself(In t) { return t; }
Exact erfcx(In a) { return exp(a * a) * erfc(a); }
Exact erfc_exponent(In u) { return log(erfcx(1 / u - 2) / u); }
Exact stirling_constant() { return (log(2 * pi()) - 1) / 2; }

/// f(r) / r, and (f(r) - r) / r^3, as functions of r^2.
Formula over_root(const Formula& odd) {
  return [=](In z) { return odd(root(z)) / root(z); };
}
Formula odd_tail(const Formula& odd) {
  return [=](In z) { return (odd(root(z)) / root(z) - 1) / z; };
}

struct Row {
  const char* name;
  const char* meaning;
  double bits;  // The error is at most 2^-bits.
  Problem problem;
};

// The intervals are a little wider than the reductions need, since these round.
constexpr double half_ln_2 = 0.3466;
constexpr double eighth_turn_squared = 0.6169;
constexpr double largest_log_argument = 0.1178;  // (2 (sqrt(2) - 1) / (sqrt(2) + 1))^2.

std::vector<Row> all_rows() {
  const Formula sinh = [](In r) { return Exact::of<mpfr_sinh>(r); };
  const Formula atan = [](In r) { return Exact::of<mpfr_atan>(r); };
  const Formula asin = [](In r) { return Exact::of<mpfr_asin>(r); };
  const Formula erf = [](In r) { return Exact::of<mpfr_erf>(r); };
  const Formula twice_atanh = [](In s) { return 2 * Exact::of<mpfr_atanh>(s); };
  const Formula log_tail = odd_tail([=](In u) { return twice_atanh(u / 2); });
  const Formula r_cot_r = [](In z) { return root(z) * cos(root(z)) / sin(root(z)); };
  const Formula near_two = [](In t) { return log_gamma(t + 2) / t; };
  const Formula stirling = over_root([](In w) {
    return log_gamma(1 / w) - (1 / w - 0.5) * (log(1 / w) - 1) - stirling_constant();
  });
  return {
      {"exp_tail",
       "(e^t - 1 - t) / t^2",
       57.5,
       {-half_ln_2, half_ln_2, [](In t) { return (exp(t) - 1 - t) / (t * t); },
        [](In t) { return t * t / exp(t); }}},
      {"exp_cubic_tail",
       "(e^t - 1 - t - t^2 / 2) / t^3",
       59,
       {-half_ln_2, half_ln_2, [](In t) { return (exp(t) - 1 - t - t * t / 2) / (t * t * t); },
        [](In t) { return t * t * t / (exp(t) - 1); }}},
      {"exp2_short", "2^t", 39.1, {-0.5001, 0.5001, [](In t) { return power(2, t); }}},
      {"exp2m1_short",
       "(2^t - 1) / t",
       37.2,
       {-0.5001, 0.5001, [](In t) { return (power(2, t) - 1) / t; }}},
      {"cosh_tail",
       "(cosh(r) - 1) / t, with t = r^2",
       58,
       {0, half_ln_2 * half_ln_2, [](In z) { return (Exact::of<mpfr_cosh>(root(z)) - 1) / z; },
        itself}},
      {"sinh_tail",
       "(sinh(r) - r) / r^3, with t = r^2",
       59,
       {0, half_ln_2 * half_ln_2, odd_tail(sinh), itself}},
      {"log_tail",
       "(2 atanh(u / 2) - u) / u^3, with t = u^2",
       58,
       {0, largest_log_argument, log_tail, itself}},
      {"log_fine_tail",
       "(2 atanh(u / 2) - u) / u^3, with t = u^2",
       67,
       {0, largest_log_argument, log_tail, itself, 1}},
      {"log_short",
       "2 atanh(s) / s, with t = s^2",
       37.05,
       {0, largest_log_argument / 4, over_root(twice_atanh)}},
      {"log2_short",
       "2 atanh(s) / (s ln(2)), with t = s^2",
       44.2,
       {0, largest_log_argument / 4, over_root([=](In s) { return twice_atanh(s) / ln(2); })}},
      {"sine_short",
       "sin(r) / r, with t = r^2",
       41.2,
       {0, 4 * eighth_turn_squared, over_root([](In r) { return sin(r); })}},
      {"sinpi_short", "sin(pi r) / r, with t = r^2", 41.2, {0, 0.25, over_root([](In r) {
                                                              return sin(pi() * r);
                                                            })}},
      {"cotangent_series",
       "r cot(r), with t = r^2",
       58,
       {0, eighth_turn_squared, r_cot_r, nullptr, 2}},
      {"cotangent_short", "r cot(r), with t = r^2", 38.2, {0, eighth_turn_squared, r_cot_r}},
      {"atan_tail", "(atan(r) - r) / r^3, with t = r^2", 57, {0, 0.25, odd_tail(atan), itself}},
      {"atan_short", "atan(r) / r, with t = r^2", 37.2, {0, 1, over_root(atan)}},
      {"asin_tail", "(asin(r) - r) / r^3, with t = r^2", 55.5, {0, 0.25, odd_tail(asin), itself}},
      {"asin_short", "asin(r) / r, with t = r^2", 39.1, {0, 0.25, over_root(asin)}},
      {"cbrt_correction",
       "(1 - t)^(-2/3)",
       38.1,
       {-0.107, 0.1, [](In h) { return power(1 - h, Exact(-2) / 3); }}},
      {"erf_series", "erf(r) / r, with t = r^2", 57.5, {0, 0.766, over_root(erf), nullptr, 1}},
      {"log_erfc",
       "log(erfc(t + 7/8))",
       57.5,
       {0, 5.125, [](In t) { return log(erfc(t + 0.875)); },
        [](In t) { return erfc(t + 0.875) + 0x1p-50; }, 1}},
      {"erf_short",
       "erf(r) / r, with t = r^2 - 8",
       36.2,
       {-8, 8, [=](In t) { return over_root(erf)(t + 8); }}},
      {"erfc_exponent",
       "(Q(u) - Q(1/4)) / t, with t = u - 1/4",
       56.5,
       {-0.2167, 0.25, [](In t) { return (erfc_exponent(t + 0.25) - erfc_exponent(0.25)) / t; },
        itself, 1}},
      {"erfc_short",
       "e^(a^2) erfc(a), with t = 1 / (a + 7/2)",
       37.3,
       {0.08, 0.2858, [](In u) { return erfcx(1 / u - 3.5); }}},
      {"log_gamma_series", "log Gamma(2 + t) / t", 57, {-0.5, 0.5, near_two, nullptr, 2}},
      {"log_gamma_short", "log Gamma(2 + t) / t", 38.3, {-0.5, 0.5, near_two}},
      {"stirling_series",
       "a times what Stirling's formula lacks, with t = 1 / a^2",
       58,
       {0, 1.0 / 64, stirling, [](In z) { return root(z); }}},
      {"stirling_short",
       "a times what Stirling's formula lacks, with t = 1 / a^2",
       39.5,
       {0, 1.0 / 9, stirling, [](In z) { return root(z); }}},
  };
}

std::string as_double(In value) { return fmt::format("{:.16e}", value.rounded()); }

std::string as_pair(In value) {
  return fmt::format("{{{}, {}}}", as_double(value), as_double(value - value.rounded()));
}

/// Three to a line.
std::string listed(const std::vector<Exact>& values, std::size_t first) {
  std::string text;
  for (std::size_t index = first; index < values.size(); ++index) {
    text += index == first ? "" : ",";
    text += ((index - first) % 3 == 0 ? "\n      " : " ") + as_double(values[index]);
  }
  return text;
}

void print_constants() {
  const std::vector<std::pair<const char*, Exact>> constants{
      {"ln_of_2", ln(2)},
      {"ln_of_10", ln(10)},
      {"log2_of_e", 1 / ln(2)},
      {"log2_of_10", ln(10) / ln(2)},
      {"log10_of_e", 1 / ln(10)},
      {"log10_of_2", ln(2) / ln(10)},
      {"half_turn", pi()},
      {"quarter_turn", pi() / 2},
      {"eighth_turn", pi() / 4},
      {"half_turns_in_radian", 1 / pi()},
      {"quarter_turns_in_radian", 2 / pi()},
      {"two_over_root_pi", 2 / root(pi())},
      {"erfc_exponent_at_two", erfc_exponent(0.25)},
      {"stirling_constant", stirling_constant()}};
  for (const auto& [name, value] : constants) {
    fmt::print("ULPSCOPE_SAME_INLINE Pair {}() {{\n  return {};\n}}\n", name, as_pair(value));
  }
  const Exact beyond = pi() / 2 - (pi() / 2).rounded();
  const double middle = std::ldexp(std::round(std::ldexp(beyond.rounded(), 86)), -86);
  fmt::print(
      "\n// What pi / 2 has beyond its first 53 bits: 33 more, and the rest.\n"
      "constexpr double quarter_turn_middle = {};\nconstexpr double quarter_turn_last = {};\n",
      as_double(middle), as_double(beyond - middle));
}

void print_two_over_pi() {
  ulpscope::BigFloat rest(1400);
  mpfr_const_pi(rest, MPFR_RNDN);
  mpfr_ui_div(rest, 2, rest, MPFR_RNDN);
  fmt::print(
      "\n/// The bits of 2 / pi. The point comes after the first word.\n"
      "ULPSCOPE_SAME_INLINE Word two_over_pi_word(int index) {{\n"
      "  static constexpr Word words[] = {{");
  for (int word = 0; word < 20; ++word) {
    fmt::print("{}{:#018x},", word % 4 == 0 ? "\n      " : " ", mpfr_get_ui(rest, MPFR_RNDZ));
    mpfr_frac(rest, rest, MPFR_RNDN);
    mpfr_mul_2ui(rest, rest, 64, MPFR_RNDN);
  }
  fmt::print("}};\n  return words[index];\n}}\n");
}

void print_log_gamma_terms() {
  constexpr int terms = 52;
  fmt::print(
      "\nconstexpr int log_gamma_terms = {};\n"
      "/// Taylor's coefficient of t^(index + 1) in log Gamma(2 + t).\n"
      "ULPSCOPE_SAME_INLINE Pair log_gamma_term(int index) {{\n"
      "  static constexpr double terms[log_gamma_terms][2] = {{\n      {}",
      terms, as_pair(1 - Exact::of<mpfr_const_euler>()));
  for (int k = 2; k <= terms; ++k) {
    fmt::print(",\n      {}",
               as_pair((Exact::of<mpfr_zeta>(Exact(k)) - 1) / (k % 2 == 0 ? k : -k)));
  }
  fmt::print("}};\n  return {{terms[index][0], terms[index][1]}};\n}}\n");
}

/// One table, so that a GPU's threads need not part for the two.
void print_sine_or_cosine() {
  const auto sine = shortest(
      Problem{0, eighth_turn_squared, odd_tail([](In r) { return sin(r); }), itself}, 0x1.2p-58);
  const auto cosine = shortest(
      Problem{0, eighth_turn_squared, [](In z) { return (cos(root(z)) - 1 + z / 2) / (z * z); },
              [](In z) { return z * z; }},
      0x1p-62);
  if (sine.coefficients.size() != 6 || cosine.coefficients.size() != 6) {
    throw std::runtime_error("the sine and the cosine no longer have six terms each");
  }
  fmt::print(
      "\n/// (sin(r) - r) / r^3, or (cos(r) - 1 + r^2 / 2) / r^4, with t = r^2.\n"
      "/// From 0 to {}, they add errors of 2^{:.1f} and 2^{:.1f}.\n"
      "ULPSCOPE_SAME_INLINE Number sine_or_cosine_tail(Number t, int cosine) {{\n"
      "  alignas(16) static constexpr double rows[2][6] = {{{{{}}}, {{{}}}}};\n"
      "  const double* const c = rows[cosine];\n"
      "  return horner(t, c[0], c[1], c[2], c[3], c[4], c[5]);\n}}\n",
      eighth_turn_squared, std::log2(sine.error), std::log2(cosine.error),
      listed(sine.coefficients, 0), listed(cosine.coefficients, 0));
}

void print_polynomial(const Row& row) {
  const auto found = shortest(row.problem, std::exp2(-row.bits));
  std::string formula = fmt::format("horner(t,{})", listed(found.coefficients, row.problem.pairs));
  for (std::size_t degree = row.problem.pairs; degree-- > 0;) {
    formula =
        fmt::format("horner_step({}, t,\n      {})", as_pair(found.coefficients[degree]), formula);
  }
  fmt::print(
      "\n/// {}.\n/// From {:.4g} to {:.4g}, its {} terms add an error of 2^{:.1f}.\n"
      "ULPSCOPE_SAME_INLINE {} {}(Number t) {{\n  return {};\n}}\n",
      row.meaning, row.problem.low, row.problem.high, found.coefficients.size(),
      std::log2(found.error), row.problem.pairs > 0 ? "Pair" : "Number", row.name, formula);
}

}  // namespace

int main() {
  fmt::print(
      "#pragma once\n\n#include \"pair.h\"\n\n"
      "// Written by tests/tools/derive_same_math.cpp, which says how each error is weighted.\n"
      "// clang-format off\nnamespace ulpscope {{\nnamespace same {{\nnamespace detail {{\n\n");
  print_constants();
  print_two_over_pi();
  print_log_gamma_terms();
  print_sine_or_cosine();
  for (const Row& row : all_rows()) {
    print_polynomial(row);
  }
  fmt::print("\n}}  // namespace detail\n}}  // namespace same\n}}  // namespace ulpscope\n");
}
