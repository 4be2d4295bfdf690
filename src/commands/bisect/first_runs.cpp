#include "src/commands/bisect/first_runs.h"

#include <algorithm>
#include <thread>

#include "src/commands/bisect/runs/variation.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

const Conditions watched{.is_watched = true};

Words names_in(const Words& written) {
  Words names;
  for (const auto& entry : written) {
    names.push_back(entry.substr(entry.find(' ') + 1));
  }
  return names;
}

void require_output(const Outcome& outcome, const Request& request) {
  const auto files = list_tree(outcome.folder);
  const bool is_empty =
      std::ranges::all_of(files, [](auto& file) { return file.second.bytes == 0; });
  if (is_empty && !outcome.failure.empty() && !outcome.crashed()) {
    throw Error("{} fails in a copy of the project: {}", request.run, outcome.complaint);
  }
  if (is_empty && outcome.failure.empty()) {
    throw Error(
        "{} {}; {}", request.run,
        request.outputs.empty() ? "prints nothing" : "writes nothing to " + listed(request.outputs),
        outcome.written.empty() ? "it writes no file within the project either"
                                : "--output can name " + listed(names_in(outcome.written), 8));
  }
}

class FirstRuns {
 public:
  FirstRuns(Trials& trials, OutputComparer& comparer, Record& record)
      : trials_(trials), comparer_(comparer), record_(record), first_(trials.run({}, watched)) {}

  /// Returns whether the baseline repeats itself, but for timings.
  bool repeat_baseline(const std::string& round) {
    if (has_dates(first_, comparer_)) {
      std::this_thread::sleep_for(std::chrono::seconds(1));  // So that a clock's time has changed.
    }
    const auto outcomes = both({Mix{}, Mix{variant}}, {{{round, true, "fast"}, {round, true}}});
    of_variant_ = outcomes[1];
    if (is_repeated_by(outcomes[0], round)) {
      return true;
    }
    // A program may do other things under a fast clock, such as report its progress.
    const bool is_by_lines =
        std::ranges::any_of(record_.varying, [](auto& one) { return one.line == 0; });
    return (is_by_lines || second_.failure != first_.failure) &&
           is_repeated_by(trials_.run({}, {round + " again", true}), round);
  }

  void judge(const Project& project) {
    for (const Variation& variation : record_.varying) {
      const auto& text = variation.option[1];
      comparer_.set_aside(variation.option[0] == "--ignore" ? SetAside{text}
                                                            : numbers_to_ignore(text));
    }
    if (!comparer_.are_same(first_, second_)) {
      comparer_.allow_noise();
    }
    record_.compared = first_.crashed() ? 0 : comparer_.count_values(first_);
    record_.difference = comparer_.effect(first_, of_variant_);
    if (record_.difference) {
      trials_.set_limits(of_variant_.was_cut_off ? first_ : of_variant_);
      record_.verdict = "differs";
      return;
    }
    // A race may show in only some runs.
    const bool has_threads =
        project.has_flag_starting("-fopenmp") || project.has_flag_starting("-pthread");
    const int repeats =
        has_threads ? static_cast<int>(std::clamp(5 / of_variant_.seconds, 1.0, 20.0)) : 0;
    for (int repeat = 0; repeat < repeats; ++repeat) {
      record_.difference =
          comparer_.effect(first_, trials_.run({variant}, {fmt::format("race {}", repeat)}));
      if (record_.difference) {
        record_.verdict = "not-repeatable";
        return;
      }
    }
    doubt_a_pass(project);
    record_.verdict = record_.not_done.empty() ? "same" : "undecided";
  }

 private:
  std::array<Outcome, 2> both(const std::array<Mix, 2>& mixes,
                              const std::array<Conditions, 2>& conditions) {
    std::array<Outcome, 2> outcomes;
    run_in_parallel(2, trials_.width(), [&](std::size_t index) {
      outcomes[index] = trials_.run(mixes[index], conditions[index]);
    });
    throw_if_interrupted();
    return outcomes;
  }

  bool is_repeated_by(const Outcome& second, const std::string& round) {
    second_ = second;
    record_.varying.clear();
    set_stamps_aside(first_, second, comparer_);
    record_.difference = comparer_.effect(first_, second);
    if (!record_.difference || first_.failure != second.failure) {
      return !record_.difference;
    }
    const auto counted = both({}, {{{round, true, "counted"}, {round, true, "later"}}});
    record_.varying = variations_in(first_, second, counted, comparer_);
    return !record_.varying.empty() && std::ranges::all_of(record_.varying, &Variation::is_timing);
  }

  void doubt_a_pass(const Project& project) {
    auto& doubts = record_.not_done;
    if (!first_.failure.empty()) {
      doubts.push_back(
          fmt::format("the program fails with both builds ({}); if that is meant, run it from a "
                      "script that ends with status 0",
                      first_.complaint));
    }
    if (const auto unseen = project.unseen(); !unseen.empty()) {
      doubts.push_back(fmt::format(
          "no difference was seen, but the targets' flags did not reach {}; make the build compile "
          "that too, or keep it outside the project if it is a finished library",
          listed(unseen)));
    } else if (project.used_units().empty()) {
      doubts.emplace_back(
          "no program was seen being linked; link it with a compiler, and not with ld");
    } else if (!project.was_used()) {
      doubts.emplace_back("the command did not run any program that the build made");
    } else if (project.suspects().empty() && !project.links_differ() &&
               !project.commands_differ()) {
      doubts.emplace_back("the two targets give this project the same compilers and flags");
    }
    if (!record_.varying.empty()) {
      doubts.emplace_back(
          "they differ only in numbers that look like timings, which were not compared");
    }
    const auto repeated =
        changed(first_.written, {{}, changed(first_.written, {{}, second_.written})});
    if (const auto others = names_in(changed(repeated, {{}, of_variant_.written}));
        !others.empty() && record_.request.outputs.empty()) {
      doubts.push_back(fmt::format(
          "standard output is the same, but the builds differ in {}; compare that with --output",
          listed(others)));
    }
  }

  Trials& trials_;
  OutputComparer& comparer_;
  Record& record_;
  Outcome first_;
  Outcome second_;
  Outcome of_variant_;
};

}  // namespace

void compare_builds(Project& project, Trials& trials, OutputComparer& comparer, Record& record) {
  trials.expect("running both builds", 5);
  const Outcome first = trials.run({}, watched);
  require_output(first, record.request);
  project.narrow_to(first.started, first.loaded);
  record.files = project.used_units().size();
  trials.set_limits(first);
  const bool uses_a_gpu = std::ranges::any_of(
      project.units(), [](const Unit& unit) { return unit.language() == Language::cuda; });
  trials.allow_parallel_runs(!uses_a_gpu && first.started.size() <= 1 &&
                             first.cpu_seconds < 1.3 * first.seconds + 0.01);
  FirstRuns runs(trials, comparer, record);
  bool repeats = runs.repeat_baseline("");
  // Runs that go side by side may disturb each other through a file or a port.
  if (!repeats && trials.width() > 1) {
    trials.allow_parallel_runs(false);
    repeats = runs.repeat_baseline("alone");
  }
  if (repeats) {
    runs.judge(project);
  } else {
    record.verdict = "not-repeatable";
  }
}

}  // namespace ulpscope::bisect
