#include <fmt/core.h>

#include "src/commands/common/result_words.h"
#include "src/commands/vectors/write_vectors.h"
#include "src/output/label.h"
#include "src/output/phrases.h"

namespace ulpscope::vectors {

Document document_of(const Record& record) {
  Document document{"ulpscope vectors"};
  const auto source = record.target == "reference"
                          ? "their correct results"
                          : "the results of " + labelled(record.target, record.origin);
  const auto cases = fmt::format(
      "{}{} of {}, with {}", record.exhaustive ? "all " : "", counted(record.cases, "test case"),
      describe_subject(record.op, record.format, record.rounding), source);
  document.verdict.push_back(
      record.interrupted
          ? Statement{Tone::bad, fmt::format("The run was interrupted after {}, so {} is not the "
                                             "whole set.",
                                             counted(record.cases, "test case"), record.file)}
          : Statement{Tone::plain, fmt::format("The file {} now holds {}.", record.file, cases)});
  return document;
}

}  // namespace ulpscope::vectors
