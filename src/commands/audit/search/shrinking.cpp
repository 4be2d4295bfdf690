#include "src/commands/audit/search/shrinking.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "src/commands/audit/search/deadline.h"
#include "src/commands/audit/search/drawing.h"

namespace ulpscope::audit {
namespace {

constexpr int most_shrinking_rounds = 100;
constexpr int most_refusals = 12;
constexpr std::size_t most_candidates = 4096;
constexpr double plain_values[]{0, 1, 2, 3, 0.1, 0.3, 10, -1};

/// Roughly the characters that it takes to write the value, with a power of two counted as short.
int complexity(const Format& format, Bits word) {
  const double value = value_of(format, word);
  if (!std::isfinite(value) || value == 0) {
    return (value == 0 ? 1 : 12) + (std::signbit(value) ? 2 : 0);
  }
  std::array<char, 32> text{};
  const auto end = format == f32
                       ? std::to_chars(text.begin(), text.end(), static_cast<float>(value)).ptr
                       : std::to_chars(text.begin(), text.end(), value).ptr;
  int exponent = 0;
  const bool is_power = std::abs(std::frexp(value, &exponent)) == 0.5;
  const auto length = static_cast<int>(end - text.begin());
  const int longest_power = value < 0 ? 6 : 5;
  return 2 * (is_power ? std::min(length, longest_power) : length) +
         (std::abs(value) == 1 ? 0 : 1) + std::abs(exponent) / 32;
}

double with_digits(double value, int digits) {
  std::array<char, 32> text{};
  const auto end =
      std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific, digits - 1).ptr;
  std::from_chars(text.begin(), end, value);
  return value;
}

class Simplifier {
 public:
  Simplifier(const InputDomain& domain, const Words& point)
      : domain_(domain), point_(point), found_{domain.words} {
    domain.for_each_word(point, [&](const Input& input, std::size_t word) {
      if (!input.is_length && !input.seems_unread) {
        places_.push_back({&input, word});
      }
    });
  }

  Points candidates(Random& random) {
    Words unsaid = point_;
    for (const Input& input : domain_.inputs) {
      if (input.seems_unread) {
        std::ranges::copy(input.unsaid, unsaid.data() + input.first);
      }
    }
    add(unsaid);
    for (const Input& length : domain_.inputs) {
      for (std::uint64_t run = length.is_length ? point_[length.first] / 2 : 0; run > 0; run /= 2) {
        for (std::uint64_t first = 0;
             first + run <= point_[length.first] && found_.count < most_candidates / 2;
             first += run) {
          drop_elements(length, first, run);
        }
      }
    }
    for (const int digits : {1, 2, 3, 5}) {
      offer([&](double value, std::size_t) { return with_digits(value, digits); });
    }
    for (int tries = 0; tries < 256; ++tries) {  // Equal magnitudes stay equal.
      const auto salt = random.next();
      offer([&](double value, std::size_t) {
        Random drawn(salt, static_cast<std::uint64_t>(word_of(f64, std::abs(value))));
        const double plain =
            drawn.between(1, tries % 2 == 0 ? 9 : 30) / (drawn.coin() ? 10.0 : 1.0);
        if (!std::isnormal(value)) {
          return value;
        }
        return tries % 4 < 2 ? plain : std::copysign(plain, value);
      });
    }
    for (std::size_t index = 0; index < places_.size() && found_.count < most_candidates; ++index) {
      simplify_value(places_[index]);
    }
    return std::move(found_);
  }

 private:
  struct Place {
    const Input* input;
    std::size_t word;
  };

  template <class Change>
  void offer(const Change& change) {
    Words changed = point_;
    for (const auto& [input, word] : places_) {
      const double value = value_of(*input->format, point_[word]);
      const double made = change(value, word);
      changed[word] =
          word_of(f64, made) == word_of(f64, value) ? point_[word] : word_of(*input->format, made);
    }
    add(changed);
  }

  void add(Words& point) {
    domain_.trim(point);
    if (point != point_ && domain_.admits(point)) {
      found_.add(point);
    }
  }

