#include "src/commands/audit/record/request.h"

namespace ulpscope::audit {

std::vector<std::string> preprocessor_options(const FunctionRequest& request) {
  std::vector<std::string> options = request.project_options;
  for (const auto& [option, values] :
       {std::pair("-I", request.includes), {"-D", request.defines}}) {
    for (const auto& value : values) {
      options.push_back(option + value);
    }
  }
  return options;
}

std::pair<std::string, std::string> rival_parts(const std::string& against) {
  // Two colons together are part of a name.
  for (auto colon = against.find(':'); colon != against.npos;
       colon = against.find(':', colon + 2)) {
    if (against[colon + 1] != ':') {
      return {against.substr(0, colon), against.substr(colon + 1)};
    }
  }
  return {"", against};
}

}  // namespace ulpscope::audit
