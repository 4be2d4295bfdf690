// What every worker on the CPU has in common.
#pragma once

#include <string.h>
#include <sys/prctl.h>
#include <time.h>

#include "host_account.h"
#include "host_flushing.h"
#include "worker_loop.h"

struct HostLaunch {
  const WorkerRequest& request;
  unsigned char* memory;

  const char* entry() const { return reinterpret_cast<const char*>(memory); }
  const WorkerArgument& argument(int position) const {
    const void* table = memory + request.arguments_offset;
    return static_cast<const WorkerArgument*>(table)[position];
  }
  void* array(int position) const { return memory + argument(position).offset; }
  unsigned char* notes() const { return memory + request.notes_offset; }
};

// A launch with the parameters (count, operands, results), whose threads are a loop here.
struct HostCases {
  explicit HostCases(const HostLaunch& launch)
      : count(static_cast<long>(launch.argument(0).number)),
        operands(static_cast<const unsigned char*>(launch.array(1))),
        results(static_cast<unsigned char*>(launch.array(2))),
        notes(launch.notes()),
        operand_bytes(launch.argument(1).element_bytes),
        result_bytes(launch.argument(2).element_bytes) {}

  template <class Kernel>
  void run_one(Kernel kernel, long index) const {
    kernel(1, count, operands + index * operand_bytes, results + index * result_bytes);
  }

  long count;
  const unsigned char* operands;
  unsigned char* results;
  unsigned char* notes;
  long operand_bytes;
  long result_bytes;
};

static inline long nanoseconds_now() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// `run` carries out a launch, and returns how many notes it left.
static inline int host_main(int argc, char** argv, long (*run)(const HostLaunch&)) {
  if (argc != 3) {
    return EXIT_FAILURE;
  }
  prctl(PR_SET_NAME, "ulpscope-worker");  // Otherwise it is named after a descriptor's number.
  set_flushing();
  serve_requests(atoi(argv[1]), atoi(argv[2]),
                 [run](const WorkerRequest& request, unsigned char* memory) {
                   if (request.kind == WorkerRequest::describe) {
                     char* text = reinterpret_cast<char*>(memory);
                     write_account(text, static_cast<size_t>(request.memory_bytes));
                     return WorkerReply{WorkerReply::done, static_cast<long>(strlen(text)), 0};
                   }
                   const long began = nanoseconds_now();
                   const long notes = run(HostLaunch{request, memory});
                   return WorkerReply{WorkerReply::done, notes, nanoseconds_now() - began};
                 });
  return EXIT_SUCCESS;
}
