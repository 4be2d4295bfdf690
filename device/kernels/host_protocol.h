// How ulpscope talks to a worker: a process that runs code under test on the CPU or on a device.
//
// The worker's last two arguments are the descriptors of a socket and of shared memory. It answers
// each request on the socket with one reply. Whatever is long lies in the shared memory, at offsets
// that the request gives. This must compile as C++14, and no flag may change its layout.
#pragma once

// What a launch passes for one parameter of a kernel.
enum class ArgumentKind : long {
  number,         // A 64-bit integer.
  value,          // Any other bytes that are passed by value.
  first_block,    // A 32-bit number to add to the block's own, so that the grid may be divided.
  resident,       // The address of memory that stays on the device.
  input,          // This and those below are addresses of arrays.
  counting,       // An input that holds consecutive 32-bit words.
  output,         // What it holds at the start is undefined.
  zeroed_output,  // It holds zeros at the start.
  input_output,
};

struct WorkerArgument {
  ArgumentKind kind;
  long offset;
  long bytes;
  long element_bytes;
  unsigned long number;  // The integer, the first of the words, or a place in resident memory.
  unsigned long memory;  // Which resident memory.
  long variable;         // The offset of its name, or 0.
  long holder;           // The argument into which its address goes, or -1.
  long offset_in_holder;
};

struct WorkerRequest {
  // A worker on the CPU is its own code and has no other memory, so it knows only the first two.
  enum Kind : long {
    launch,    // The shared memory begins with the entry's name.
    describe,  // Leaves what the worker says of itself at the start of the shared memory.
    load,      // Code from the start of the shared memory.
    allocate,
    upload,
    download,
    release,
  };

  Kind kind;
  unsigned long object;  // The code or the memory, as the asker numbered it.
  long bytes;
  long memory_bytes;  // The size of the shared memory, which may have grown.

  // These describe a launch, as in device/launch.h.
  unsigned grid[3];
  unsigned block[3];
  long shared_bytes;
  long argument_count;
  long arguments_offset;
  long cases;
  long notes_offset;           // Room for a byte a case: its flags, or how it ended.
  int rounding;                // Nearest, zero, up, down.
  int with_flags;              // Flags are numbered as in TestFloat's files.
  long patience_microseconds;  // If not zero, endings take the place of the flags.
  long has_threads;            // The code may start some.
};

struct WorkerReply {
  // Unless the request was done, the shared memory begins with a message.
  enum Status : long {
    done,
    failed,
    stopped,   // By trouble that lies with the machine, and not with the code under test.
    unmapped,  // The worker has no room for the shared memory, and so no message either.
  };

  Status status;
  long bytes;  // Of the message, the description or the notes.
  long nanoseconds;
};

// How a guarded case ended, unless by a signal. After a few time-outs the rest are not run.
enum : unsigned char {
  case_finished = 0,
  case_exited = 128,
  case_not_run = 254,
  case_timed_out = 255
};
enum : int { most_time_outs = 2 };

// A loop on the CPU runs on to a multiple of this many cases, into spare room after each array.
enum : long { whole_vector_cases = 64 };
