#include "src/output/record_json.h"

#include "src/commands/explain/record/explain_record.h"

namespace ulpscope {

template std::string record_as_json(const explain::ExplainRecord&);

}  // namespace ulpscope
