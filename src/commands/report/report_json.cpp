#include "src/commands/check/record/digests.h"
#include "src/commands/common/between_runs.h"
#include "src/commands/common/record_fields.h"
#include "src/commands/report/report.h"
#include "src/commands/sweep/record/sweep_findings.h"

namespace ulpscope {

// Their keys are listed elsewhere.
extern template std::string record_as_json(const audit::AuditRecord&);
extern template audit::AuditRecord record_from_json(const std::string&);
extern template std::string record_as_json(const devices::DevicesRecord&);
extern template devices::DevicesRecord record_from_json(const std::string&);
extern template std::string record_as_json(const diff::DiffRecord&);
extern template diff::DiffRecord record_from_json(const std::string&);
extern template std::string record_as_json(const check::Record&);
extern template check::Record record_from_json(const std::string&);
extern template std::string record_as_json(const sweep::SweepRecord&);
extern template sweep::SweepRecord record_from_json(const std::string&);
extern template std::string record_as_json(const atlas::AtlasRecord&);
extern template atlas::AtlasRecord record_from_json(const std::string&);

}  // namespace ulpscope

namespace ulpscope::report {

namespace {

Json side_of(const std::string& run, const Compiler& compiler) {
  Json side{{"run", run}, {"flags", flags_of(compiler)}};
  side.update(JsonWriter::write(compiler));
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
  for (const auto& [file, record, shortfalls, name] : report.runs) {
    auto own = parse_json(
        std::visit([](const auto& one) { return ulpscope::record_as_json(one); }, record));
    for (auto& result : own["results"]) {
      result["run"] = name;
      merged["results"].push_back(std::move(result));
    }
    own.erase("results");
    own["not_done"] = shortfalls;
    merged["runs"].push_back({{"run", name}, {"file", file}});
    merged["runs"].back().update(own);
  }
  add_comparisons(merged["comparisons"], "check", compare_runs(runs_of<check::Record>(report)));
  add_comparisons(merged["comparisons"], "sweep",
                  compare_runs(runs_of<sweep::SweepRecord>(report)));
  merged["not_done"] = shortfalls_of(report);
  return json_as_text(merged);
}

}  // namespace ulpscope::report
