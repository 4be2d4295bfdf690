#include "src/commands/diff/diff.h"

#include <algorithm>
#include <map>
#include <set>

#include "src/commands/diff/against_reference.h"
#include "src/commands/diff/annotations.h"
#include "src/commands/diff/common_format.h"
#include "src/commands/diff/compare_arrays.h"
#include "src/commands/diff/exact_pairing.h"
#include "src/commands/diff/folders.h"
#include "src/commands/diff/growth.h"
#include "src/commands/diff/inputs.h"
#include "src/commands/diff/log_words.h"
#include "src/commands/diff/record/words.h"
#include "src/commands/diff/selection.h"
#include "src/commands/diff/series.h"
#include "src/targets/environment.h"
#include "support/context.h"
#include "support/error.h"

namespace ulpscope::diff {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_maps = 200;

bool is_folder(const std::string& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

/// As in diff(1), a folder that is compared with a file stands for its own file of that name.
DiffFiles with_files_for_folders(DiffFiles files) {
  const auto name = fs::path(is_folder(files.a) ? files.b : files.a).filename();
  for (std::string* path : {&files.a, &files.b, files.ref ? &*files.ref : nullptr,
                            files.noise ? &*files.noise : nullptr}) {
    if (path != nullptr && is_folder(*path)) {
      *path = *path / name;
    }
  }
  return files;
}

/// One for each problem that kept the job from being done. A reason that follows several places,
/// as in "a.log:2:5: reason", is given once.
std::vector<std::string> shortfalls_among(const std::vector<DiffProblem>& problems) {
  std::vector<std::string> shortfalls;
  std::map<std::string, std::string> first_places;
  for (const auto& problem : problems) {
    if (!problem.is_shortfall()) {
      continue;
    }
    auto& text = shortfalls.emplace_back(printable(problem.message));
    if (const auto colon = text.find(": "); colon != std::string::npos) {
      const auto place = text.substr(0, colon);
      if (const auto [first, is_new] = first_places.emplace(text.substr(colon), place); !is_new) {
        text = fmt::format("{}: the same as for {}", place, first->second);
      }
    }
  }
  return shortfalls;
}

/// Compares files or folders, and adds the results and problems to a record.
class Run {
 public:
  Run(const Options& options, Progress& progress, Record& record)
      : options_(options), progress_(progress), record_(record) {}

  void compare_files(const DiffFiles& files) {
    try {
      Inputs inputs = read_inputs(files, options_, progress_);
      selection_.learn_names(inputs.a, inputs.b);
      const auto is_wanted = std::bind_front(&Selection::wants_annotation, &selection_);
      const auto remarks = pair_remarks(inputs.a, inputs.b, options_.reading[0].format, is_wanted,
                                        selection_.names_an_annotation());
      selection_.apply_to(inputs.a);
      selection_.apply_to(inputs.b);
      const auto pairing = options_.held.a && options_.held.b ? pair_exactly(inputs.a, inputs.b)
                                                              : pair_arrays(inputs.a, inputs.b);
      report_reading(inputs);
      compare_variables(inputs, pairing);
      compare_annotations(inputs, remarks);
      compare_annotations(inputs, pair_attributes(inputs.a, inputs.b, pairing, is_wanted));
      if (const auto& logs = inputs.whole_logs; !logs.empty() && summary_.passed) {
        if (auto problem = difference_left_out(logs[0], logs[1], selection_)) {
          add(std::move(*problem));
        }
      }
    } catch (const Error& error) {
      add({"unreadable", "", error.what()});
    }
  }

  void compare_folders(const DiffFiles& folders) {
    const auto listing = [&](const std::string& folder) {
      return files_below(folder, options_.file_patterns);
    };
    const auto names = listing(folders.a);
    const auto partners_in = [&](const std::optional<std::string>& folder) {
      std::map<std::string, std::string> paths;
      if (folder && !is_folder(*folder)) {
        throw Error("{}: is no folder, and the two that are compared are", *folder);
      }
      for (const auto& [own, other] :
           folder ? pair_files(names, listing(*folder)) : std::vector<FilePair>{}) {
        paths[own] = fs::path(*folder) / (other.empty() ? own : other);
      }
      return [paths](const std::string& name) {
        return paths.empty() ? std::nullopt : std::optional(paths.at(name));
      };
    };
    const auto ref_for = partners_in(folders.ref);
    const auto noise_for = partners_in(folders.noise);
    const auto pairs = pair_files(names, listing(folders.b));
    Progress over_files;
    if (progress_.listener) {
      over_files.listener = std::ref(progress_.listener);
    }
    over_files.begin("comparing files", pairs.size());
    record_.folders.emplace();
    for (const auto& [a, b] : pairs) {
      throw_if_interrupted();
      summary_ = {a.empty() ? b : a};
      if (a.empty() || b.empty()) {
        add({"missing", "",
             fmt::format("{} is in {} and missing from {}", summary_.file,
                         a.empty() ? folders.b : folders.a, a.empty() ? folders.a : folders.b)});
      } else {
        compare_files({fs::path(folders.a) / a, fs::path(folders.b) / b, ref_for(a), noise_for(a)});
      }
      record_.folders->files.push_back(summary_);
      over_files.advance();
    }
    summary_ = {};
    for (const auto& glob : options_.file_patterns) {
      if (std::ranges::none_of(pairs, [&](const FilePair& pair) {
            return is_chosen_by(glob, pair.a) || is_chosen_by(glob, pair.b);
          })) {
        add({"nothing-compared", glob, fmt::format("--files '{}' matches no file", glob)});
      }
    }
  }

  void refuse_faulty_patterns() {
    for (auto& problem : selection_.faulty_patterns()) {
      add(std::move(problem));
    }
  }

  void add(DiffProblem problem) {
    problem.file = current_file();
    summary_.passed = false;
    record_.problems.push_back(std::move(problem));
  }

 private:
  std::optional<std::string> current_file() const {
    return summary_.file.empty() ? std::nullopt : std::optional(summary_.file);
  }

  void note(const std::string& text) {
    if (noted_.insert(text).second) {
      record_.notes.push_back(text);
    }
  }

  void report_reading(const Inputs& inputs) {
    std::set<std::string> defects;
    for (const ArrayFile* file : {&inputs.a, &inputs.b}) {
      for (const auto& text : file->notes) {
        note(record_.folders ? text : file->name + ": " + text);
      }
      for (const auto& array : file->arrays) {
        if (!array.defect.empty() && defects.insert(array.defect).second) {
          add({"unreadable", array.name, array.defect});
        }
      }
      if (!file->omission.empty() && defects.insert(file->name + file->omission).second) {
        add({"unreadable", "", with_name(file->name, file->omission)});
      }
    }
  }

  void compare_variables(const Inputs& inputs, const Pairing& pairing) {
    if (const auto difference = inputs.a.words && inputs.b.words
                                    ? first_word_difference(inputs.a, inputs.b)
                                    : std::nullopt) {
      add(difference->problem("", "the text first differs", "--ignore leaves lines out"));
    }
    std::ranges::for_each(pairing.notes, [&](const auto& text) { note(text); });
    std::ranges::for_each(pairing.missing, [&](const auto& problem) { add(problem); });
    const auto ref = inputs.ref ? std::optional<Counterparts>(*inputs.ref) : std::nullopt;
    const auto noise = inputs.noise ? std::optional<Counterparts>(*inputs.noise) : std::nullopt;
    const auto problems_before = record_.problems.size();
    for (auto pair : pairing.pairs) {
      if (inputs.a.container == Container::fortran && inputs.b.container == Container::fortran &&
          retype_as_integers(pair.a, pair.b)) {
        note("records whose bits look like small integers are compared as integers");
      }
      const auto tolerance = selection_.tolerance_for(pair.name);
      if (pair.a.format != nullptr && pair.b.format != nullptr) {
        compare({pair, inputs.a.name, inputs.b.name, tolerance, maps_ < most_maps,
                 counterpart(pair, ref), counterpart(pair, noise)});
      }
    }
    for (auto& problem : std::span(record_.problems).subspan(problems_before)) {
      for (const ArrayFile* file : {&inputs.a, &inputs.b}) {
        if (problem.kind == "shape" && !file->empty_rows.empty()) {
          problem.message += "; at " + with_name(file->name, file->empty_rows);
        }
      }
    }
  }

  void compare_annotations(const Inputs& inputs, const Annotations& annotations) {
    std::ranges::for_each(annotations.notes, [&](const auto& text) { note(text); });
    std::ranges::for_each(annotations.problems, [&](const auto& problem) { add(problem); });
    for (const auto& pair : annotations.pairs) {
      const auto tolerance = selection_.tolerance_for_annotation(pair.name);
      auto remedy = how_to_set_aside(pair.name, inputs.a.is_text());
      if (pair.name.ends_with("@scale_factor") || pair.name.ends_with("@add_offset")) {
        remedy += "; it changes every value, so a tolerance for it must name it";
      }
      if (pair.name.ends_with("@_FillValue")) {
        remedy +=
            ", but gaps that hold it still differ, until both files are saved with one fill value";
      }
      compare({pair, inputs.a.name, inputs.b.name, tolerance}, remedy);
    }
  }

  /// If the comparison fails, the `remedy` is added to its message or its notes.
  void compare(const Comparison& comparison, const std::string& remedy = "") {
    try {
      auto outcome = compare_arrays(comparison, options_, progress_);
      if (auto* problem = std::get_if<DiffProblem>(&outcome)) {
        problem->message += remedy.empty() ? "" : "; " + remedy;
        add(*problem);
        return;
      }
      auto& result = std::get<DiffResult>(outcome);
      if (!result.passed && !remedy.empty()) {
        result.notes.push_back(remedy);
      }
      keep(std::move(result));
    } catch (const Error& error) {
      add({"unreadable", comparison.pair.name, error.what()});
    }
  }

  std::optional<Array> counterpart(const ArrayPair& pair,
                                   const std::optional<Counterparts>& others) {
    if (!others || pair.a.holds_strings) {
      return std::nullopt;
    }
    auto array = others->of(pair);
    if (!array || !array->defect.empty()) {
      add({"unreadable", pair.name,
           array ? array->defect
                 : fmt::format("'{}' is missing from {}", pair.name, others->file().name)});
      return std::nullopt;
    }
    return array;
  }

  void keep(DiffResult result) {
    result.file = current_file();
    maps_ += result.map ? 1 : 0;
    summary_.elements += result.elements;
    summary_.differing += result.differing;
    summary_.max_ulp_distance = std::max(summary_.max_ulp_distance, result.max_ulp_distance);
    summary_.max_scaled_error = std::max(summary_.max_scaled_error, result.max_scaled_error);
    summary_.passed = summary_.passed && result.passed;
    record_.results.push_back(std::move(result));
  }

  const Options& options_;
  Progress& progress_;
  Record& record_;
  Selection selection_{options_};
  FileSummary summary_;  // Of the file that is being compared, if folders were given.
  std::size_t maps_ = 0;
  std::set<std::string> noted_;
};

}  // namespace

std::vector<std::string> inputs_of(const Options& options) {
  std::vector<std::string> paths;
  const auto& [a, b, ref, noise] = options.files;
  for (const auto& path : {a, b, ref.value_or(""), noise.value_or("")}) {
    paths.push_back(path);
    for (const auto& name :
         is_folder(path) ? files_below(path, options.file_patterns) : std::vector<std::string>{}) {
      paths.push_back(fs::path(path) / name);
    }
  }
  return paths;
}

Record run(const Options& options, Context& context) {
  check_reference_limits(options, options.files.ref.has_value());
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  Record record;
  record.environment = describe_machine(0);
  record.request = options.files;
  Run run(options, progress, record);
  try {
    if (options.held.any()) {
      run.compare_files(options.files);
    } else if (is_folder(options.files.a) && is_folder(options.files.b)) {
      run.compare_folders(options.files);
    } else {
      run.compare_files(with_files_for_folders(options.files));
    }
  } catch (const Interrupted&) {
    record.interrupted = true;
    record.not_done.emplace_back("interrupted; the report holds the variables that were finished");
  }
  progress.finish();
  trace_series(record);
  if (record.folders) {
    trace_growth(*record.folders, record.problems);
  }
  if (!record.interrupted && std::ranges::none_of(record.problems, &DiffProblem::is_shortfall)) {
    run.refuse_faulty_patterns();
  }
  const auto has_numbers = [](const DiffResult& result) {
    return result.elements > 0 && result.format != "string";
  };
  if (!record.interrupted && record.problems.empty() &&
      std::ranges::none_of(record.results, has_numbers)) {
    record.problems.push_back(
        {"nothing-compared", "",
         fmt::format("nothing was compared: {} and {} have no numbers to set side by side",
                     options.files.a, options.files.b)});
  }
  std::ranges::move(shortfalls_among(record.problems), std::back_inserter(record.not_done));
  record.passed = !record.interrupted && record.problems.empty() &&
                  std::ranges::all_of(record.results, &DiffResult::passed);
  return record;
}

}  // namespace ulpscope::diff
