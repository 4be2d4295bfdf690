#include "src/record/json_fields.h"
#include "src/record/record.h"
#include "src/vectors/write_vectors.h"

namespace ulpscope {

std::string summary_as_json(const VectorsOptions& options, const VectorsSummary& summary) {
  const Json json{{"schema", record_schema},
                  {"command", "vectors"},
                  {"file", options.output},
                  {"target", options.target},
                  {"origin", summary.origin},
                  {"op", summary.op},
                  {"format", summary.format},
                  {"rounding", summary.rounding},
                  {"level", options.level},
                  {"seed", options.seed},
                  {"cases", summary.cases},
                  {"exhaustive", summary.exhaustive},
                  {"interrupted", summary.interrupted}};
  return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace ulpscope
