#include "src/program/expression/expression.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

void parse_and_spell(std::string_view bytes) {
  const Expression expression = parse_expression(bytes);
  require(!to_c(expression, f32).empty(), "an expression can be written as C");
  const auto text = spell(expression).back();
  require(spell(parse_expression(text)).back() == text, "its own spelling reads back the same");
}

const Registration expression_fuzzer("expression", parse_and_spell);

}  // namespace
}  // namespace ulpscope::fuzz
