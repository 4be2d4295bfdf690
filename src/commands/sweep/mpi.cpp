#include "src/commands/sweep/mpi.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <thread>

#include "support/context.h"
#include "support/error.h"
#include "support/process.h"
#include "support/shared_library.h"

namespace ulpscope::sweep::mpi {
namespace {

/// The first of these variables that is set, as a number.
std::size_t number_in(std::initializer_list<const char*> variables, std::size_t otherwise) {
  for (const char* variable : variables) {
    if (const auto text = environment_variable(variable); !text.empty()) {
      return std::strtoul(text.c_str(), nullptr, 10);
    }
  }
  return otherwise;
}

std::size_t ranks_launched() {
  const bool by_srun = !environment_variable("PMIX_RANK").empty();
  return number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"},
                   by_srun ? number_in({"SLURM_STEP_NUM_TASKS"}, 1) : 1);
}

std::vector<std::string> libraries() {
  if (const auto chosen = environment_variable("ULPSCOPE_MPI"); !chosen.empty()) {
    return {chosen};
  }
  std::vector<std::string> names{"libmpi.so.40", "libmpi.so.12", "libmpich.so.12"};
  if (!environment_variable("PMI_SIZE").empty()) {
    std::ranges::rotate(names, names.begin() + 1);
  }
  return names;
}

/// Open MPI's handles are addresses and MPICH's are numbers. Either travels in one register.
using Handle = std::uintptr_t;
using Status = std::array<std::uint64_t, 8>;

struct Api {
  SharedLibrary library{libraries(),
                        "this is one of several MPI ranks, but no MPI library was found; load your "
                        "site's MPI module, or set ULPSCOPE_MPI to the path of libmpi.so"};
  int (*init)(int*, char***, int, int*) = library["MPI_Init_thread"];
  int (*finalize)() = library["MPI_Finalize"];
  int (*rank)(Handle, int*) = library["MPI_Comm_rank"];
  int (*size)(Handle, int*) = library["MPI_Comm_size"];
  int (*send)(const void*, int, Handle, int, int, Handle) = library["MPI_Send"];
  int (*receive)(void*, int, Handle, int, int, Handle, Status*) = library["MPI_Recv"];
  int (*probe)(int, int, Handle, int*, Status*) = library["MPI_Iprobe"];
  int (*count)(const Status*, Handle, int*) = library["MPI_Get_count"];
  Handle world = handle("ompi_mpi_comm_world", /*MPI_COMM_WORLD*/ 0x44000000);
  Handle byte = handle("ompi_mpi_byte", /*MPI_BYTE*/ 0x4c00010d);

  Handle handle(const char* in_open_mpi, Handle in_mpich) const {
    try {
      return reinterpret_cast<Handle>(library[in_open_mpi].address);
    } catch (const Error&) {
      return in_mpich;
    }
  }
};

// MPI ends the job on any error, so no call's status is looked at.
const Api& api() {
  static const Api loaded;
  return loaded;
}

constexpr int tag = 0;

}  // namespace

bool is_launched() { return ranks_launched() > 1; }

void refuse_unconnected_tasks() {
  const auto tasks = number_in({"SLURM_STEP_NUM_TASKS"}, 1);
  const auto is_set = [](const char* variable) { return !environment_variable(variable).empty(); };
  // With --pty, only the first task has the terminal at which this command was typed.
  if (tasks > 1 &&
      std::ranges::none_of(
          std::array{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "PMIX_RANK", "SLURM_PTY_PORT"}, is_set)) {
    throw Error(
        "srun started {0} tasks without MPI, so each would sweep every input. Start them with "
        "'srun --mpi=pmix' or 'srun --mpi=pmi2', or give each its own --shard I/{0} and --json "
        "FILE. If each task is meant to do a whole sweep, unset SLURM_STEP_NUM_TASKS",
        tasks);
  }
}

Part start() {
  constexpr int thread_funneled = /*MPI_THREAD_FUNNELED*/ 1;
  int provided = 0;
  int rank = 0;
  int size = 0;
  api().init(nullptr, nullptr, thread_funneled, &provided);
  api().rank(api().world, &rank);
  api().size(api().world, &size);
  if (static_cast<std::size_t>(size) != ranks_launched()) {
    throw Error(
        "{} ranks were launched, but the MPI library sees {}; set ULPSCOPE_MPI to the library that "
        "belongs to this launcher",
        ranks_launched(), size);
  }
  // srun does not say how many ranks share a machine. Each then takes one device.
  return {static_cast<std::size_t>(rank), static_cast<std::size_t>(size),
          number_in({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"}, 0),
          number_in({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"}, most_shards)};
}

void send_to_first(const std::string& message) {
  api().send(message.data(), static_cast<int>(message.size()), api().byte, 0, tag, api().world);
}

std::string receive_from(std::size_t rank) {
  const int source = static_cast<int>(rank);
  Status status{};
  // A blocking receive would spin on a core, and ignore Ctrl-C.
  for (int has_come = 0;
       api().probe(source, tag, api().world, &has_come, &status), has_come == 0;) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  int bytes = 0;
  api().count(&status, api().byte, &bytes);
  std::string message(static_cast<std::size_t>(bytes), '\0');
  api().receive(message.data(), bytes, api().byte, source, tag, api().world, &status);
  return message;
}

void finish() { api().finalize(); }

}  // namespace ulpscope::sweep::mpi