  void drop_elements(const Input& length, std::uint64_t first, std::uint64_t count) {
    Words shorter = point_;
    shorter[length.first] -= count;
    for (const Input& array : domain_.inputs) {
      if (array.length_words == std::vector{length.first}) {
        std::shift_left(shorter.data() + array.first + first * array.fixed_length,
                        shorter.data() + array.first + array.capacity,
                        static_cast<std::ptrdiff_t>(count * array.fixed_length));
      }
    }
    add(shorter);
  }

  void simplify_value(const Place& place) {
    const double old = value_of(*place.input->format, point_[place.word]);
    std::vector<double> simpler(std::begin(plain_values), std::end(plain_values));
    simpler.push_back(std::abs(old));
    if (std::isfinite(old) && old != 0) {
      const double power = std::copysign(std::ldexp(1, std::ilogb(old)), old);
      simpler.insert(simpler.end(), {power, 2 * power, std::round(old)});
      for (int digits = 1; digits < place.input->format->precision * 3 / 10; ++digits) {
        simpler.push_back(with_digits(old, digits));
      }
    }
    const bool is_repeated = std::ranges::count(places_, std::abs(old), [&](const Place& one) {
                               return std::abs(value_of(*one.input->format, point_[one.word]));
                             }) > 1;
    for (const double made : simpler) {
      offer([&](double value, std::size_t word) { return word == place.word ? made : value; });
      if (is_repeated) {
        offer([&](double value, std::size_t) {
          if (value == old) {
            return made;
          }
          return value == -old ? -made : value;
        });
      }
    }
  }

  const InputDomain& domain_;
  const Words& point_;
  std::vector<Place> places_;
  Points found_;
};

int complexity(const InputDomain& domain, WordSpan point) {
  int total = 0;
  domain.for_each_word(point, [&](const Input& input, std::size_t word) {
    const bool is_unsaid = input.seems_unread && point[word] == input.unsaid[word - input.first];
    total += is_unsaid ? 0 : complexity(*input.format, point[word]);
  });
  return total;
}

}  // namespace

Words shrink(const Pair& pair, const Mismatch& mismatch, const Pace& pace,
             std::optional<double> tolerance, const std::function<bool(WordSpan)>& keeps) {
  const InputDomain& domain = pair.function.domain;
  // Beyond a million ULP, more makes a witness no more telling.
  const double least_ulps = std::min(mismatch.gap.ulps, 1e6) / 4;
  const Deadline deadline(2);
  Random random(1);
  Words point = mismatch.point;
  int refusals = 0;
  for (int round = 0; round < most_shrinking_rounds && !deadline.has_passed(); ++round) {
    auto candidates = Simplifier(domain, point).candidates(random);
    if (round == 0) {  // Some of these have a relation that rounding each value would break.
      const auto drawn =
          draw_points(domain, Style::structured, 0, 0, pace.cases_in(0.05, most_candidates));
      for (std::size_t index = 0; index < drawn.count; ++index) {
        candidates.add(drawn[index]);
      }
    }
    candidates.count = std::min(candidates.count, pace.cases_in(0.1, 2 * most_candidates));
    const auto gaps = pair.gaps(candidates, pace.patience);
    const int to_beat = complexity(domain, point);
    std::vector<std::pair<int, std::size_t>> simpler;
    for (std::size_t index = 0; index < candidates.count; ++index) {
      if (gaps[index].kind == mismatch.gap.kind && gaps[index].ulps >= least_ulps &&
          gaps[index].exceeds(tolerance)) {
        simpler.emplace_back(complexity(domain, candidates[index]), index);
      }
    }
    std::erase_if(simpler, [&](const auto& one) { return one.first >= to_beat; });
    std::ranges::sort(simpler);
    const auto chosen = std::ranges::find_if(simpler, [&](const auto& one) {
      const bool is_kept =
          refusals < most_refusals && !deadline.has_passed() && keeps(candidates[one.second]);
      refusals += is_kept ? 0 : 1;
      return is_kept;
    });
    if (chosen == simpler.end()) {
      break;
    }
    point.assign(candidates[chosen->second].begin(), candidates[chosen->second].end());
  }
  return point;
}

}  // namespace ulpscope::audit
