#include "src/commands/sweep/host_filter.h"

#include <algorithm>
#include <array>
#include <optional>

#include "support/for_each_cpu.h"

// The loops below are written for the vectoriser, and built once for each width of vector. Nothing
// is contracted, so every version gives the same bits.

namespace ulpscope::sweep {
namespace {

using namespace filter;

/// The part of a segment that lies in the sweep.
struct Part {
  const Segment& segment;
  int begin;
  int count;
  const Word* results;
};

template <Circular kind>
ULPSCOPE_SHARED void estimate_circular(const FunctionFacts& facts, Word first, int count,
                                       double* __restrict estimates) {
  const double* row = turns_for(facts, first);
  const double turns[3] = {row[0], row[1], row[2]};
  for (int i = 0; i < count; ++i) {
    estimates[i] = circular_at(kind, turns, facts.hankel, first + static_cast<Word>(i));
  }
}

ULPSCOPE_FOR_EACH_CPU void estimate_all(const Twin& twin, const Part& part,
                                        double* __restrict estimates) {
  const Segment segment = part.segment;
  const int begin = part.begin;
  const int count = part.count;
  const Word first = segment.start + static_cast<Word>(begin);
  if (segment.method == Method::polynomial) {
    for (int i = 0; i < count; ++i) {
      estimates[i] = segment.polynomial_at(begin + i - middle_place);
    }
  } else if (segment.method != Method::circular || twin.facts.is_bessel) {
    for (int i = 0; i < count; ++i) {
      estimates[i] = estimate(twin.facts, twin.facts.circular, segment, begin + i, twin.on_host);
    }
  } else if (twin.facts.circular == Circular::sine) {
    estimate_circular<Circular::sine>(twin.facts, first, count, estimates);
  } else if (twin.facts.circular == Circular::cosine) {
    estimate_circular<Circular::cosine>(twin.facts, first, count, estimates);
  } else {
    estimate_circular<Circular::tangent>(twin.facts, first, count, estimates);
  }
}

ULPSCOPE_SHARED PlainCase plain_case(Word got, double estimate, Word least_high) {
  return {got, static_cast<Word>(bits_of(estimate) >> 32), static_cast<Word>(bits_of(estimate)),
          least_high};
}

ULPSCOPE_FOR_EACH_CPU PlainTotals total_plain_cases(const Part& part, const double* estimates) {
  const Word least_high = least_plain_high(part.segment);
  const Word* results = part.results;
  const int begin = part.begin;
  const int count = part.count;
  Word plain_count = 0;
  Word low_counts = 0;  // Two counts of sixteen bits in each.
  Word high_counts = 0;
  Word ulp_key = 0;
  Word absolute_key = 0;
  Word relative_key = 0;
  for (int i = 0; i < count; ++i) {
    const auto plain = plain_case(results[i], estimates[i], least_high);
    const Word mask = 0 - plain.is_plain;
    const Word distance = plain.distance() & mask;
    plain_count += plain.is_plain;
    low_counts += ((distance + 7) >> 3) + ((distance + 6) >> 3 << 16);
    high_counts += ((distance + 5) >> 3) + ((distance + 4) >> 3 << 16);
    ulp_key = larger(ulp_key, plain.ulp_key(begin + i) & mask);
    absolute_key = larger(absolute_key, plain.absolute_key() & mask);
    relative_key = larger(relative_key, plain.relative_key() & mask);
  }
  return {
      {plain_count, low_counts & 0xffff, low_counts >> 16, high_counts & 0xffff, high_counts >> 16},
      ulp_key,
      absolute_key,
      relative_key};
}

/// `before` has the result for the input before each.
ULPSCOPE_FOR_EACH_CPU bool add_even_segment(BlockSummary& summary, const Segment& even,
                                            int direction, const Word* results,
                                            const Word* before) {
  static constexpr auto offsets = [] {
    std::array<double, segment_size> all{};
    for (int i = 0; i < segment_size; ++i) {
      all[i] = i - middle_place;
    }
    return all;
  }();
  const Segment segment = even;
  const auto& [linear, square, cube, fourth] = segment.coefficients;
  EvenRun run(segment, direction);
  // Mostly the last two terms are the twin's noise. The margin has room for twice the tolerance.
  if ((magnitude(cube) + 256 * magnitude(fourth)) * 0x1p24 <
      magnitude(segment.value) * relative_tolerance / 2) {
    for (int i = 0; i < segment_size; ++i) {
      run.add(static_cast<Word>(i), results[i], before[i],
              segment.value + offsets[i] * (linear + offsets[i] * square));
    }
  } else {
    for (int i = 0; i < segment_size; ++i) {
      run.add(static_cast<Word>(i), results[i], before[i], segment.polynomial_at(offsets[i]));
    }
  }
  return run.add_to(summary, segment, before[0], results[segment_size - 1]);
}

ULPSCOPE_FOR_EACH_CPU bool are_all(std::span<const Word> results, Word wanted) {
  Word unlike = 0;
  for (const Word got : results) {
    unlike |= got ^ wanted;
  }
  return unlike == 0;
}

ULPSCOPE_FOR_EACH_CPU bool are_all_nan(std::span<const Word> results) {
  Word least = ~Word{0};
  for (const Word got : results) {
    least = smaller(least, got & ~sign_bit);
  }
  return is_nan(least);
}

ULPSCOPE_FOR_EACH_CPU Wide sum_of_numbers(std::span<const Word> results) {
  // A block's halves fit in 32 bits, which keeps the lanes narrow.
  Word low = 0;
  Word high = 0;
  for (const Word got : results) {
    const Word number = is_nan(got) ? 0 : got;
    low += number & 0xffff;
    high += number >> 16;
  }
  return (Wide{high} << 16) + low;
}

ULPSCOPE_FOR_EACH_CPU Word count_falls(std::span<const Word> results, Word previous, Word mask) {
  Word falls = count_if_less(results[0] ^ mask, previous ^ mask);
  for (std::size_t i = 1; i < results.size(); ++i) {
    falls += count_if_less(results[i] ^ mask, results[i - 1] ^ mask);
  }
  return falls;
}

/// One plan for all the inputs from `first` to `last`, if the function is monotonic and both ends
/// have the same uniform estimate.
std::optional<Segment> uniform_throughout(const Twin& twin, Word first, Word last) {
  const auto plan_at = [&](Word input) {
    return plan_segment(twin.facts, input - input % segment_size, twin.on_host);
  };
  if (twin.facts.direction[0] == 0) {
    return std::nullopt;
  }
  const Segment start = plan_at(first);
  const Segment end = plan_at(last);
  const int kind = extreme_class(start.value);
  const bool is_alike = kind != 0 ? kind == extreme_class(end.value) : start.value == end.value;
  return start.method == Method::uniform && end.method == Method::uniform && is_alike
             ? std::optional(start)
             : std::nullopt;
}

template <class Visit>
void for_each_part(const Twin& twin, Word first, std::span<const Word> results,
                   const Visit& visit) {
  for (std::size_t done = 0; done < results.size();) {
    const auto input = static_cast<Word>(first + done);
    const Word begin = input % segment_size;
    const auto count = std::min<std::size_t>(segment_size - begin, results.size() - done);
    const Segment segment = plan_segment(twin.facts, input - begin, twin.on_host);
    visit(Part{segment, static_cast<int>(begin), static_cast<int>(count), &results[done]}, input);
    done += count;
  }
}

class BlockFilter {
 public:
  BlockFilter(const SweepRequest& request, const Twin& twin, std::vector<Undecided>& undecided)
      : request_(request), twin_(twin), undecided_(undecided) {}

