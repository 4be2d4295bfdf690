#include "src/output/record_json.h"

#include "src/commands/trace/record/record.h"

namespace ulpscope {

template std::string record_as_json(const trace::Record&);
template trace::Record record_from_json(const std::string&);

}  // namespace ulpscope
