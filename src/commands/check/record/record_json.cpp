#include "src/output/record_json.h"

#include "src/commands/check/record/record.h"

namespace ulpscope {

template std::string record_as_json(const check::Record&);
template check::Record record_from_json(const std::string&);

}  // namespace ulpscope
