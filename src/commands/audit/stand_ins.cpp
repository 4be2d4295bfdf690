#include "src/commands/audit/stand_ins.h"

#include <algorithm>
#include <set>

#include "device/cuda_only.h"
#include "device/kernel_source.h"

namespace ulpscope::audit {

std::optional<AuditNote> note_on_stand_ins(const BuildSet& build_set) {
  if (!is_written_for_cuda(*build_set.function.for_cpu)) {
    return std::nullopt;
  }
  const auto compared = std::span(build_set.builds).first(build_set.compared);
  auto without = std::make_shared<UserFunction>(*build_set.function.for_cpu);
  without->preprocessor.emplace_back("-DULPSCOPE_WITHOUT_STAND_INS");
  std::set<std::vector<std::string>> tried;
  try {
    for (const Build* build : compared) {
      if (build->recipe().is_cpu() && tried.insert(build->recipe().macros()).second) {
        build->recipe().open()->compile({kernel_for_function(without)});
      }
    }
  } catch (const NeedsIntrinsics& needs) {
    if (std::ranges::none_of(compared, [](const Build* build) {
          return build->description().toolchain == Toolchain::nvrtc;
        })) {
      throw;
    }
    return AuditNote{"stand-in",
                     fmt::format("A CPU has no {}. Its builds compute that with the C library, as "
                                 "a port would, and only the CUDA targets run the real thing.",
                                 needs.names()),
                     {}};
  }
  return std::nullopt;
}

}  // namespace ulpscope::audit
