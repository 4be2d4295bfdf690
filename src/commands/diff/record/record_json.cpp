#include "src/output/record_json.h"

#include "src/commands/diff/record/record.h"

namespace ulpscope {

template std::string record_as_json(const diff::Record&);
template diff::Record record_from_json(const std::string&);

}  // namespace ulpscope
