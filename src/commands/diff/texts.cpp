#include "src/commands/diff/texts.h"

#include <algorithm>

#include "src/arrays/conversion.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

void take_printed_format(ArrayFile& file) {
  for (Array& array : file.arrays) {
    if (array.printing && !array.is_count) {
      array.open = [open = array.open, from = array.format, to = file.printed_format] {
        return converted(open(), *from, *to);
      };
      array.format = file.printed_format;
    }
  }
}

/// The names of variables in --only, --skip and the limits.
std::vector<std::string> names_in_options(const Options& options) {
  auto names = options.only;
  names.insert(names.end(), options.skip.begin(), options.skip.end());
  for (const auto& rule : options.tolerances) {
    names.push_back(rule.pattern);
  }
  std::erase_if(
      names, [](const std::string& name) { return name.empty() || name.find('@') != name.npos; });
  return names;
}

LogNames own_names(const ArrayFile& log) {
  auto names = log.words->names();
  if (!names) {
    throw Error(
        "{}: its numbers have more names than the limit of {}; leave lines out with --ignore",
        log.name, with_commas(most_arrays));
  }
  return names;
}

/// All logs take A's names if their numbers correspond one to one, since line breaks may differ.
/// If they do not, names are given only where options ask for them, and then each log has its own.
void name_numbers(const std::vector<ArrayFile*>& logs, const Options& options,
                  std::vector<NamedLog>& whole_logs) {
  const auto is_log = [](const ArrayFile* file) {
    return file->words && file->words->names && !file->arrays.front().has_shape;
  };
  const auto names = names_in_options(options);
  // "array" stands for all the numbers of a log.
  if (!std::ranges::all_of(logs, is_log) || std::ranges::count(names, "array") > 0) {
    return;
  }
  const auto count = logs.front()->arrays.front().values();
  const auto digest = logs.front()->words->digest;
  const auto corresponds = [&](const ArrayFile* log) {
    return log->arrays.front().values() == count && (names.empty() || log->words->digest == digest);
  };
  const auto is_plain = [&](const ArrayFile* log) {
    return corresponds(log) && log->arrays.front().defect.empty();
  };
  if (count == 0 || (names.empty() && (options.reading[0].keeps_log_whole ||
                                       !std::ranges::all_of(logs, is_plain)))) {
    return;
  }
  const LogNames of_first = names.empty() ? logs.front()->words->names() : own_names(*logs.front());
  if (!of_first) {
    return;
  }
  for (ArrayFile* log : logs) {
    const LogNames sorted = corresponds(log) ? of_first : own_names(*log);
    const auto own_count = log->arrays.front().values();
    log->arrays = sorted(log->arrays.front());
    log->has_names = true;
    if (!options.only.empty()) {
      whole_logs.push_back({log->name, *log->words, sorted, own_count});
      log->words.reset();
    }
  }
  if (!options.only.empty()) {
    logs.front()->notes.emplace_back(
        "with --only, the other lines and numbers of logs are not compared");
  }
}

}  // namespace

void align_texts(Inputs& inputs, const Options& options) {
  std::vector<ArrayFile*> files{&inputs.a, &inputs.b};
  if (inputs.noise) {
    files.push_back(&*inputs.noise);
  }
  if (const Format* printed = inputs.a.printed_format; printed != nullptr &&
                                                       printed == inputs.b.printed_format &&
                                                       options.reading[0].format == nullptr) {
    take_printed_format(inputs.a);
    take_printed_format(inputs.b);
  }
  if (inputs.ref) {
    files.push_back(&*inputs.ref);
  }
  name_numbers(files, options, inputs.whole_logs);
}

}  // namespace ulpscope::diff
