#include "src/commands/sweep/checkpoint.h"
#include "support/hash.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

/// Fills in an empty checksum, which no mutation would get right.
std::string with_checksum(std::string text) {
  constexpr std::string_view key = R"("checksum":")";
  const auto blocks = text.find('\n') + 1;
  if (const auto place = text.find(std::string(key) + '"'); place < blocks) {
    text.insert(place + key.size(),
                fingerprint(text.substr(0, blocks) + fingerprint(text.substr(blocks))));
  }
  return text;
}

void resume(std::string_view bytes) {
  sweep::Checkpoint checkpoint(as_file("checkpoint", with_checksum(std::string(bytes))), "run");
  checkpoint.resume();
  std::size_t blocks = 0;
  for (const auto& summaries : checkpoint.progress_of("exp").summaries) {
    blocks += summaries.size();
  }
  require(blocks * sizeof(filter::BlockSummary) <= bytes.size(), "no block is made up");
}

const Registration checkpoint_fuzzer("checkpoint", resume);

}  // namespace
}  // namespace ulpscope::fuzz
