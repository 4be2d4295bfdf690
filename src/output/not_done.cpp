#include "src/output/not_done.h"

#include "src/output/json_fields.h"
#include "src/output/junit_suite.h"

namespace ulpscope {

std::string json_with_not_done(std::string json, const std::vector<std::string>& not_done) {
  const auto list = Json(not_done).dump(-1, ' ', false, Json::error_handler_t::replace);
  return json.insert(json.rfind("\n}"), ",\n \"not_done\": " + list);
}

std::optional<std::vector<std::string>> not_done_in(const std::string& json) {
  const auto record = parse_json(json);
  std::optional<std::vector<std::string>> not_done;
  if (record.contains("not_done")) {
    JsonReader::read(record["not_done"], "record.not_done", not_done.emplace());
  }
  return not_done;
}

std::string junit_with_not_done(std::string junit, const std::vector<std::string>& not_done) {
  if (not_done.empty()) {
    return junit;
  }
  JunitSuite suite;
  suite.add("ulpscope", "everything that was asked for was done", "error", not_done);
  const auto added = suite.text("status");
  return junit.substr(0, junit.rfind("</testsuites>")) + added.substr(added.find("<testsuite "));
}

}  // namespace ulpscope
