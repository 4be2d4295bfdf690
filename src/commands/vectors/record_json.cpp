#include "src/output/record_json.h"

#include "src/commands/vectors/write_vectors.h"

namespace ulpscope {

template std::string record_as_json(const vectors::Record&);

}  // namespace ulpscope
