#include "src/commands/check/record/record_fields.h"

namespace ulpscope {

template std::string record_as_json(const check::Record&);
template check::Record record_from_json(const std::string&);

}  // namespace ulpscope
