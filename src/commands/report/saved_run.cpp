#include "src/commands/report/saved_run.h"

#include <algorithm>

#include "src/commands/report/implied_shortfalls.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope::report {
namespace {

/// The printers rely on what check always writes together.
bool is_whole(const Result& result, const Environment& environment) {
  if (!result.study) {
    return true;
  }
  const auto& [variant, error, tensor, product, reduction] = *result.study;
  if (tensor) {
    return !product && !reduction && (!tensor->model_mismatches || tensor->model) &&
           (result.origin != "modelled" || tensor->evidence) &&
           (!result.file || result.file->file_mismatches);
  }
  return product.has_value() != reduction.has_value() &&
         environment.compiler_for(result.target) != nullptr &&
         (!reduction ||
          std::ranges::all_of(reduction->same_bits_as, [&](const std::string& target) {
            return environment.compiler_for(target) != nullptr;
          }));
}

AnyRecord record_from(const std::string& text, const std::string& command) {
  if (command == check::Record::command) {
    auto record = record_from_json<check::Record>(text);
    for (std::size_t index = 0; index < record.results.size(); ++index) {
      if (!is_whole(record.results[index], record.environment)) {
        throw Error("record.results[{}] lacks part of its study", index);
      }
    }
    return record;
  }
  if (command == sweep::Record::command) {
    return record_from_json<sweep::Record>(text);
  }
  if (command == diff::Record::command) {
    return record_from_json<diff::Record>(text);
  }
  if (command == audit::Record::command) {
    return record_from_json<audit::Record>(text);
  }
  if (command.starts_with(devices::Record::command)) {
    return record_from_json<devices::Record>(text);
  }
  if (command == atlas::Record::command) {
    return record_from_json<atlas::Record>(text);
  }
  if (command == bisect::Record::command) {
    return record_from_json<bisect::Record>(text);
  }
  if (command == trace::Record::command) {
    auto record = record_from_json<trace::Record>(text);
    record.recording.reset();  // Only --baseline needs it, and it can be large.
    return record;
  }
  if (command.empty()) {
    throw Error("not a record of ulpscope; write one with --json");
  }
  const char* advice =
      "it reads those of check, sweep, diff, audit, bisect, trace, devices and atlas";
  if (command == "report") {
    advice = "give it the records that were merged";
  } else if (command == "explain") {
    advice = "explain itself takes --html and --markdown";
  }
  throw Error("report does not read the record of {}; {}", excerpt(command), advice);
}

}  // namespace

SavedRun read_run(const std::string& file) {
  const auto text = read_file(file);
  try {
    const auto [command, has_not_done] = heading_of(text);
    SavedRun run{file, record_from(text, command)};
    if (!has_not_done) {
      auto implied = implied_shortfalls(run.record);
      std::visit([&](auto& record) { record.not_done = std::move(implied); }, run.record);
    }
    return run;
  } catch (const Error& error) {
    throw Error("{}: {}", file, error.what());
  }
}

const std::vector<std::string>& not_done_in(const AnyRecord& record) {
  return std::visit([](const auto& one) -> const std::vector<std::string>& { return one.not_done; },
                    record);
}

bool has_finding(const AnyRecord& record) {
  return std::visit([](const auto& one) { return has_finding(one); }, record);
}

}  // namespace ulpscope::report
