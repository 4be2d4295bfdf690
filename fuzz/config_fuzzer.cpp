#include "fuzz/harness.h"
#include "src/audit/config.h"

namespace ulpscope::fuzz {
namespace {

void read_toml(std::string_view bytes) {
  const auto config = read_config(as_file(usual_config, bytes));
  require(config.targets.size() == config.recipes.size(), "each target has its recipe");
}

const Registration registration("config", read_toml);

}  // namespace
}  // namespace ulpscope::fuzz
