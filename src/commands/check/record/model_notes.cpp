#include <fmt/core.h>

#include <map>

#include "src/commands/check/record/sections.h"
#include "src/commands/common/result_words.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::check {
namespace {

struct ModelTotals {
  std::string model;
  std::uint64_t cases = 0;
  std::uint64_t differing = 0;
  const Result* example = nullptr;
};

std::map<std::string, ModelTotals> totals_by_device(const Record& record) {
  std::map<std::string, ModelTotals> by_device;
  for (const auto& result : record.results) {
    const auto platform = lower_case(result.target.substr(0, result.target.find(':')));
    if (!result.study && platform.starts_with("cuda")) {
      auto& [model, cases, differing, example] = by_device[platform];
      if (result.model_match) {
        model = result.model_match->platform;
        cases += result.model_match->cases;
        differing += result.model_match->differing;
        example = example == nullptr && result.model_match->witness ? &result : example;
      }
    }
  }
  return by_device;
}

std::string agreement_with_model(const std::string& device, const ModelTotals& totals) {
  const auto& [model, cases, differing, example] = totals;
  if (cases == 0) {
    return fmt::format("{} was not compared with a model: none covers its capability and modes.",
                       device);
  }
  if (example == nullptr) {
    return fmt::format("{} agrees with its model, {}, in all {}.", device, model,
                       counted(cases, "case"));
  }
  return fmt::format("{} differs from its model, {}, in {} of {}. For one, {} gives {}.", device,
                     model, with_commas(differing), counted(cases, "case"), example->target,
                     witness_in_hex(*example, *example->model_match->witness));
}

}  // namespace

std::vector<std::string> model_notes(const Record& record) {
  std::vector<std::string> notes;
  for (const auto& [device, totals] : totals_by_device(record)) {
    notes.push_back(agreement_with_model(device, totals));
  }
  std::uint64_t count = 0;
  std::vector<std::string> ops;
  std::vector<std::string> targets;
  for (const auto& result : record.results) {
    if (result.uncertain) {
      count += *result.uncertain;
      add_once(ops, result.op == "mul_sub_mul" ? "a*b - c*d" : result.op);
      add_once(targets, result.target);
    }
  }
  if (count > 0) {
    notes.push_back(
        fmt::format("Not checked: {} of {} on {}, whose model cannot tell which product is fused.",
                    counted(count, "result"), listed(ops), listed(targets, 3)));
  }
  return notes;
}

}  // namespace ulpscope::check
