#pragma once

#include <string>

#include "src/commands/sweep/part.h"

// The site's MPI, loaded at run time: Open MPI, or one with MPICH's ABI, such as Intel's and
// Cray's. $ULPSCOPE_MPI names the library to use. Only the main thread may call these.
namespace ulpscope::sweep::mpi {

/// Whether mpirun or srun started this process as one of several.
bool is_launched();

/// Throws if srun started this process as one of several that have no MPI to reach each other by.
/// Each would do all of the work, and write the same files.
void refuse_unconnected_tasks();

/// Starts MPI, and returns this rank.
Part start();

void send_to_first(const std::string& message);

/// For the first rank: waits for that rank's message. Throws on Ctrl-C.
std::string receive_from(std::size_t rank);

/// Returns once every rank has called it. If a rank ends without, the launcher ends them all.
void finish();

}  // namespace ulpscope::sweep::mpi
