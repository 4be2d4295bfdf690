#include "src/program/fortran/reader.h"

#include <algorithm>

#include "device/embedded_file.h"
#include "device/ptx/assembler.h"
#include "src/program/fortran/callers.h"
#include "src/program/routine/run/instructions.h"

namespace ulpscope::fortran {

std::shared_ptr<const routine::Reading> read_procedure(const UserFunction& user) {
  Project project(user);
  Procedure procedure(project, user.name);
  Routine code{user, caller_for_cpu(project, procedure)};
  code.keeps_state = std::ranges::any_of(procedure.reach.definitions, [](const auto& one) {
    return !one.is_function() && one.variable().is_writable &&
           !one.unit->exported.contains(one.symbol);
  });
  project.add_own(embedded_file("fortran_descriptor.h").text +
                  embedded_file("fortran_runtime.c").text);
  rtl::ProgramPlan plan{{&project.add_own(caller_for_model(procedure)), model_entry},
                        procedure.entry,
                        {},
                        procedure.supplied,
                        procedure.unsupplied};
  for (const routine::Holder& holder : procedure.interface.holders) {
    if (holder.kind == routine::Holder::Kind::parameter) {
      plan.parameter_bytes.push_back(holder.initial.size());
    }
  }
  auto [whole, files] = rtl::translate(project.units(), plan);
  const ptx::Program program = ptx::tidied(std::move(whole));
  return std::make_shared<routine::Reading>(routine::Reading{
      user.name, false, std::move(procedure.interface), std::move(code), ptx::Machine(program),
      ptx::Machine(program), routine::instructions_of(program, files), true});
}

}  // namespace ulpscope::fortran
