#pragma once

#include "src/output/document.h"
#include "src/output/key_rules.h"
#include "src/targets/environment_record.h"

// Everything that a run of trace reports. The members are named as their JSON keys, which
// docs/trace.md describes.
namespace ulpscope::trace {

using Words = std::vector<std::string>;

struct Request {
  Words command{};
  std::uint64_t repeat = 0;  // 0 for the default.
  std::optional<std::string> baseline{};
  bool unset = false;
  bool nan = false;
  Words types{};
  std::string relaunch = "auto";  // Or "always" or "never".
  std::uint64_t save_launch = 0;
};

/// A launch, a copy or a memset.
struct Call {
  std::uint64_t launch = 0;  // From 1. A call that is no launch comes after that one.
  std::string kernel{};
  std::string call{};  // "kernel", "graph", "copy-in", "copy-out", "copy" or "memset".
  Words kernels{};     // Of a graph.
  std::string grid{};
  std::string block{};
  std::uint64_t bytes = 0;        // Copied, or the dynamic shared memory.
  std::uint64_t occurrence = 0;   // Among its process's calls of that kernel,
  std::uint64_t occurrences = 0;  // which are this many.
  std::uint64_t process = 0;      // From 1, in the order in which they began to use CUDA.
  std::string range{};
  Words stack{};
  bool stack_is_of_first = false;  // Of that kernel's first launch, and not of this one.

  bool is_launch() const { return call == "kernel" || call == "graph"; }
};

struct Difference {
  Call at;
  std::string cause;
  std::string against;                 // Such as "run 2" or "the baseline".
  std::optional<Call> source{};        // Where data from the host already differed.
  std::optional<Call> other{};         // What the other run did in its place.
  std::uint64_t equal_relaunches = 0;  // Of this launch, if all of them agreed.
  bool code_differs = false;           // Its machine code, from that in the other run.
  std::optional<bool> copies_to_host_differ{};

  /// Whether the runs may part only because the program arranges its work by chance.
  bool may_be_harmless() const {
    return cause == "placement" || cause == "order" || cause == "host-threads";
  }

  static constexpr std::array key_rules{flattened("at")};
};

/// How far the numbers behind one parameter differ between launches from the same memory.
struct Spread {
  std::uint64_t parameter = 0;
  std::string format;
  double max_distance =
      0;  // In ULPs, or for integers in units. Infinite for a NaN against a number.
  double max_relative_difference = 0;
};

/// A kernel or a graph that gave several results from the same memory.
struct Culprit {
  Call at;
  std::uint64_t launches = 0;
  std::uint64_t results = 0;
  std::uint64_t differing_bytes = 0;
  std::vector<Spread> spreads{};
  bool spreads_are_sampled = false;
  std::string atomics = "unknown";  // Or "floating-point", "compare-and-swap" or "none".

  static constexpr std::array key_rules{flattened("at")};
};

struct NonFinite {
  Call at;
  std::uint64_t parameter = 0;

  static constexpr std::array key_rules{flattened("at")};
};

struct KernelCount {
  std::string kernel;
  std::uint64_t launches = 0;
};

/// The first run, for --baseline. `stored_steps.h` writes and reads it.
struct StoredSteps {
  bool is_whole = false;
  Words names{};
  Words steps{};
};

struct Record {
  static constexpr std::string_view command = "trace";
  Environment environment;
  Request request;
  bool interrupted = false;
  std::string verdict = "undecided";  // Or "repeats", "differs" or "recorded".
  std::uint64_t runs = 0;             // That were compared.
  std::uint64_t launches = 0;
  std::uint64_t copies = 0;
  std::uint64_t processes = 0;
  std::uint64_t streams = 0;  // The most in one process.
  std::optional<Difference> first_difference{};
  std::uint64_t relaunched_kernels = 0;
  std::vector<Culprit> culprits{};
  std::uint64_t typed_launches = 0;
  std::optional<NonFinite> first_nan{};
  std::optional<NonFinite> first_infinity{};
  std::optional<Call> saved{};
  std::optional<std::string> saved_in{};
  std::vector<KernelCount> kernels{};
  Words notes{};
  Words not_done{};
  std::optional<StoredSteps> recording{};
};

inline bool has_finding(const Record& record) {
  return record.verdict == "differs" ||
         (record.request.nan && (record.first_nan || record.first_infinity));
}

std::string record_as_junit(const Record& record);
std::string record_as_csv(const Record& record);

Document document_of(const Record& record);

}  // namespace ulpscope::trace
