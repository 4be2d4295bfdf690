#include "src/commands/check/studies/probes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "src/judge/exact_dot.h"

namespace ulpscope::check {
namespace {

double power(int exponent) { return std::ldexp(1.0, exponent); }

struct Product {
  std::size_t position;
  double a;
  double b;
};

struct Answer {
  double value;
  Witness witness;
};

class Prober {
 public:
  Prober(const MmaForm& form, const MmaUnit& unit)
      : form_(form), unit_(unit), input_(*form.input), output_(*form.accumulator) {}

  Characterisation run() {
    if (input_.is_integer()) {
      probe_integers();
    } else if (probe_block()) {
      if (path_.scheme != Datapath::Scheme::fma_chain) {
        probe_alignment();
      }
      probe_rounding();
      probe_subnormals();
      probe_overflow();
      if (path_.scheme != Datapath::Scheme::fma_chain) {
        probe_monotonicity();
        probe_corners();
      }
    }
    return {probes_, expressible_ ? std::optional(path_) : std::nullopt};
  }

 private:
  Answer ask(const std::vector<Product>& products, double c = 0) const {
    MmaCases cases(form_.length(), 1);
    for (const auto& [position, a, b] : products) {
      cases[0][position] = static_cast<Word>(encode(input_, from_double(a)));
      cases[0][form_.length() + position] = static_cast<Word>(encode(input_, from_double(b)));
    }
    cases[0].back() = static_cast<Word>(encode(output_, from_double(c)));
    const Word got = unit_(cases).front();
    return {to_double(decode(output_, got)),
            mma_witness(form_, cases[0], got, exact_dot(form_, cases[0]).rounded)};
  }

  /// `value` as a product of two operands of about equal size, the second a power of two.
  static Product term(std::size_t position, double value) {
    const double b = power(std::ilogb(value) >> 1);
    return {position, value / b, b};
  }

  void report(const char* name, std::string finding, const std::vector<Answer>& answers,
              std::optional<int> value = {}) {
    probes_.push_back({name, std::move(finding), value});
    for (const Answer& answer : answers) {
      probes_.back().witnesses.push_back(answer.witness);
    }
  }
  void out_of_reach(const char* name) { report(name, "out of reach", {}); }

  void probe_integers() {
    const double most = to_double(extreme_value(output_));
    const auto over = ask({{0, 1, 1}}, most);
    const bool clamps = over.value == most;
    const bool wraps = over.value == -most - 1;
    if (clamps) {
      expressible_ = form_.saturates;
      report("overflow", "clamps", {over});
    } else {
      expressible_ = wraps && !form_.saturates;
      report("overflow", wraps ? "wraps" : "other", {over});
    }
    path_ = {Datapath::Scheme::integer, form_.length()};
    if (!clamps || input_.encoding != Encoding::signed_integer) {
      return out_of_reach("block");
    }
    // An excess that a later product takes back is lost only if it was clamped in between.
    Answer last = over;
    for (path_.block = 1; path_.block < form_.length(); ++path_.block) {
      last = ask({{0, 1, 1}, {path_.block, -1, 1}}, most);
      if (last.value != most) {
        break;
      }
    }
    report("block", std::to_string(path_.block), {last}, static_cast<int>(path_.block));
  }

  /// Two large products that cancel wipe out a small term only if it is aligned with them.
  Answer beside_cancellation(std::size_t position, double small) const {
    return ask({term(0, power(large_)), term(1, -power(large_)), term(position, small)});
  }

  bool probe_block() {
    const double small = power(small_);
    std::vector<Answer> witnesses(1);
    std::vector<Answer> outside;
    members_ = {0, 1};
    for (std::size_t position = 2; position < form_.length(); ++position) {
      auto answer = beside_cancellation(position, small);
      if (answer.value != small) {
        members_.push_back(position);
        witnesses.front() = std::move(answer);
      } else if (outside.empty()) {
        outside.push_back(std::move(answer));
      }
    }
    if (members_.size() == 2) {
      return probe_chain();
    }
    witnesses.insert(witnesses.end(), outside.begin(), outside.end());
    path_.block = members_.size();
    const bool consecutive = members_.back() + 1 == members_.size();
    report("block", fmt::format("{}{}", path_.block, consecutive ? "" : " spaced"), witnesses,
           static_cast<int>(path_.block));

    const auto c = ask({term(0, power(large_)), term(1, -power(large_))}, small);
    c_comes_last_ = c.value == small;
    report("c", c_comes_last_ ? "added last" : "in the first block", {c});
    const bool in_pairs = input_.width == 8 && 2 * path_.block == form_.length() &&
                          std::ranges::all_of(members_, [](auto place) { return place % 4 < 2; });
    if (in_pairs && c_comes_last_) {
      path_.scheme = Datapath::Scheme::through_f16;
    } else {
      expressible_ = consecutive && !c_comes_last_;
    }
    return true;
  }

