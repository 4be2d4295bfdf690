#include "src/commands/common/record_fields.h"
#include "src/commands/vectors/write_vectors.h"

namespace ulpscope::vectors {

template <class Visitor>
void fields(Visitor& field, VectorsRecord& record) {
  field("environment", record.environment);
  field("file", record.file);
  field("target", record.target);
  field("origin", record.origin);
  field("op", record.op);
  field("format", record.format);
  field("rounding", record.rounding);
  field("level", record.level);
  field("cases", record.cases);
  field("exhaustive", record.exhaustive);
  field("interrupted", record.interrupted);
}

}  // namespace ulpscope::vectors

namespace ulpscope {

template std::string record_as_json(const vectors::VectorsRecord&);

}  // namespace ulpscope
