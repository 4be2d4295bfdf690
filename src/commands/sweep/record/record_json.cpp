#include "src/output/record_json.h"

#include "src/commands/sweep/checkpoint.h"
#include "src/commands/sweep/record/record.h"
#include "support/error.h"
#include "support/hash.h"

namespace ulpscope::sweep {

std::string checksum_of(const Shard& shard) {
  auto text = fmt::format("{}/{}", shard.index, shard.count);
  for (const auto& [place, outcome, blocks] : shard.outcomes) {
    text += fmt::format(" {} {}", place, json_line(outcome));
    for (const auto& words : blocks) {
      text += fmt::format(" {}", hash64(std::as_bytes(std::span(words))));
    }
  }
  return fingerprint(text);
}

std::string header_as_line(const CheckpointHeader& header) { return json_line(header) + "\n"; }

CheckpointHeader header_from_line(const std::string& line) {
  CheckpointHeader header;
  read_json_text(line, "checkpoint", "", [&](const JsonIn& in) { read_json(in, header); });
  return header;
}

}  // namespace ulpscope::sweep

namespace ulpscope {

template std::string record_as_json(const sweep::Record&);
template sweep::Record record_from_json(const std::string&);

}  // namespace ulpscope
