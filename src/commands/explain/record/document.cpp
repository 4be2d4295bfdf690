#include "src/commands/common/circumstances.h"
#include "src/commands/explain/record/sections.h"

namespace ulpscope::explain {

Document document_of(const Record& record) {
  Document document{"ulpscope explain", machine_of(record.environment)};
  if (record.expression) {
    add_expression(document, record);
  } else {
    add_formats(document, record);
  }
  add_shortfalls(document, "", record.skipped, false);
  if (!record.environment.compilers.empty()) {
    document.sections.push_back({"Machines and command lines", {}, Shown::page_only});
    add_environment(document.sections.back(), "", record.environment);
  }
  return document;
}

}  // namespace ulpscope::explain
