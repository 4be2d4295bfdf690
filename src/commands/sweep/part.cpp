#include "src/commands/sweep/part.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope::sweep {

std::vector<std::size_t> Part::blocks_of(std::size_t total) const {
  // Shard files depend on this rule.
  const std::size_t stripes = std::min(total, count * std::max<std::size_t>(4, 128 / count));
  std::vector<std::size_t> blocks;
  for (std::size_t block = 0; block < total; ++block) {
    // Each round is dealt in the order opposite to the last, which evens out a trend in the cost.
    const std::size_t stripe = block * stripes / total;
    if ((stripe / count % 2 == 0 ? stripe % count : count - 1 - stripe % count) == index) {
      blocks.push_back(block);
    }
  }
  return blocks;
}

Part parse_shard(const std::string& text) {
  const auto number = [](std::string_view digits) {
    std::size_t value = 0;
    return std::from_chars(digits.begin(), digits.end(), value).ptr == digits.end() ? value : 0;
  };
  const auto pieces = split(text, "/ ");
  const Part part =
      pieces.size() == 2 ? Part{number(pieces[0]) - 1, number(pieces[1])} : Part{0, 0};
  if (part.index >= part.count || part.count > most_shards) {
    throw Error("--shard takes I/N, with I from 1 to N and N at most {}, not '{}'", most_shards,
                excerpt(text));
  }
  return part;
}

}  // namespace ulpscope::sweep
