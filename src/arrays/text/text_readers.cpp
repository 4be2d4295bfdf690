#include "src/arrays/text/text_readers.h"

#include "src/arrays/readers.h"
#include "support/error.h"

namespace ulpscope {

void read_text(const SharedStorage& file, const std::string& extension, const ReadOptions& options,
               ArrayFile& into) {
  const TextSource source(file, options.ignore);
  const bool must_be_table =
      options.container == Container::table || extension == ".csv" || extension == ".tsv";
  const bool is_json = extension == ".json" || extension == ".jsonl" || extension == ".ndjson";
  if (options.container != Container::log) {
    if (!must_be_table && (is_json || options.decimal_mark != ',') &&
        read_nested(file, source, options, is_json, into)) {
      return;
    }
    if (const auto plan = plan_table(source, options.decimal_mark, must_be_table)) {
      const auto fault = read_table(source, *plan, options, must_be_table, into);
      if (fault.empty()) {
        return;
      }
      if (must_be_table) {
        throw Error("{}", fault);
      }
    } else if (must_be_table) {
      throw Error("has no row of numbers{}",
                  options.decimal_mark != 0 ? " with that decimal mark" : "");
    }
  }
  read_log(source, options, into);
}

}  // namespace ulpscope
