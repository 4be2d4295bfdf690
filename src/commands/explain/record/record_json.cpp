#include "src/output/record_json.h"

#include "src/commands/explain/record/record.h"

namespace ulpscope {

template std::string record_as_json(const explain::Record&);

}  // namespace ulpscope
