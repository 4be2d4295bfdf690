#pragma once

#include "support/text.h"
#include "tests/usual_report.h"

// What trace must say of the programs in tests/trace/programs, both live and from their recordings.
namespace ulpscope::test {

struct TraceCase {
  std::string name;
  int status;
  std::string cause{};
  std::string kernel{};  // A part of its name.
  std::string words{};   // That the report must have.
  Words options{};

  std::string program() const { return name.substr(0, name.find('+')); }
  friend void PrintTo(const TraceCase& one, std::ostream* stream) { *stream << one.name; }
};

inline const std::vector<TraceCase> cuda_cases{
    {"steady", 0, "", "", "3 launches wrote the same bits in both runs"},
    {"steady+unset", 0, "", "", "whatever new memory held", {"--unset"}},
    {"pointers", 0, "", "", "Some bytes from the host differed"},
    {"streams", 0, "", "", "hides a race between streams"},
    {"threads", 0},
    {"graph", 0},
    {"kinds-of-memory", 0, "", "", "would not see the host use that before"},
    {"early-read", 0, "", "", "would not see the host use that before"},
    {"sent-by-graph", 0},
    {"atomic-sent-by-graph", 1, "kernel", "a graph", "Its PTX has floating-point atomics"},
    {"atomic-sent-by-default", 1, "kernel", "a graph"},
    {"unset-in-graph", 2, "", "", "that a graph allocates could not be filled", {"--unset"}},
    {"scratch-in-graph", 0},
    {"far-before-pinned-in-graph", 1, "kernel", "a graph of shifted_sum"},
    {"pinned-through-pointers-in-graph", 1, "kernel", "a graph of sum_through_pointers"},
    {"conditional", 0},
    {"atomic-in-conditional", 1, "kernel", "a graph of atomic_sum"},
    {"changed-node", 1, "kernel", "a graph of atomic_sum", "Launch 7"},
    {"seed-in-switches", 1, "arguments", "a graph of scale"},
    {"launched-from-gpu", 1, "unclear", "a graph of launch_graph"},
    {"printing-in-graph", 2, "", "", "cannot observe what a graph of print_first prints"},
    {"printing-beside", 0, "", "", "What print_and_clear may have printed was not compared"},
    {"inside-another", 0},
    {"managed-inside-another", 1, "kernel", "shifted_sum"},
    {"pinned-inside-another", 1, "kernel", "shifted_sum"},
    {"pointer-stored-late", 1, "kernel", "sum_if_wanted", "Launch 8"},
    {"pointer-copied-late", 1, "kernel", "sum_if_wanted", "Launch 7"},
    {"loader", 0},
    {"stray-beside-loader", 2, "", "", "pinned memory while another thread runs"},
    {"managed-from-one", 1, "kernel", "shifted_sum"},
    {"far-before-pinned", 1, "kernel", "shifted_sum"},
    {"nan-from-one",
     1,
     "",
     "",
     "Launch 2 (roots_from_one) is the first that was seen to write a NaN",
     {"--nan"}},
    {"products", 0},
    {"abrupt-end", 0},
    {"beside-integers", 0, "", "", "No launch was seen to write a NaN", {"--nan"}},
    {"nan",
     1,
     "",
     "",
     "Launch 3 (root_below) is the first that was seen to write a NaN",
     {"--nan"}},
    {"atomic", 1, "kernel", "atomic_sum", "Its PTX has floating-point atomics"},
    {"race", 1, "kernel", "racing_sum", "Its PTX has no floating-point atomics"},
    {"two-culprits", 1, "kernel", "atomic_sum", "Launch 7 (racing_sum) gave"},
    {"variable", 1, "kernel", "sum_into_variable"},
    {"last-bytes", 1, "kernel", "write_time"},
    {"atomic-through-pointers", 1, "kernel", "sum_through_pointers", "or only padding"},
    {"before-the-array", 1, "kernel", "shifted_sum"},
    {"atomic-in-thread", 1, "kernel", "atomic_sum"},
    {"atomic-in-mapping", 1, "kernel", "atomic_sum"},
    {"atomic-in-graph", 1, "kernel", "a graph", "add_offset and atomic_sum"},
    {"unset", 1, "unset-memory", "axpy", "", {"--unset"}},
    {"seed-in-data", 1, "host-data", "axpy", "262,144 bytes to the GPU after launch 2"},
    {"seed-in-constant", 1, "host-data", "add_offset", "a copy of 4 bytes"},
    {"seed-in-managed", 1, "host-data", "scale", "the host wrote before launch 2"},
    {"seed-in-argument", 1, "arguments", "scale", "launch 3 (scale)"},
    {"tuned", 1, "other-launches", "scale"},
    {"placed-elsewhere", 2, "placement", "axpy"},
    {"seed-in-slice", 1, "placement", "axpy", "a seed that picks an index"},
    {"seed-in-choice", 2, "placement", "add_offset"},
    {"seed-in-address", 1, "arguments", "store_number"},
    {"half-a-pointer", 0, "", "",
     "Launch 4 (clear_half) left other bytes only in what look like stale"},
    {"arrivals", 1, "kernel", "list_arrivals"},
    {"shared-generator", 2, "", "", "the same work went to other threads"},
    {"queue", 2, "", "", "the same work went to other threads"},
    {"order-of-arrival", 1, "order", "axpy"},
    {"loader-in-input", 2, "host-threads", "axpy"},
    {"atomic-beside-loader", 1, "host-threads", "axpy",
     "Launch 4 (atomic_sum) does not repeat when"},
    {"early-start", 0, "", "", "kept add_offset from starting early"},
    {"unset-shared", 1, "unset-memory", "from_shared", "", {"--unset"}},
    {"texture", 2, "", "", "cannot observe the CUDA arrays"},
    {"printing", 2, "", "", "cannot observe what print_first prints"},
    {"heap", 2, "", "", "from malloc or new"},
    {"crash", 2, "", "", "an illegal memory access"},
};

inline const std::vector<TraceCase> framework_cases{
    {"convolutions", 0},
    {"transformer", 0},
    {"library", 0},
    {"captured", 0},
    {"jax", 0},
    {"cupy", 0},
    {"triton", 0},
    {"index-add", 1, "kernel", "indexFuncLargeIndex", "in add"},
    {"seed-on-host", 1, "host-data"},
    {"seed-on-gpu", 1, "structure", "distribution_elementwise"},
};

inline std::string case_name(const testing::TestParamInfo<TraceCase>& one) {
  return join(split(one.param.name, "-+"), "_");
}

/// Runs trace with the report in `out` and the record in `record`.
inline Finished run_trace(Words options, const Words& command) {
  const Scratch scratch;
  options.insert(options.begin(), {"trace", "--json", scratch.path("record.json")});
  options.emplace_back("--");
  options.insert(options.end(), command.begin(), command.end());
  auto finished = run(options);
  finished.record = Json::parse(read_file(scratch.path("record.json")));
  return finished;
}

inline void expect_verdict(const TraceCase& wanted, const Words& command) {
  const auto [status, out, err, record] = run_trace(wanted.options, command);
  SCOPED_TRACE(out + err);
  EXPECT_EQ(status, wanted.status);
  EXPECT_LE(std::ranges::count(out, '\n'), 40);
  EXPECT_THAT(join(split(out), " "), testing::HasSubstr(wanted.words));
  const auto difference = record.value("first_difference", Json::object());
  EXPECT_EQ(difference.value("cause", ""), wanted.cause);
  EXPECT_THAT(difference.value("kernel", ""), testing::HasSubstr(wanted.kernel));
  EXPECT_EQ(record.at("culprits").empty(),
            wanted.cause != "kernel" && wanted.words.find("does not repeat") == std::string::npos);
}

}  // namespace ulpscope::test
