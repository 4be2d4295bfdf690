#include "src/commands/common/unlike_twins.h"

#include <algorithm>
#include <map>

#include "support/text.h"

namespace ulpscope {

void mark_unlike_twins(const Environment& environment, const std::vector<TwinResult>& results) {
  std::map<std::string, std::vector<TwinResult>> groups;
  for (const TwinResult& result : results) {
    const Compiler* compiler = environment.compiler_for(result.target);
    if (compiler != nullptr && !compiler->driver.empty()) {
      groups[join({compiler->device, compiler->driver, join(compiler->command, " "),
                   result.question},
                  "\n")]
          .push_back(result);
    }
  }
  for (const auto& [key, twins] : groups) {
    const auto votes = [&](const TwinResult& result) {
      return std::ranges::count(twins, result.answer, &TwinResult::answer);
    };
    for (const TwinResult& result : twins) {
      std::vector<std::string> others;
      bool is_outvoted = false;  // Or tied, where there is no telling which side is at fault.
      for (const TwinResult& twin : twins) {
        if (twin.answer != result.answer) {
          others.push_back(twin.target);
          is_outvoted = is_outvoted || votes(twin) >= votes(result);
        }
      }
      if (is_outvoted) {
        *result.differs_from = others;
      }
    }
  }
}

}  // namespace ulpscope