  bool probe_chain() {
    const double small = power(small_);
    const auto after = ask({term(0, -power(large_)), term(1, small)}, power(large_));
    const auto between = ask({term(0, small), term(1, -power(large_))}, power(large_));
    if (after.value != small || between.value == small) {
      report("block", "undetermined", {after, between});
      expressible_ = false;
      return false;
    }
    report("block", "1", {after, between}, 1);
    members_.push_back(2);
    path_.scheme = Datapath::Scheme::fma_chain;
    // (1 + u)(1 - u) - 1 is -u^2 only if the product is not rounded first.
    const double u = power(-input_.fraction_bits);
    const auto fused = ask({{0, 1 + u, 1 - u}}, -1);
    report("products", fused.value == -u * u ? "exact" : "rounded", {fused});
    expressible_ = input_ == f64 && fused.value == -u * u;
    return true;
  }

  /// Names the rounding of `at`, which adds that many units to an even multiple of the unit, in
  /// the direction of its sign, and returns the excess of the result in units.
  template <class At>
  std::optional<Rounding> probe_direction(const char* name, const At& at) {
    const auto [above, above_units] = at(0.75);
    const auto [below, below_units] = at(-0.75);
    std::vector witnesses{above, below};
    std::optional<Rounding> rounding;
    if (above_units == 1 && below_units == -1) {
      const auto [even, even_units] = at(0.5);
      const auto [odd, odd_units] = at(1.5);
      witnesses.insert(witnesses.end(), {even, odd});
      if (odd_units == 2) {
        rounding = even_units == 0 ? Rounding::nearest : Rounding::away;
      }
    } else if (above_units == 0 && (below_units == 0 || below_units == -1)) {
      rounding = below_units == 0 ? Rounding::zero : Rounding::down;
    } else if (above_units == 1 && below_units == 0) {
      rounding = Rounding::up;
    }
    report(name, std::string(rounding ? name_of(*rounding) : "other"), witnesses);
    return rounding;
  }

  void probe_alignment() {
    int finest = small_;
    while (finest < large_ &&
           beside_cancellation(members_[2], power(finest)).value != power(finest)) {
      ++finest;
    }
    path_.aligned_bits = large_ - finest;
    const double unit = power(finest);
    report("aligned_bits", std::to_string(path_.aligned_bits),
           {beside_cancellation(members_[2], unit), beside_cancellation(members_[2], unit / 2)},
           path_.aligned_bits);
    const auto cut = probe_direction("alignment_rounding", [&](double units) {
      const auto answer = beside_cancellation(members_[2], units * unit);
      return std::pair(answer, answer.value / unit);
    });
    expressible_ = expressible_ && cut == Rounding::zero;
  }

  void probe_rounding() {
    // Two products of 1.5 x 1.5 carry into two binades above their exponent, so that alignment
    // keeps two bits below the result's last.
    constexpr int half_scale = 6;
    const double factor = 1.5 * power(half_scale);
    const auto beyond_carry = [&](double small) {
      const double a = std::copysign(factor, small);
      const auto answer = ask({{0, a, factor}, {1, a, factor}, term(members_[2], small)});
      return std::pair(answer, answer.value - 2 * a * factor);
    };
    const auto unit = [&] { return power(2 * half_scale + 2 - path_.result_bits); };
    path_.result_bits = output_.fraction_bits;
    while (path_.result_bits > 1 && beyond_carry(unit()).second != unit()) {
      --path_.result_bits;
    }
    report("result_bits", std::to_string(path_.result_bits),
           {beyond_carry(unit()).first, beyond_carry(unit() / 2).first}, path_.result_bits);
    const auto rounding = probe_direction("rounding", [&](double units) {
      const auto [answer, excess] = beyond_carry(units * unit());
      return std::pair(answer, excess / unit());
    });
    path_.rounding = rounding.value_or(Rounding::zero);
    expressible_ = expressible_ && rounding;
  }

  void probe_subnormals() {
    const double operand = power(input_.min_exponent - 1);
    const double factor = power(input_.max_exponent);
    const auto in = ask({{0, operand, factor}});
    report("subnormal_inputs", in.value == operand * factor ? "kept" : "flushed", {in});
    const double result = power(output_.min_exponent - 1);
    const auto out =
        2 * input_.min_exponent < output_.min_exponent ? ask({term(0, result)}) : ask({}, result);
    report("subnormal_results", out.value == result ? "kept" : "flushed", {out});
    path_.flushes_subnormals = in.value == 0;
    expressible_ = expressible_ && (in.value == 0) == (out.value == 0);
  }

  void probe_overflow() {
    if (2 * input_.max_exponent <= output_.max_exponent) {
      return out_of_reach("overflow");
    }
    const double large = power(input_.max_exponent);
    const auto answer = ask({{0, large, large}});
    const bool is_largest = answer.value == to_double(extreme_value(output_));
    if (std::isinf(answer.value)) {
      report("overflow", "infinity", {answer});
    } else {
      report("overflow", is_largest ? "largest" : "other", {answer});
    }
  }

