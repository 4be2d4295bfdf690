#include <fmt/core.h>

#include <algorithm>

#include "src/commands/common/circumstances.h"
#include "src/commands/explain/record/sections.h"
#include "src/commands/explain/record/words.h"
#include "src/output/layout.h"

namespace ulpscope::explain {
namespace {

Document document_with(const Record& record, int brevity) {
  Document document{"ulpscope explain", machine_of(record.environment)};
  if (record.expression) {
    add_expression(document, record, brevity);
  } else {
    add_formats(document, record, brevity);
  }
  add_shortfalls(document, "", record.skipped, false);
  if (!record.environment.compilers.empty()) {
    document.sections.push_back({"Machines and command lines", {}, Shown::page_only});
    add_environment(document.sections.back(), "", record.environment);
  }
  return document;
}

}  // namespace

Section for_flipping(const std::string& what, const Format& format, const std::string& bits) {
  Card card{
      fmt::format("The bits of {} in {}", brief(what), format_words(std::string(format.name)))};
  card.rows = {
      {.label = std::string(format.name), .format = &format, .bits = bits, .can_flip = true}};
  return {"", {std::move(card)}, Shown::page_only};
}

Document document_of(const Record& record) {
  for (int brevity = 0; brevity < most_brevity; ++brevity) {
    auto document = document_with(record, brevity);
    if (fits_screen(as_text(document, {}))) {
      return document;
    }
  }
  return document_with(record, most_brevity);
}

}  // namespace ulpscope::explain