  BlockSummary summary{};

  /// The part is not its block's first if `follows`, so that `previous` stands before its results.
  void add(const Part& part, Word previous, bool follows) {
    const Segment& segment = part.segment;
    const signed char direction = twin_.facts.direction[segment.start >> 31];
    if (follows && part.count == segment_size && EvenSegment(segment).is_even &&
        add_even_segment(summary, segment, direction, part.results, part.results - 1)) {
      return;
    }
    if (segment.method != Method::uniform || !add_if_uniform(part, previous)) {
      const std::span results(part.results, static_cast<std::size_t>(part.count));
      summary.bit_sum += sum_of_numbers(results);
      add_falls(segment, results, previous);
      add_estimated(part);
    }
  }

  /// False, with nothing added, unless every result is the one that the uniform plan gives.
  bool add_if_uniform(const Part& part, Word previous) {
    const std::span results(part.results, static_cast<std::size_t>(part.count));
    const Word correct = uniform_result(part.segment);
    if (is_nan(correct) ? !are_all_nan(results) : !are_all(results, correct)) {
      return false;
    }
    add_rare_case(part, 0, part.segment.value, 0);
    repeat_last_case(summary, correct, static_cast<Word>(part.count - 1));
    summary.bit_sum += is_nan(correct) ? 0 : Wide{correct} * results.size();
    add_falls(part.segment, results.first(1), previous);
    return true;
  }

