#include "src/commands/audit/routine/setting.h"

#include "src/commands/audit/routine/set_up.h"

namespace ulpscope::audit {

Setting::Setting(const FunctionJob& its_job, Record& record, Progress& progress)
    : job(its_job),
      sides(job, record, progress),
      slots(slots_of(sides, job.request.pairs)),
      wishes(job.request, sides, slots),
      constants(sides),
      after_setup(slots.size()) {
  if (!has_kernel() && (wishes.grid || wishes.block || wishes.shared_bytes)) {
    throw Error("--grid, --block and --shared are for a kernel, and this is a function");
  }
  if (job.request.setup) {
    progress.begin("running " + *job.request.setup, 1);
    after_setup = values_after_setup(*this);
  }
}

}  // namespace ulpscope::audit
