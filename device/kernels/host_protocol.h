// How ulpscope talks to the process that runs host code under test.
#pragma once

// The worker's two arguments are the descriptors of a socket and of the shared memory. For each
// request on the socket it fills in the results and answers with one byte.
struct WorkerRequest {
  char symbol[64];  // If empty, the results are the text of host_account.h.
  long count;
  long first_input;  // If not negative, the operands are the 32-bit words from this one up.
  long operand_bytes;
  long result_bytes;
  int rounding;                // Nearest, zero, up, down.
  int with_flags;              // Flags are numbered as in TestFloat's files.
  long patience_microseconds;  // If not zero, endings take the place of the flags.
  int has_threads;             // The code may start some.
};

// How a guarded case ended, unless by a signal. After a few time-outs the rest are not run.
enum : unsigned char {
  case_finished = 0,
  case_exited = 128,
  case_not_run = 254,
  case_timed_out = 255
};
enum : int { most_time_outs = 2 };

// Places in the shared memory. Pages that no request touches cost nothing.
enum : long {
  worker_flags_offset = 0,
  worker_time_offset = 1L << 19,
  worker_results_offset = 1L << 20,
  worker_operands_offset = 3L << 20,
  worker_memory_bytes = 8L << 20,
};
