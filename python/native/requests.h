#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/arrays/array.h"

// What the Python package asks for. A request arrives as JSON, whose keys are the names of these
// members, and is answered with text.
namespace ulpscope::python {

class Calls;

/// Contiguous values, which the caller keeps alive until the job is closed.
struct ArrayInMemory {
  std::string name;
  std::string format;
  Shape shape;
  std::uint64_t address = 0;
  bool column_major = false;
  bool is_complex = false;
  bool holds_strings = false;
};

/// One argument of a comparison. If it has no `arrays`, its name is the path of a file.
struct Compared {
  std::string name;
  std::optional<std::vector<ArrayInMemory>> arrays;
};

/// An option of the command line, such as "--max-ulp", with its value.
struct Setting {
  std::string option;
  std::string value;
};

struct DiffRequest {
  Compared a;
  Compared b;
  std::optional<Compared> ref;
  std::optional<Compared> noise;
  std::vector<Setting> settings;
};

/// Answers with the record.
std::string answer(const DiffRequest& request);

struct DistanceRequest {
  ArrayInMemory a;
  ArrayInMemory b;
  std::vector<Setting> settings;
  std::uint64_t distances = 0;  // The address of a double for each value.
};

std::string answer(const DistanceRequest& request);

struct SweepRequest {
  std::string function;  // The callable's name.
  std::string against;
  std::string format;
  std::optional<std::string> range;
  std::optional<double> max_ulp;
  std::optional<double> seconds;
  std::optional<std::uint64_t> cases;
  std::uint64_t seed = 1;
  std::uint32_t threads = 0;
};

/// What the callable of a sweep is given.
struct Placement {
  std::string target;
  std::string library;     // With its version.
  std::string gpu;         // Empty for the CPU.
  std::string capability;  // Of an NVIDIA GPU.
};

/// Checks the request, and answers with the number of operands, their format and bytes, and the
/// format of the result.
std::string signature_for(const SweepRequest& request);

/// Answers with the record.
std::string answer(const SweepRequest& request, const Placement& placement, Calls& calls);

struct Remark {
  std::string tone;  // "plain", "good", "notable" or "bad".
  std::string text;
  std::vector<std::string> evidence;
};

/// The report on work that the package does itself.
struct Outline {
  std::string title;
  std::vector<Remark> verdict;
  std::vector<std::string> scope;
  std::vector<Remark> findings;
  std::string table;
  std::string alignments;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::string> next_steps;
};

struct ReportRequest {
  std::string form;  // "text", "markdown" or "html".
  bool detail = false;
  std::optional<std::string> record;  // Of diff or sweep, as JSON.
  std::optional<Outline> outline;
};

std::string answer(const ReportRequest& request);

/// Of these, one is present, or none to ask for the version. A sweep runs only if it has a
/// `placement`.
struct Request {
  std::optional<DiffRequest> diff;
  std::optional<DistanceRequest> distance;
  std::optional<SweepRequest> sweep;
  std::optional<Placement> placement;
  std::optional<ReportRequest> report;
};

}  // namespace ulpscope::python