 private:
  void add_falls(const Segment& segment, std::span<const Word> results, Word previous) {
    if (const signed char direction = twin_.facts.direction[segment.start >> 31]; direction != 0) {
      summary.findings[not_monotonic] += count_falls(results, previous, direction_mask(direction));
    }
  }

  void add_estimated(const Part& part) {
    estimate_all(twin_, part, estimates_.data());
    const auto totals = total_plain_cases(part, estimates_.data());
    totals.add_to(summary, part.segment.start % block_size);
    const Word least_high = least_plain_high(part.segment);
    for (int i = 0; totals.at_least[0] < static_cast<Word>(part.count) && i < part.count; ++i) {
      if (plain_case(part.results[i], estimates_[i], least_high).is_plain == 0) {
        add_rare_case(part, i, estimates_[i], part.segment.slack);
      }
    }
  }

  void add_rare_case(const Part& part, int i, double y, double slack) {
    const Word input = part.segment.start + static_cast<Word>(part.begin + i);
    if (Verdict verdict; judge_case(request_, input, part.results[i], y, slack, verdict)) {
      summary.add(input % block_size, verdict);
    } else {
      undecided_.push_back({input, part.results[i]});
    }
  }

  const SweepRequest& request_;
  const Twin& twin_;
  std::vector<Undecided>& undecided_;
  std::array<double, segment_size> estimates_{};
};

}  // namespace

BlockSummary filter_block(const SweepRequest& request, const Twin& twin, Word first,
                          std::span<const Word> results, Word previous,
                          std::vector<Undecided>& undecided) {
  BlockFilter block(request, twin, undecided);
  const Word sample =
      sample_place(request.seed, first, first + static_cast<Word>(results.size() - 1));
  if (const auto whole =
          uniform_throughout(twin, first, first + static_cast<Word>(results.size() - 1));
      whole && block.add_if_uniform({*whole, static_cast<int>(first % segment_size),
                                     static_cast<int>(results.size()), results.data()},
                                    previous)) {
    note_sample(block.summary, sample, *whole, whole->value);
    return block.summary;
  }
  for_each_part(twin, first, results, [&](const Part& part, Word input) {
    block.add(part, input == first ? previous : part.results[-1], input != first);
    if (sample - input % block_size < static_cast<Word>(part.count)) {
      note_sample(block.summary, sample, part.segment,
                  estimate(twin.facts, twin.facts.circular, part.segment,
                           static_cast<int>(sample % segment_size), twin.on_host));
    }
  });
  return block.summary;
}

std::vector<std::size_t> select_in_block(
    const SweepRequest& request, const Twin& twin, Word first, std::span<const Word> results,
    const std::function<bool(std::size_t, const Verdict&)>& is_wanted) {
  std::vector<std::size_t> places;
  std::array<double, segment_size> estimates{};
  for_each_part(twin, first, results, [&](const Part& part, Word input) {
    estimate_all(twin, part, estimates.data());
    for (Word i = 0; i < static_cast<Word>(part.count); ++i) {
      Verdict verdict;
      if (!judge_case(request, input + i, part.results[i], estimates[i], part.segment.slack,
                      verdict) ||
          is_wanted(input + i - first, verdict)) {
        places.push_back(input + i - first);
      }
    }
  });
  return places;
}

}  // namespace ulpscope::sweep
