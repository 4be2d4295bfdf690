#pragma once

// What the library that trace injects passes to its kernels, which are in trace_kernels.cu.
namespace ulpscope::trace {

using Word = unsigned long long;

inline constexpr unsigned watch_threads = 256;
inline constexpr unsigned batch_ranges = 24;
inline constexpr unsigned most_digest_blocks = 528;

inline constexpr unsigned digest_words = 3;  // The members of a Digest.

struct Range {
  Word start;
  Word bytes;
};

struct KnownRange {
  Word start;
  Word bytes;
  Word identity;  // The same in every run.
};

/// Where this process keeps things, which changes from run to run.
struct AddressMap {
  Word table;  // Of the KnownRanges that CUDA has given out, in ascending order.
  Word entries;
  Range host[3];  // The program and its heap, the libraries and mappings, and the stack.
};

/// One row of blocks digests each range.
struct DigestBatch {
  Range ranges[batch_ranges];
  AddressMap addresses;
  /// A digest for each range, in the host's memory. Each word is odd, to show its own arrival.
  Word results;
  Word sums;         // A digest and a count for each range, which are 0 between launches.
  Word marks;        // If not 0, a byte for each entry of the table, set if a word points there.
  Word passed_over;  // Eight copies of a byte that counts as 0.
};

struct SharedFilling {
  Word word;
  Word bytes;
};

inline constexpr unsigned most_counting_blocks = 2048;  // For all the ranges of a launch.
inline constexpr unsigned counting_bytes = 16;          // For each thread.

/// Counts NaNs and infinities before a launch, and after it says which ranges have new ones.
struct CountingBatch {
  Range ranges[batch_ranges];
  unsigned char widths[batch_ranges];  // In bytes.
  unsigned char exponent_bits[batch_ranges];
  Word counts;
  Word results;  // 0 before the launch. After it, a word for NaNs and one for infinities.
};

}  // namespace ulpscope::trace
