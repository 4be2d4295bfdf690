#include "src/commands/check/record/capability_grid.h"

#include <algorithm>
#include <functional>
#include <set>

#include "reference/format.h"
#include "src/judge/causes.h"

namespace ulpscope::check {
namespace {

using Results = std::vector<const Result*>;

struct Question {
  std::string section;
  std::string label;
  std::function<std::string(const Results&)> answer;
};

const Variant* variant_in(const Result& result, std::string_view name) {
  for (const auto& deviation : result.deviations) {
    const auto found = std::ranges::find(deviation.variants, name, &Variant::name);
    if (found != deviation.variants.end()) {
      return &*found;
    }
  }
  return nullptr;
}

/// An intrinsic is approximate by request, and tensor cores have a report of their own.
bool is_scalar(const Result& result) { return !result.study && result.family != "intrinsic"; }

/// A capability could have shown the cause if it ran a subject that shows it on another.
void ask_about_causes(const Record& record, std::vector<Question>& questions) {
  for (const auto& facts : all_causes()) {
    std::set<std::pair<std::string, std::string>> telling;
    for (const auto& result : record.results) {
      if (is_scalar(result) && variant_in(result, facts.name) != nullptr) {
        telling.emplace(result.op, result.format);
      }
    }
    const auto answer = [telling, name = facts.name](const Results& results) {
      std::string mark;
      for (const Result* result : results) {
        const Variant* variant = is_scalar(*result) ? variant_in(*result, name) : nullptr;
        if (variant != nullptr) {
          mark = variant->undocumented > 0 || mark == "!" ? "!" : "x";
        } else if (mark.empty() && telling.contains({result->op, result->format})) {
          mark = ".";
        }
      }
      return mark;
    };
    if (!telling.empty()) {
      questions.push_back({"Deviations", std::string(facts.name), answer});
    }
  }
}

void ask_about_formats(const Record& record, const std::string& section, const std::string& op,
                       std::vector<Question>& questions) {
  for (const Format* format : all_formats()) {
    const auto shows = [op, name = format->name](const Result& result) {
      return op.empty() ? result.family == "conversion" && result.result_format == name
                        : result.op == op && result.format == name;
    };
    const auto answer = [shows](const Results& results) {
      const bool has_it = std::ranges::any_of(results, [&](const Result* result) {
        return shows(*result) && variant_in(*result, "demoted") == nullptr;
      });
      return has_it ? "x" : ".";
    };
    const bool is_everywhere =
        op.empty() && (format->is_integer() || *format == f32 || *format == f64);
    if (!is_everywhere && std::ranges::any_of(record.results, shows)) {
      questions.push_back({section, std::string(format->name), answer});
    }
  }
}

std::string mode_of(const Compiler& compiler) {
  const auto colon = compiler.target.find(':');
  return colon == std::string::npos ? "" : compiler.target.substr(colon + 1);
}

std::string basis_of(const Compiler& compiler) {
  if (compiler.origin == "modelled") {
    return compiler.evidence == "hardware" ? "verified" : "documents";
  }
  return compiler.origin == "exact" ? "exact" : "measured";
}

}  // namespace

std::optional<CapabilityGrid> capability_grid(const Record& record) {
  std::set<std::string> capabilities;
  for (const auto& compiler : record.environment.compilers) {
    capabilities.insert(compiler.capability);
  }
  capabilities.erase("");
  if (capabilities.size() < 4 || std::ranges::all_of(record.results, [](const Result& result) {
        return result.study.has_value();
      })) {
    return std::nullopt;
  }
  std::vector<Question> questions;
  ask_about_causes(record, questions);
  ask_about_formats(record, "Arithmetic in", "add", questions);
  ask_about_formats(record, "Conversion to", "", questions);
  ask_about_formats(record, "Tensor cores for", "mma", questions);

  CapabilityGrid grid;
  for (const auto& question : questions) {
    grid.rows.push_back({question.section, question.label, {}});
  }
  std::vector<std::string> previous;
  for (const auto& compiler : record.environment.compilers) {
    Results results;
    for (const auto& result : record.results) {
      if (result.target == compiler.target) {
        results.push_back(&result);
      }
    }
    const bool is_modelled = compiler.origin == "modelled";
    const bool ran_mma = std::ranges::count(results, "mma", &Result::op) != 0 ||
                         (is_modelled && mode_of(compiler).empty());
    const CapabilityGrid::Column column{
        is_modelled ? compiler.capability : compiler.target.substr(0, compiler.target.find(':')),
        "", mode_of(compiler), basis_of(compiler), compiler.target};
    std::vector<std::string> cells;
    for (const auto& question : questions) {
      cells.push_back(
          question.section.starts_with("Tensor") && !ran_mma ? "" : question.answer(results));
    }
    if (is_modelled && cells == previous && grid.columns.back().mode == column.mode &&
        grid.columns.back().basis == column.basis) {
      grid.columns.back().last = column.first;
      continue;
    }
    grid.columns.push_back(column);
    for (std::size_t row = 0; row < cells.size(); ++row) {
      grid.rows[row].cells.push_back(cells[row]);
    }
    previous = cells;
  }
  return grid;
}

}  // namespace ulpscope::check
