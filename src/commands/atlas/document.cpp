#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "src/commands/atlas/answer.h"
#include "src/commands/atlas/tables.h"
#include "src/commands/check/record/sections.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/result_words.h"
#include "src/output/phrases.h"
#include "support/text.h"

namespace ulpscope::atlas {
namespace {

bool is_modelled(const Record& record) {
  return std::ranges::count(record.results, "modelled", &AtlasResult::origin) != 0;
}

std::string scope_of(const Record& record) {
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> totals;
  for (const AtlasResult& result : record.results) {
    ++totals[result.part].first;
    totals[result.part].second += result.cases;
  }
  std::vector<std::string> parts;
  const auto add = [&](const char* part, const char* noun, const char* how) {
    if (const auto [results, cases] = totals[part]; results > 0) {
      parts.push_back(fmt::format(fmt::runtime(how), counted(results, noun), counted(cases, "case"),
                                  static_cast<double>(cases)));
    }
  };
  add(atlas_part::operations, "test", "{} of single operations ({})");
  add(atlas_part::tensor_cores, "tensor-core instruction", "{} ({})");
  add(atlas_part::sweeps, "sweep", "{} of all 2^32 inputs");
  add(atlas_part::divisions, "division", "{} of all 2^46 pairs of significands");
  add(atlas_part::searches, "function",
      record.baseline ? "the baseline's worst case of {}" : "a search of {0} ({2:.2g} cases)");
  if (record.capabilities) {
    parts.emplace_back("the models of all compute capabilities");
  }
  return parts.empty() ? "Nothing was tested."
                       : fmt::format("This atlas of {}{} holds {}.", record.request.platform,
                                     is_modelled(record) ? " (modelled)" : "", listed(parts, 6));
}

void add_bounds(Document& document, const Record& record) {
  std::map<std::string, std::size_t> counts;
  std::size_t all = 0;
  std::vector<std::string> undecided;
  for (const AtlasResult& result : record.results) {
    if (result.verdict) {
      ++counts[*result.verdict];
      ++all;
    }
    if (result.verdict == "undecided") {
      undecided.push_back(describe_subject(result) + " (" + mode_of(result) + ")");
    }
  }
  std::vector<std::string> parts;
  for (const auto& [verdict, words] : {std::pair{"holds", "holds for every input"},
                                       {"not exceeded", "withstood a search"},
                                       {"exceeded", "is exceeded"},
                                       {"undecided", "could not be decided"}}) {
    if (counts[verdict] > 0) {
      parts.push_back(fmt::format("{} in {}", words, with_commas(counts[verdict])));
    }
  }
  if (all > 0) {
    document.findings.push_back(
        {Tone::plain, fmt::format("In {} of a function with an error bound, the bound {}.",
                                  counted(all, "test"), listed(parts))});
  }
  if (!undecided.empty()) {
    document.findings.push_back(
        {Tone::notable, fmt::format("Undecided: {}.", listed(undecided, undecided.size()))});
  }
}

void add_records(Document& document, const Record& record) {
  std::vector<std::string> above;
  std::size_t searched = 0;
  std::size_t near = 0;
  for (const AtlasResult& result : record.results) {
    if (const auto published = published_for(record, result); published && !result.exhaustive) {
      ++searched;
      near += result.max_ulp_error >= 0.99 * published->ulps ? 1 : 0;
      if (result.max_ulp_error > published->ulps) {
        above.push_back(fmt::format("{} ({} against {:#.3g})", describe_subject(result),
                                    in_six_digits(result), published->ulps));
      }
    }
  }
  if (searched > 0) {
    document.findings.push_back(
        {Tone::plain,
         fmt::format("Of {} with a published largest error, the search reached 99% of that figure "
                     "for {}, and went above it for {}.",
                     counted(searched, "function"), near, above.size())});
  }
  if (!above.empty()) {
    document.findings.push_back(
        {Tone::notable,
         fmt::format(
             "Above the published figure, in ULPs (steps between neighbouring numbers): {}.",
             listed(above, above.size())),
         {},
         {},
         Shown::detail});
  }
}

/// How many functions have a largest error of each size.
std::vector<Block> error_plot(const Record& record) {
  constexpr std::array limits{0.5, 1.0, 2.0, 4.0, 16.0};
  std::vector<Bar> bins;
  double last = 0;
  for (const double limit : limits) {
    bins.push_back({fmt::format("{} to {}", std::exchange(last, limit), limit), {0, 0}});
  }
  bins.push_back({"more", {0, 0}});
  bool has_any = false;
  for (const AtlasResult& result : record.results) {
    if ((result.part == atlas_part::sweeps || result.part == atlas_part::searches) &&
        !result.failure && mode_of(result) == "default") {
      const auto bin = std::ranges::lower_bound(limits, result.max_ulp_error) - limits.begin();
      ++bins[static_cast<std::size_t>(bin)].counts[result.format == "f32" ? 0 : 1];
      has_any = true;
    }
  }
  if (!has_any) {
    return {};
  }
  auto plot = histogram_plot("How many functions have a largest error of each size",
                             "largest error, ULP", {"f32 (float)", "f64 (double)"}, bins);
  plot.caption =
      "In the default mode, and including any fast approximations such as __sinf. A ULP is the "
      "step between neighbouring numbers, and a correctly "
      "rounded "
      "function stays within 0.5. Functions in f64, and those of two operands, were searched, so "
      "their errors may be larger.";
  return {plot};
}

std::vector<Block> change_plot(const BaselineComparison& baseline) {
  const auto changed = std::min<std::uint64_t>(baseline.changes.size(), baseline.compared);
  if (changed == 0) {
    return {};
  }
  return {share_plot(
      "Tests with the same bits as the baseline", {"same", "different"},
      {{"tests",
        {static_cast<double>(baseline.compared - changed), static_cast<double>(changed)}}})};
}

void add_model(Document& document, const Record& record) {
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  for (const AtlasResult& result : record.results) {
    compared += result.model_mismatches ? 1 : 0;
    differing += result.model_mismatches.value_or(0) > 0 ? 1 : 0;
  }
  if (compared > 0) {
    document.findings.push_back(
        {differing == 0 ? Tone::plain : Tone::notable,
         fmt::format("ulpscope's model of this GPU gives the same bits in {} of {}.",
                     with_commas(compared - differing), counted(compared, "test"))});
  }
}

void add_tables(Document& document, const Record& record) {
  const Shown shown = record.baseline ? Shown::folded : Shown::detail;
  const auto add = [&](const char* title, const std::function<Sheet(const Record&)>& make) {
    document.sections.push_back(
        deferred(title, shown, [&record, make] { return std::vector<Block>{make(record)}; }));
  };
  add("Binary32 functions", [](const Record& its) { return function_sheet(its, "f32"); });
  add("Binary64 functions", [](const Record& its) { return function_sheet(its, "f64"); });
  if (std::ranges::any_of(record.results, [&](const AtlasResult& result) {
        return published_for(record, result).has_value();
      })) {
    document.sections.push_back({"", {Statement{Tone::quiet, published_errors_credit}}, shown});
  }
  add("Binary32 functions by mode", mode_sheet);
  add("Binary32 division of every pair of significands", division_sheet);
  add("Basic operations by format and mode", format_sheet);
  add("Where each cause of wrong results was seen", kind_sheet);
  add("Tensor cores", tensor_sheet);
  if (record.capabilities) {
    add("Behaviour by compute capability",
        [](const Record& its) { return check::capability_sheet(*its.capabilities); });
  }
}

}  // namespace

Document document_of(const Record& record) {
  Document document{"ulpscope atlas"};
  add_answer(document, record);
  if (!record.baseline) {
    add_bounds(document, record);
    add_records(document, record);
    add_model(document, record);
  }
  document.sections
      .emplace_back(deferred("", Shown::page_only,
                             [&record] {
                               return record.baseline ? change_plot(*record.baseline)
                                                      : error_plot(record);
                             }))
      .is_picture = true;
  add_tables(document, record);
  add_circumstances(document, std::vector{Run<Record>{"", &record}});
  document.scope = {std::exchange(document.subtitle, ""), scope_of(record)};
  document.next_steps.emplace_back(
      Section{"",
              {next_step("For every table, add --detail, or write a page with --html.")},
              Shown::brief});
  return document;
}

}  // namespace ulpscope::atlas