  /// Raising c to a power of two raises the common exponent, which can cost the products more than
  /// c gained.
  void probe_monotonicity() {
    const double c = power(large_);
    const double quantum = power(large_ - 1 - path_.aligned_bits);
    for (const double last : {1, 3, 5, 7}) {
      std::vector<Product> products;
      for (const std::size_t position : members_) {
        products.push_back(term(position, position == members_.back() ? last * quantum : quantum));
      }
      const auto lower = ask(products, c - power(large_ - 1 - path_.result_bits));
      const auto higher = ask(products, c);
      if (lower.value > higher.value) {
        return report("monotonic", "no", {lower, higher});
      }
    }
    report("monotonic", "no witness", {});
  }

  /// Whether a product of 2^exponent moves a sum that stands on a rounding boundary of the least
  /// subnormal results.
  std::pair<Answer, bool> tips_boundary(int exponent, double c,
                                        std::vector<Product> products = {}) const {
    const bool nearest = path_.rounding == Rounding::nearest;
    products.push_back(term(0, power(nearest ? lowest_ - 1 : lowest_)));
    const double before = nearest ? c : c + power(lowest_);
    products.push_back(term(1, nearest ? power(exponent) : -power(exponent)));
    const auto answer = ask(products, c);
    return {answer, answer.value != before};
  }

  /// The exponent of the least product that does.
  int finest_at_boundary(double c) const {
    int exponent = lowest_;
    while (exponent > least_product_ && tips_boundary(exponent - 1, c).second) {
      --exponent;
    }
    return exponent;
  }

  std::optional<int> probe_common_exponent(const char* name, double c) {
    const int finest = finest_at_boundary(c);
    if (finest == least_product_) {
      out_of_reach(name);
      return std::nullopt;
    }
    const int exponent = finest + path_.aligned_bits;
    report(name, std::to_string(exponent),
           {tips_boundary(finest, c).first, tips_boundary(finest - 1, c).first}, exponent);
    return exponent;
  }

  void report_zero_products(const std::vector<Answer>& answers, bool small_term_survived) {
    path_.aligns_to_zero_products = !small_term_survived;
    report("zero_products", small_term_survived ? "left out" : "aligned to", answers);
  }

  /// Where published models disagree.
  void probe_corners() {
    const Product zero{members_[2], 0, power(input_.max_exponent)};
    const bool has_boundary =
        path_.rounding == Rounding::nearest || path_.rounding == Rounding::zero;
    if (2 * input_.min_exponent >= lowest_ - 2 || path_.flushes_subnormals || !has_boundary) {
      const int zero_exponent = input_.min_exponent + input_.max_exponent;
      const int least = std::max(2 * input_.min_exponent, output_.min_exponent);
      if (least < zero_exponent - path_.aligned_bits) {
        const auto answer = ask({term(0, power(least)), zero});
        report_zero_products({answer}, answer.value == power(least));
      } else {
        out_of_reach("zero_products");
      }
      for (const char* name : {"exponent_floor", "subnormal_c_exponent", "negative_underflow"}) {
        out_of_reach(name);
      }
    } else {
      // Losing every term can look like tipping the boundary, so one is also tried alone.
      const auto alone = ask({term(0, power(lowest_)), zero});
      const auto [answer, tipped] = tips_boundary(finest_at_boundary(0), 0, {zero});
      report_zero_products({alone, answer}, alone.value == power(lowest_) && tipped);
      // Here c is zero: a floor below its format's least exponent shows that it is left out.
      path_.exponent_floor =
          probe_common_exponent("exponent_floor", 0).value_or(Datapath::no_floor);
      const auto exponent = probe_common_exponent("subnormal_c_exponent", power(lowest_ + 1));
      path_.normalises_subnormal_c = exponent && *exponent < output_.min_exponent;
      const auto tiny = ask({term(members_.back(), -power(lowest_ - 2))}, -0.0);
      path_.keeps_negative_zero = std::signbit(tiny.value);
      report("negative_underflow", path_.keeps_negative_zero ? "-0" : "+0", {tiny});
    }
    int least_c = lowest_;
    while (least_c < 0 && ask({}, power(least_c)).value != power(least_c)) {
      ++least_c;
    }
    report("least_c_exponent", std::to_string(least_c), {ask({}, power(least_c))}, least_c);
  }

  const MmaForm& form_;
  const MmaUnit& unit_;
  const Format& input_;
  const Format& output_;

  // Exponents. Products of 2^large_ and 2^small_ are normal in every respect, and as far apart as
  // the formats allow, up to 22 bits more than the result has.
  int large_ = std::min({2 * input_.max_exponent, output_.max_exponent, 24});
  int small_ =
      std::max({2 * input_.min_exponent, output_.min_exponent, large_ - output_.precision - 22});
  int lowest_ = output_.min_exponent - output_.fraction_bits;
  int least_product_ = 2 * (input_.min_exponent - input_.fraction_bits);

  std::vector<std::size_t> members_;  // The positions in the first block.
  bool c_comes_last_ = false;
  Datapath path_;
  bool expressible_ = true;
  std::vector<Probe> probes_;
};

}  // namespace

Characterisation characterise(const MmaForm& form, const MmaUnit& unit) {
  return Prober(form, unit).run();
}

}  // namespace ulpscope::check
