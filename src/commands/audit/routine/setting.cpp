#include "src/commands/audit/routine/setting.h"

namespace ulpscope::audit {

Setting::Setting(const FunctionJob& its_job, Record& record, Progress& progress)
    : job(its_job),
      sides(job, record, progress),
      slots(slots_of(sides, job.request.pairs)),
      wishes(job.request, slots),
      constants(sides) {
  if (!has_kernel() && (wishes.grid || wishes.block || wishes.shared_bytes)) {
    throw Error("--grid, --block and --shared are for a kernel, and this is a function");
  }
}

}  // namespace ulpscope::audit
