#include "src/commands/sweep/host_filter.h"

#include <algorithm>
#include <array>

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
      estimates[i] = estimate(twin.facts, segment, begin + i, twin.on_host);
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

template <bool is_even>
ULPSCOPE_SHARED PlainTotals total_cases(const Part& part, const double* estimates) {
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
    const Word counts = is_even ? plain.is_clear : plain.is_plain;
    const Word mask = 0 - counts;
    const Word distance = plain.distance() & mask;
    plain_count += counts;
    low_counts += ((distance + 7) >> 3) + ((distance + 6) >> 3 << 16);
    high_counts += ((distance + 5) >> 3) + ((distance + 4) >> 3 << 16);
    ulp_key = larger(ulp_key, plain.ulp_key(begin + i) & mask);
    if constexpr (!is_even) {
      absolute_key = larger(absolute_key, plain.absolute_key() & mask);
      relative_key = larger(relative_key, plain.relative_key() & mask);
    }
  }
  return {
      {plain_count, low_counts & 0xffff, low_counts >> 16, high_counts & 0xffff, high_counts >> 16},
      ulp_key,
      absolute_key,
      relative_key};
}

ULPSCOPE_FOR_EACH_CPU PlainTotals total_plain_cases(const Part& part, const double* estimates) {
  const EvenSegment even(part.segment);
  if (!even.is_even) {
    return total_cases<false>(part, estimates);
  }
  auto totals = total_cases<true>(part, estimates);
  totals.derive_other_keys(even);
  return totals;
}

ULPSCOPE_SHARED bool gives(Word got, Word uniform) {
  return is_nan(uniform) ? is_nan(got) : got == uniform;
}

ULPSCOPE_FOR_EACH_CPU Word count_giving(std::span<const Word> results, Word uniform) {
  Word count = 0;
  for (const Word got : results) {
    count += gives(got, uniform) ? 1 : 0;
  }
  return count;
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

}  // namespace

BlockSummary filter_block(const SweepRequest& request, const Twin& twin, Word first,
                          std::span<const Word> results, Word previous,
                          std::vector<Undecided>& undecided) {
  BlockSummary summary{};
  summary.bit_sum = sum_of_numbers(results);
  if (const int direction = twin.facts.direction[first >> 31]; direction != 0) {
    summary.findings[not_monotonic] = count_falls(results, previous, direction_mask(direction));
  }
  const Word sample =
      sample_place(request.seed, first, first + static_cast<Word>(results.size() - 1));
  std::array<double, segment_size> estimates{};
  for_each_part(twin, first, results, [&](const Part& part, Word input) {
    const Segment& segment = part.segment;
    const auto count = static_cast<Word>(part.count);
    const auto judge_rare_case = [&](Word i, double y) {
      if (Verdict verdict;
          judge_case(request, input + i, part.results[i], y, segment.slack, verdict)) {
        summary.add((input + i) % block_size, verdict);
      } else {
        undecided.push_back({input + i, part.results[i]});
      }
    };
    if (segment.method == Method::uniform) {
      const Word result = uniform_result(segment);
      const Word right = count_giving({part.results, count}, result);
      add_uniform(request, summary, segment, input, right);
      for (Word i = 0; right < count && i < count; ++i) {
        if (!gives(part.results[i], result)) {
          judge_rare_case(i, segment.value);
        }
      }
    } else {
      estimate_all(twin, part, estimates.data());
      const auto totals = total_plain_cases(part, estimates.data());
      totals.add_to(summary, segment.start % block_size);
      const Word least_high = least_plain_high(segment);
      for (Word i = 0; totals.at_least[0] < count && i < count; ++i) {
        if (plain_case(part.results[i], estimates[i], least_high).is_plain == 0) {
          judge_rare_case(i, estimates[i]);
        }
      }
    }
    if (const Word i = sample - input % block_size; i < count) {
      note_sample(summary, sample, segment,
                  segment.method == Method::uniform ? segment.value : estimates[i]);
    }
  });
  return summary;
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
