#include "src/output/record_json.h"

#include "src/commands/devices/record.h"

namespace ulpscope {

template std::string record_as_json(const devices::Record&);
template devices::Record record_from_json(const std::string&);

}  // namespace ulpscope
