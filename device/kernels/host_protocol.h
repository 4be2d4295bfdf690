// How ulpscope talks to the process that runs host code under test.
#pragma once

// The worker's two arguments are the descriptors of a socket and of the shared memory. For each
// request on the socket it fills in the results and answers with one byte.
struct WorkerRequest {
  char symbol[64];
  long count;
  long first_input;  // If not negative, the operands are the 32-bit words from this one up.
  long operand_bytes;
  long result_bytes;
  int rounding;    // Nearest, zero, up, down.
  int with_flags;  // Flags are numbered as in TestFloat's files.
};

// Places in the shared memory. Pages that no request touches cost nothing.
enum : long {
  worker_flags_offset = 0,
  worker_results_offset = 1L << 20,
  worker_operands_offset = 3L << 20,
  worker_memory_bytes = 8L << 20,
};
