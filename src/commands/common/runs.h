#pragma once

#include "src/commands/common/record.h"
#include "src/output/document.h"

namespace ulpscope {

/// One of several records that are compared. Its name is empty if it stands alone.
template <class AnyRecord>
struct Run {
  std::string name;
  const AnyRecord* record;
};

Document document_of(const std::vector<Run<Record>>& runs);

inline Document document_of(const Record& record) {
  return document_of(std::vector{Run<Record>{"", &record}});
}

}  // namespace ulpscope
