#include <fmt/core.h>

#include "src/commands/common/result_words.h"
#include "src/commands/vectors/write_vectors.h"
#include "src/output/phrases.h"

namespace ulpscope::vectors {

Document document_of(const Record& record) {
  Document document{"ulpscope vectors"};
  document.verdict.push_back(
      {record.interrupted ? Tone::bad : Tone::plain,
       fmt::format("{}: {}{} of {} with results from {}{}", record.file,
                   record.exhaustive ? "all " : "", counted(record.cases, "case"),
                   describe_subject(record.op, record.format, record.rounding), record.target,
                   record.interrupted ? "; interrupted" : "")});
  return document;
}

}  // namespace ulpscope::vectors
