#include "src/commands/audit/survey/lengths.h"

#include <algorithm>

#include "src/commands/audit/search/drawing.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

constexpr std::size_t drawn_trials = 24;
constexpr std::size_t most_factors_tried = 6;
/// A function may use its first few elements whatever the length.
constexpr std::size_t most_elements_assumed = 8;

/// Single integers first, then the products of two and of three.
std::vector<std::vector<std::size_t>> products_of(const std::vector<std::size_t>& integers) {
  std::vector<std::vector<std::size_t>> products;
  const auto count = std::min(integers.size(), most_factors_tried);
  for (std::size_t a = 0; a < count; ++a) {
    for (auto b = a; b < count; ++b) {
      products.push_back({integers[a], integers[b]});
      for (auto c = b; c < count; ++c) {
        products.push_back({integers[a], integers[b], integers[c]});
      }
    }
  }
  for (const auto integer : integers) {
    products.push_back({integer});
  }
  std::ranges::stable_sort(products, {}, [](const auto& one) { return one.size(); });
  return products;
}

}  // namespace

std::vector<std::size_t> possible_lengths(const CDeclaration& declaration, std::size_t array) {
  const auto& all = declaration.parameters;
  std::vector<std::size_t> integers;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (can_be_length(all[index].parameter)) {
      integers.push_back(index);
    }
  }
  const auto name = lower_case(all[array].parameter.name);
  std::ranges::stable_sort(integers, {}, [&](std::size_t index) {
    const auto other = lower_case(all[index].parameter.name);
    const auto has = [&](const char* part) { return other.find(part) != other.npos; };
    const bool counts =
        other.starts_with('n') || has("len") || has("size") || has("count") || has("dim");
    const bool is_own =
        counts && other != name &&
        (other == "n" + name || other.ends_with("_" + name) || other.starts_with(name + "_"));
    return std::tuple(!is_own, !counts, index < array);
  });
  return integers;
}

void LengthFinder::find(const std::vector<std::size_t>& arrays,
                        const std::vector<TrialCall>& more) {
  auto& all = declaration_.parameters;
  for (const auto array : arrays) {
    all[array].length = {"32"};  // Only so that the trials have values.
  }
  draw(more);
  std::vector<std::size_t> fixed;
  for (const auto array : arrays) {
    const auto used = longest_use(array);
    if (used == 1 || !takes_some_product(array, used)) {
      fixed.push_back(array);
    }
  }
  // An integer that has become a length has another range.
  if (!fixed.empty() && fixed.size() != arrays.size()) {
    draw(more);
  }
  for (const auto array : fixed) {
    const auto given = request_.given_length(all[array].parameter.name);
    all[array].length = {std::to_string(given != 0 ? given : longest_use(array))};
  }
}

void LengthFinder::draw(const std::vector<TrialCall>& more) {
  const auto domain = domain_of(declaration_, request_);
  auto points = draw_points(domain, Style::ordinary, 0, 0, drawn_trials);
  for (std::size_t index = 0; index < std::min<std::size_t>(points.count, 4); ++index) {
    for (const Input& input : domain.inputs) {
      if (input.format->is_integer()) {
        points.all[index * domain.words + input.first] = word_of(*input.format, input.range->high);
      }
    }
  }
  trials_ = more;
  for (std::size_t index = 0; index < points.count; ++index) {
    trials_.push_back(trial_at(declaration_, domain, points[index]));
  }
  std::vector<TrialResult> results;
  for (const std::size_t room : {std::size_t{128}, std::size_t{2048}, most_array_values}) {
    room_ = room;
    for (TrialCall& trial : trials_) {
      for (std::size_t index = 0; index < trial.lengths.size(); ++index) {
        if (declaration_.parameters[index].parameter.passing == Parameter::Passing::pointer) {
          trial.lengths[index] = room;
        }
      }
    }
    results = build_.run(trials_, {.changes = false}, patience_);
    if (std::ranges::count(results, TrialResult::Ending::overran, &TrialResult::ending) == 0) {
      break;
    }
  }
  const auto before = build_.run(trials_, {.starts = true, .changes = false}, patience_);
  std::vector<TrialCall> finishing;
  for (std::size_t index = 0; index < results.size(); ++index) {
    if (results[index].finished() && before[index].finished()) {
      finishing.push_back(std::move(trials_[index]));
    }
  }
  trials_ = std::move(finishing);
}

