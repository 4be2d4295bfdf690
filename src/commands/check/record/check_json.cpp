#include "src/commands/common/record_fields.h"

namespace ulpscope {

template std::string record_as_json(const Record&);
template Record record_from_json(const std::string&);

}  // namespace ulpscope
