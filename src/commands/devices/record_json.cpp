#include "src/output/record_json.h"

#include "src/commands/devices/devices_record.h"

namespace ulpscope {

template std::string record_as_json(const devices::DevicesRecord&);
template devices::DevicesRecord record_from_json(const std::string&);

}  // namespace ulpscope