std::vector<bool> LengthFinder::fitting(
    std::size_t array, const std::function<std::size_t(const TrialCall&)>& length) const {
  auto trials = trials_;
  for (TrialCall& trial : trials) {
    trial.lengths[array] = std::min(length(trial), room_);
  }
  std::vector<bool> fits;
  // These trials are known to end, so they may have a long patience.
  for (const auto& result : build_.run(trials, {.changes = false}, 10 * patience_)) {
    fits.push_back(result.finished());
  }
  return fits;
}

std::size_t LengthFinder::longest_use(std::size_t array) const {
  const auto suffices = [&](std::size_t length) {
    return std::ranges::count(fitting(array, [&](const TrialCall&) { return length; }), false) == 0;
  };
  std::size_t too_short = 0;
  std::size_t enough = 1;
  for (; enough < room_ && !suffices(enough); enough *= 2) {
    too_short = enough;
  }
  // Most arrays end at a power of two, because the integers do.
  for (auto middle = enough - 1; enough - too_short > 1; middle = (too_short + enough) / 2) {
    (suffices(middle) ? enough : too_short) = middle;
  }
  return enough;
}

std::size_t LengthFinder::product_at(const TrialCall& trial, const Factors& factors) const {
  double made = 1;
  for (const auto factor : factors) {
    const Format& format = *declaration_.parameters[factor].parameter.format;
    made *= std::max(value_of(format, trial.values[factor].front()), 1.0);
  }
  return static_cast<std::size_t>(std::min(made, 0x1p40));
}

bool LengthFinder::takes_some_product(std::size_t array, std::size_t used) {
  // With the least constant factor first: rows*cols says more than 32*rows.
  std::multimap<std::size_t, Factors> candidates;
  for (auto& factors : products_of(possible_lengths(declaration_, array))) {
    std::size_t largest = 1;
    std::size_t smallest = most_array_values;
    for (const TrialCall& trial : trials_) {
      largest = std::max(largest, product_at(trial, factors));
      smallest = std::min(smallest, product_at(trial, factors));
    }
    if (largest == 1 || (used <= smallest && used < largest)) {
      continue;  // It needs no more elements as these integers grow.
    }
    const auto multiple = used % largest == 0 ? used / largest : 1;
    if (largest * multiple >= used && (factors.size() == 1 || largest * multiple <= 2 * used)) {
      candidates.emplace(multiple, std::move(factors));
    }
  }
  return std::ranges::any_of(candidates, [&](const auto& one) {
    return takes_product(array, used, one.first, one.second);
  });
}

bool LengthFinder::takes_product(std::size_t array, std::size_t used, std::size_t multiple,
                                 const Factors& factors) {
  auto& all = declaration_.parameters;
  const auto product = [&](const TrialCall& trial) { return product_at(trial, factors); };
  const auto fits =
      fitting(array, [&](const TrialCall& trial) { return multiple * product(trial); });
  std::size_t least = 0;
  for (std::size_t index = 0; index < fits.size(); ++index) {
    least = std::max(least, fits[index] ? 0 : product(trials_[index]) + 1);
  }
  const auto& first = all[factors.front()].parameter.name;
  const bool may_be_raised = factors.size() == 1 && least <= most_elements_assumed &&
                             used > 2 * most_elements_assumed && multiple == 1;
  if (least != 0 && !may_be_raised) {
    return false;
  }
  if (least != 0) {
    request_.lowest[first] = std::max(request_.lowest[first], static_cast<double>(least));
  }
  all[array].length.assign(multiple == 1 ? 0 : 1, std::to_string(multiple));
  for (const auto factor : factors) {
    all[array].length.push_back(all[factor].parameter.name);
  }
  return true;
}

}  // namespace ulpscope::audit
