#include "src/commands/audit/routine/setting.h"

#include <cmath>

namespace ulpscope::audit {

Setting::Setting(const FunctionJob& its_job, Record& record, Progress& progress)
    : job(its_job),
      sides(job, record, progress),
      slots(slots_of(sides, job.request.pairs)),
      wishes(job.request, slots) {
  if (!has_kernel() && (wishes.grid || wishes.block || wishes.shared_bytes)) {
    throw Error("--grid, --block and --shared are for a kernel, and this is a function");
  }
  std::set<double> found{1};
  for (const auto& version : sides.versions) {
    const ptx::Program& program = version->as_written.program();
    for (const ptx::Step& step : program.steps) {
      for (const ptx::Register value : step.type.format != nullptr && step.from.width == 0
                                           ? step.in
                                           : std::vector<ptx::Register>{}) {
        const double size = std::abs(
            to_double(decode(*step.type.format, program.registers[value].constant.value_or(0))));
        // Others, such as FLT_MAX, mark a value as missing.
        found.insert(size > 1e-30 && size < 1e30 ? size : 1);
      }
    }
  }
  literals.assign(found.begin(), found.end());
}

}  // namespace ulpscope::audit
