#include "src/commands/bisect/builds/steps.h"

#include <set>

#include "src/output/json_mapping.h"
#include "support/files.h"

namespace ulpscope::bisect {
namespace {

template <class Stored>
Stored read_stored(const std::filesystem::path& file) {
  Stored value;
  read_json_text(read_file(file), "step", "", [&](const JsonIn& in) { read_json(in, value); });
  return value;
}

}  // namespace

std::string as_stored(const StandInOrders& orders) { return json_line(orders); }
std::string as_stored(const Step& step) { return json_line(step); }

StandInOrders read_orders(const std::filesystem::path& file) {
  return read_stored<StandInOrders>(file);
}

std::vector<Step> read_steps(const std::filesystem::path& log) {
  std::set<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::directory_iterator(log)) {
    if (entry.path().extension() == ".json") {
      files.insert(entry.path());
    }
  }
  std::vector<Step> steps;
  for (const auto& file : files) {
    steps.push_back(read_stored<Step>(file));
  }
  return steps;
}

Words command_of(const Compilation& compilation, const char* stage) {
  Words words = changed(compilation.program, {compilation.flags});
  if (!compilation.language.empty()) {
    words.insert(words.end(), {"-x", compilation.language});
  }
  words.insert(words.end(), {stage, compilation.source, "-o"});
  return words;
}

}  // namespace ulpscope::bisect
