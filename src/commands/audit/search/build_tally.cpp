#include "src/commands/audit/search/build_tally.h"

#include <algorithm>

namespace ulpscope::audit {
namespace {

constexpr std::size_t ordinary_sample = 32;
constexpr std::size_t mismatches_per_sort = 4;

/// Mismatches of different sorts are likely to have different causes. The sort depends on how
/// unusual the inputs are, on the kind and size of the gap, and on whether a model is uncertain.
int sort_of(const Mismatch& mismatch, const InputDomain& domain) {
  enum Inputs : std::uint8_t { usual, extreme, subnormal, special };
  Inputs inputs = mismatch.is_extreme ? extreme : usual;
  domain.for_each_word(mismatch.point, [&](const Input& input, std::size_t word) {
    const Real number = decode(*input.format, mismatch.point[word]);
    if (!number.is_finite()) {
      inputs = special;
    } else if (!input.format->is_integer() && number.is_below_normal(*input.format)) {
      inputs = std::max(inputs, subnormal);
    }
  });
  const int size = static_cast<int>(mismatch.gap.kind) * 2 + (mismatch.gap.ulps > 16 ? 1 : 0);
  return (mismatch.is_uncertain ? 128 : 0) + inputs * 16 + size;
}

void keep(std::vector<Mismatch>& kept, const Mismatch& mismatch) {
  if (kept.size() < mismatches_per_sort) {
    kept.push_back(mismatch);
    if (kept.front().gap < mismatch.gap) {
      std::swap(kept.front(), kept.back());
    }
  } else if (kept.front().gap < mismatch.gap) {
    kept.front() = mismatch;
  }
}

}  // namespace

void BuildTally::add(const InputDomain& domain, std::optional<double> tolerance, WordSpan point,
                     const Gap& gap, bool is_ordinary, bool is_uncertain) {
  const bool is_finding = gap.exceeds(tolerance);
  const bool is_largest = gap.ulps > max_ulp_distance;
  if (gap.kind != Gap::Kind::ending) {
    ++differing;
    beyond_tolerance += is_finding ? 1 : 0;
    ordinary_beyond_tolerance += is_finding && is_ordinary ? 1 : 0;
    class_changes += gap.kind == Gap::Kind::class_change ? 1 : 0;
    integer_changes += gap.kind == Gap::Kind::integer ? 1 : 0;
    max_ulp_distance = std::max(max_ulp_distance, gap.ulps);
  }
  // Last-place differences can be most cases, and after the first of a batch show nothing new.
  constexpr std::uint64_t plenty = 256;
  if (!is_finding || (gap.kind == Gap::Kind::distance && gap.ulps <= 16 && !is_largest &&
                      beyond_tolerance > plenty)) {
    return;
  }
  const Mismatch mismatch{
      {point.begin(), point.end()}, gap, domain.is_extreme(point), is_uncertain};
  if (is_ordinary && gap.kind != Gap::Kind::ending &&
      ordinary_mismatches.size() < ordinary_sample) {
    ordinary_mismatches.push_back(mismatch);
  }
  keep(mismatches[sort_of(mismatch, domain)], mismatch);
}

void BuildTally::merge(const BuildTally& part) {
  for (const auto count :
       {&BuildTally::cases, &BuildTally::differing, &BuildTally::beyond_tolerance,
        &BuildTally::class_changes, &BuildTally::integer_changes, &BuildTally::uncertain,
        &BuildTally::ordinary_cases, &BuildTally::ordinary_beyond_tolerance, &BuildTally::crashes,
        &BuildTally::timeouts, &BuildTally::digest}) {
    this->*count += part.*count;
  }
  max_ulp_distance = std::max(max_ulp_distance, part.max_ulp_distance);
  if (part.spec) {
    (spec ? *spec : spec.emplace()).merge(*part.spec);
  }
  for (const Mismatch& mismatch : part.ordinary_mismatches) {
    ordinary_mismatches.resize(std::min(ordinary_mismatches.size() + 1, ordinary_sample), mismatch);
  }
  for (const auto& [sort, found] : part.mismatches) {
    for (const Mismatch& mismatch : found) {
      keep(mismatches[sort], mismatch);
    }
  }
}

std::vector<Mismatch> BuildTally::all_mismatches() const {
  std::vector<Mismatch> all;
  for (std::size_t rank = 0; rank < mismatches_per_sort; ++rank) {
    for (const auto& [sort, kept] : mismatches) {
      if (rank < kept.size()) {
        all.push_back(kept[rank]);
      }
    }
  }
  return all;
}

}  // namespace ulpscope::audit
