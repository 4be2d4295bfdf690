#include "src/output/record_json.h"

#include "src/commands/bisect/record/record.h"

namespace ulpscope {

template std::string record_as_json(const bisect::Record&);
template bisect::Record record_from_json(const std::string&);

}  // namespace ulpscope
