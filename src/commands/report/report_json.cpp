#include <nlohmann/json.hpp>

#include "src/commands/check/record/digests.h"
#include "src/commands/common/between_runs.h"
#include "src/commands/report/report.h"
#include "src/commands/sweep/record/findings.h"
#include "src/output/json_mapping.h"

namespace ulpscope::report {

namespace {

Json side_of(const std::string& run, const Compiler& compiler) {
  Json side{{"run", run}, {"flags", flags_of(compiler)}};
  for_each_key(const_cast<Compiler&>(compiler), KeyWriter{JsonOut(side)});
  return side;
}

void add_comparisons(Json& list, const char* command,
                     const std::vector<RunComparison>& comparisons) {
  for (const auto& [first_run, first, second_run, second, compared, differences] : comparisons) {
    auto differing = Json::array();
    for (const auto& difference : differences) {
      differing.push_back(difference.subject);
    }
    list.push_back({{"command", command},
                    {"first", side_of(first_run, first)},
                    {"second", side_of(second_run, second)},
                    {"compared", compared},
                    {"differing", differing}});
  }
}

}  // namespace

std::string record_as_json(const Report& report) {
  Json merged{{"schema", record_schema},
              {"command", "report"},
              {"runs", Json::array()},
              {"comparisons", Json::array()},
              {"results", Json::array()}};
  for (const auto& [file, record, name] : report.runs) {
    auto own = Json::parse(
        std::visit([](const auto& one) { return ulpscope::record_as_json(one); }, record));
    for (auto& result : own["results"]) {
      result["run"] = name;
      merged["results"].push_back(std::move(result));
    }
    own.erase("results");
    merged["runs"].push_back({{"run", name}, {"file", file}});
    merged["runs"].back().update(own);
  }
  add_comparisons(merged["comparisons"], "check", compare_runs(runs_of<check::Record>(report)));
  add_comparisons(merged["comparisons"], "sweep", compare_runs(runs_of<sweep::Record>(report)));
  merged["not_done"] = shortfalls_of(report);
  return json_text([&](const JsonOut& out) { out.put_json(std::move(merged)); }, false);
}

}  // namespace ulpscope::report
