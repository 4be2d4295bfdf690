#include "src/output/record_json.h"

#include "src/commands/diff/record/diff_record.h"

namespace ulpscope {

template std::string record_as_json(const diff::DiffRecord&);
template diff::DiffRecord record_from_json(const std::string&);

}  // namespace ulpscope
