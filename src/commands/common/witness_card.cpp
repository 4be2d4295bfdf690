#include "src/commands/common/witness_card.h"

#include <fmt/core.h>

#include "src/commands/common/result_words.h"
#include "src/output/label.h"

namespace ulpscope {

Card witness_card(const std::string& title, const Result& result, const Witness& witness,
                  const std::string& command, const std::string& expected_label) {
  Card card{title,
            {fmt::format("In {}, {}.", result.format, witness_in_decimal(result, witness))},
            {},
            command};
  constexpr std::size_t most_operands = 4;
  for (std::size_t position = 0;
       witness.inputs.size() <= most_operands && position < witness.inputs.size(); ++position) {
    card.rows.push_back({std::string(1, static_cast<char>('a' + position)),
                         find_format(result.format), witness.inputs[position]});
  }
  const Format* format = find_format(result.result_format);
  if (witness.expected != witness.got) {
    card.rows.push_back({expected_label, format, witness.expected, witness.got});
  }
  card.rows.push_back(
      {target_label(result.target, result.origin), format, witness.got, witness.expected});
  return card;
}

}  // namespace ulpscope
