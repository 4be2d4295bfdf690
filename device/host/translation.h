#pragma once

#include "device/routine.h"

namespace ulpscope {

/// C++ that does what a routine as written does, in a CPU's own arithmetic and with its library.
/// It defines ulpscope_run, and needs kernels/host_threads.h. Throws `Unfaithful`, naming it, for
/// what only a GPU has.
std::string translated_for_cpu(const Routine& routine, bool has_same_math);

}  // namespace ulpscope
