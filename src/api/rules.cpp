#include <algorithm>
#include <functional>
#include <ostream>
#include <stdexcept>

#include "src/api/bridge.h"
#include "src/api/default_state.h"
// After the bridge, which fixes the order of the headers.
#include "ulpscope/detail/rules.h"

namespace ulpscope::v1::detail {

struct Judgement {
  bool passes;
  double ulps;  // Only to find the worst.
};

/// What a matcher asks of the value at each place.
struct Rule {
  std::size_t size;
  std::string relation;  // Goes between "is" and the expected thing.
  std::function<std::string(std::size_t)> name_expected;
  std::function<Judgement(std::size_t, const Value&)> judge;
  std::function<std::string(std::size_t, const Value&)> explain;
};

namespace {

std::string ulps_text(double count) {
  const auto digits = with_digits(from_double(count), 10);
  return digits + (digits == "1" ? " ULP" : " ULPs");
}

void require_tolerance(const Value& tolerance) {
  if (!real_of(tolerance).is_finite() || (tolerance.is_negative() && !tolerance.is_zero())) {
    throw std::invalid_argument("ulpscope: a tolerance is finite and not negative, unlike " +
                                tolerance.to_string());
  }
}

std::uint64_t steps_between(const Value& got, const Value& expected) {
  return got.format() == expected.format() ? ulp_distance(got, expected) : class_change;
}

Judgement by_distance(bool passes, const Value& got, const Value& expected) {
  return {passes, static_cast<double>(steps_between(got, expected))};
}

/// Such as "3 ULPs above f32 0x3f800000 (1)".
std::string place_of(const Value& got, const Value& expected) {
  const auto steps = steps_between(got, expected);
  const auto relation = [&]() -> std::string {
    if (got.format() != expected.format()) {
      return "in another format than";
    }
    if (steps == class_change) {
      return "no number of ULPs from";
    }
    if (steps == 0) {
      if (got == expected) {
        return "the same as";
      }
      return got.is_nan() ? "another NaN than" : "of the other sign than";
    }
    return (steps == class_change - 1 ? "at least " : "") + std::to_string(steps) +
           (steps == 1 ? " ULP " : " ULPs ") +
           (compare(real_of(got), real_of(expected)) > 0 ? "above" : "below");
  };
  return relation() + " " + expected.to_string();
}

/// Left as it is where the format has only a stand-in for it, so that nothing matches.
Value expected_for(const Value& got, const Value& expected) {
  const Format format = got.format();
  if ((expected.is_nan() && !format.has_nan()) ||
      (expected.is_infinite() && !format.has_infinity())) {
    return expected;
  }
  const Value rounded = expected.to(format);
  return rounded.is_nan() == expected.is_nan() ? rounded : expected;
}

template <class Expected, class Judge, class Explain>
SharedRule rule_of(std::vector<Expected> given, std::string relation, Judge judge,
                   Explain explain) {
  const auto expected = std::make_shared<const std::vector<Expected>>(std::move(given));
  return std::make_shared<Rule>(
      Rule{expected->size(), std::move(relation),
           [=](std::size_t at) { return (*expected)[at].to_string(); },
           [=](std::size_t at, const Value& got) { return judge(got, (*expected)[at]); },
           [=](std::size_t at, const Value& got) {
             return got.to_string() + ", " + explain(got, (*expected)[at]);
           }});
}

struct Failures {
  std::size_t count = 0;
  std::size_t first = 0;
  std::size_t worst = 0;
};

Failures failures_in(const Rule& rule, const std::vector<Value>& got) {
  Failures failures;
  double most = -1;
  for (std::size_t at = 0; at < got.size(); ++at) {
    if (const auto [passes, ulps] = rule.judge(at, got[at]); !passes) {
      failures.first = failures.count++ == 0 ? at : failures.first;
      failures.worst = ulps > most ? at : failures.worst;
      most = std::max(most, ulps);
    }
  }
  return failures;
}

std::string values_text(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " value" : " values");
}

}  // namespace

SharedRule distance_rule(std::vector<Value> expected, double max_distance) {
  const DefaultState scope;
  require_tolerance(max_distance);
  // A count that has stopped at its limit is not known to be within any tolerance.
  const auto most =
      max_distance < 0x1p64 ? static_cast<std::uint64_t>(max_distance) : class_change - 2;
  return rule_of(
      std::move(expected), "within " + ulps_text(max_distance) + " of",
      [most](const Value& got, const Value& given) {
        const auto steps = steps_between(got, expected_for(got, given));
        return Judgement{steps <= most, static_cast<double>(steps)};
      },
      [](const Value& got, const Value& given) { return place_of(got, expected_for(got, given)); });
}

SharedRule error_rule(std::vector<Reference> references, double max_error) {
  const DefaultState scope;
  require_tolerance(max_error);
  return rule_of(
      std::move(references), "within " + ulps_text(max_error) + " of",
      [max_error](const Value& got, const Reference& reference) {
        if (got.format() != reference.rounded().format()) {
          return by_distance(false, got, reference.rounded());
        }
        const double error = ulp_error(got, reference);
        return Judgement{error <= max_error, error};
      },
      [](const Value& got, const Reference& reference) {
        const Value rounded = reference.rounded();
        return steps_between(got, rounded) == class_change
                   ? place_of(got, rounded) + " for " + reference.to_string()
                   : ulps_text(ulp_error(got, reference)) + " from " + reference.to_string() +
                         ", whose rounded value is " + rounded.to_string();
      });
}

SharedRule rounding_rule(std::vector<Reference> references) {
  return rule_of(
      std::move(references), "the correctly rounded value of",
      [](const Value& got, const Reference& reference) {
        const Value rounded = reference.rounded();
        return by_distance(got == rounded || (got.is_nan() && steps_between(got, rounded) == 0),
                           got, rounded);
      },
      [](const Value& got, const Reference& reference) {
        return place_of(got, reference.rounded()) + " for " + reference.to_string();
      });
}

SharedRule bits_rule(std::vector<Value> expected) {
  return rule_of(
      std::move(expected), "bit for bit",
      [](const Value& got, const Value& given) { return by_distance(got == given, got, given); },
      place_of);
}

void describe(const Rule& rule, bool is_range, bool is_negated, std::ostream& stream) {
  if (is_range) {
    stream << (is_negated ? "doesn't have " : "has ") << values_text(rule.size) << ", each "
           << rule.relation << " the one expected in its place";
  } else {
    stream << (is_negated ? "isn't " : "is ") << rule.relation << " " << rule.name_expected(0);
  }
}

bool matches(const Rule& rule, bool is_range, const std::vector<Value>& got, std::ostream* stream) {
  const DefaultState scope;
  const bool has_length = got.size() == rule.size;
  const auto [count, first, worst] = has_length ? failures_in(rule, got) : Failures{};
  const auto element = [&](std::size_t at) {
    return "[" + std::to_string(at) + "] is " + rule.explain(at, got[at]);
  };
  if (stream != nullptr) {
    if (!is_range) {
      *stream << "which is " << rule.explain(0, got.front());
    } else if (!has_length) {
      *stream << "which has " << values_text(got.size());
    } else if (count > 0) {
      *stream << "where " << std::to_string(count) << " of " << values_text(got.size())
              << (count == 1 ? " fails" : " fail") << "\n   first: " << element(first)
              << (worst == first ? "" : "\n   worst: " + element(worst));
    }
  }
  return has_length && count == 0;
}

}  // namespace ulpscope::v1::detail
