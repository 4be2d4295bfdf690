#include "src/commands/audit/config.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

void read_toml(std::string_view bytes) {
  const auto config = audit::read_config(as_file(usual_config, bytes));
  require(config.targets.size() == config.recipes.size(), "each target has its recipe");
}

const Registration config_fuzzer("config", read_toml);

}  // namespace
}  // namespace ulpscope::fuzz
