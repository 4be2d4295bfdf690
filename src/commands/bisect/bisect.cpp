#include "src/commands/bisect/bisect.h"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "device/cache.h"
#include "src/commands/bisect/builds/folders.h"
#include "src/commands/bisect/first_runs.h"
#include "src/commands/bisect/investigation.h"
#include "src/targets/choice.h"
#include "src/targets/environment.h"
#include "support/parallel.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

/// What a stopped search must share with this one for its builds and runs to hold.
Words resumption_key(const Options& options, const std::vector<TargetRecipe>& targets,
                     const fs::path& folder) {
  const Request& request = options.request;
  Words key{folder,
            join(request.build, "\n"),
            request.run,
            join(request.outputs, "\n"),
            std::to_string(options.timeout.value_or(0)),
            file_stamp(current_context().worker),
            describe_machine(0).cpu};
  for (const TargetRecipe& target : targets) {
    key.push_back(as_stored(StandInOrders{compilers_for(target), target.launcher.environment,
                                          join(target.launcher.runner, " ")}));
  }
  for (const auto& compiler : split("cc c++ clang gfortran nvcc")) {
    key.push_back(file_stamp(find_program(compiler)));
  }
  static const Pattern of_the_terminal(
      "^(_|OLDPWD|SHLVL|COLUMNS|LINES|DISPLAY|WINDOWID|STY|(SSH|TMUX|TERM|XDG|DBUS|SLURM|PBS)\\w*)"
      "=");
  std::set<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    variables.insert(of_the_terminal.find(*entry) ? "" : *entry);
  }
  key.insert(key.end(), variables.begin(), variables.end());
  for (const auto& report : options.reports) {
    key.push_back((folder / report).lexically_normal());
  }
  return key;
}

/// Shows how many steps the builds have taken, out of about one for each source.
std::jthread follow_builds(const Workspace& workspace, Progress& progress) {
  const std::uint64_t expected = 2 * (workspace.count_sources() + 1);
  progress.begin("building twice", expected + 1);
  return std::jthread([&workspace, &progress, expected](const std::stop_token& stop) {
    for (std::uint64_t shown = 0, turn = 1; !stop.stop_requested(); ++turn) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      if (turn % 25 == 0) {
        const auto done = std::clamp(steps_so_far(workspace), shown, expected);
        progress.advance(done - std::exchange(shown, done));
      }
    }
  });
}

std::array<Build, 2> build_both(const Workspace& workspace, std::vector<Words> commands,
                                const fs::path& folder, const std::vector<TargetRecipe>& targets,
                                unsigned threads) {
  for (auto& command : commands) {
    std::ranges::for_each(command, [&](std::string& word) { word = workspace.as_seen(word); });
  }
  const auto follower = follow_builds(workspace, current_context().progress);
  std::array<Build, 2> builds;
  std::array<std::string, 2> failures;
  run_in_parallel(2, workspace.has_mounts() ? threads : 1, [&](std::size_t side) {
    failures[side] = obstacle_in([&] {
      builds[side] = build_project(workspace, commands, workspace.as_seen(folder), targets[side],
                                   static_cast<Side>(side));
    });
  });
  throw_if_interrupted();
  if (failures != std::array<std::string, 2>{}) {
    throw Error("{}", failures[failures[baseline].empty() ? variant : baseline]);
  }
  return builds;
}

RunPlan plan_for(const Options& options, const Workspace& workspace, const fs::path& folder,
                 Words command) {
  RunPlan plan{std::move(command), {}, options.comparing.threads, options.timeout};
  std::ranges::for_each(plan.command, [&](std::string& word) { word = workspace.as_seen(word); });
  for (const fs::path output :
       options.request.outputs.empty() ? Words{"-"} : options.request.outputs) {
    // A run's files are seen by their real paths.
    auto path = fs::weakly_canonical(folder / output);
    path = path.has_filename() ? path : path.parent_path();
    if (output != "-" && output != standard_error && !workspace.is_copied(path)) {
      throw Error("--output {} is outside the project; give its folder with --copy",
                  output.string());
    }
    plan.outputs.push_back(
        output == "-" || output == standard_error ? output : path.lexically_relative(folder));
  }
  return plan;
}

}  // namespace

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  Record record{describe_machine(0), full_request(options)};
  if (record.request.targets.size() != 2) {
    throw Error(
        "bisect compares two builds; give two targets, as in -t gcc -t 'gcc:-O3 -march=native'");
  }
  const auto targets = chosen_recipes(record.request.targets, options.config, {});
  if (targets.size() != 2) {
    throw Error("the two targets must be two different builds");
  }
  std::vector<Words> builds;
  for (const auto& text : record.request.build) {
    builds.push_back(words_of_command("--build", text));
  }
  const auto command = words_of_command("--run", record.request.run);
  std::vector<SetAside> rules;
  std::ranges::transform(record.request.ignore, std::back_inserter(rules),
                         [](auto& text) { return SetAside{text}; });
  std::ranges::transform(record.request.ignore_numbers, std::back_inserter(rules),
                         numbers_to_ignore);
  std::ranges::for_each(rules,
                        [](const SetAside& rule) { static_cast<void>(Pattern(rule.pattern)); });
  const auto folder = fs::canonical(options.folder.empty() ? "." : options.folder);
  auto commands = builds;
  commands.insert(commands.end(), {command, record.request.outputs});
  try {
    const Workspace workspace(folders_to_copy(folder, commands, options.also_copied),
                              resumption_key(options, targets, folder));
    const auto plan = plan_for(options, workspace, folder, command);
    for (const auto& link : workspace.links_that_lead_out()) {
      warn(link +
           " leads to data that is too large to copy; if the program writes there, stop now and "
           "give its folder with --copy");
    }
    Project project(workspace,
                    build_both(workspace, builds, folder, targets, options.comparing.threads),
                    workspace.as_seen(folder));
    Trials trials(project, plan);
    auto comparing = options.comparing;
    comparing.reading[0].ignore = comparing.reading[1].ignore = {};
    OutputComparer comparer(comparing, workspace.scratch());
    std::ranges::for_each(rules, [&](const SetAside& rule) { comparer.set_aside(rule); });
    const std::shared_ptr<void> counting(nullptr, [&](void*) {
      record.runs = trials.runs();
      record.runs_for_files = record.runs_for_files == 0 ? record.runs : record.runs_for_files;
      record.runs_reused = trials.reused();
    });
    compare_builds(project, trials, comparer, record);
    if (record.verdict == "differs") {
      investigate(trials, comparer, options.depth, record);
    }
    if (const auto file = workspace.has_mounts() ? "" : workspace.changed_original();
        !file.empty()) {
      record.not_done.push_back(
          file +
          " changed during the search, perhaps because a command reached it by another path");
    }
  } catch (const Interrupted&) {
    record.interrupted = true;
    record.not_done.emplace_back(
        "interrupted; the same command goes on from the builds and runs that are done");
  } catch (const fs::filesystem_error& error) {
    throw Error("{}: {}", error.path1().string(), error.code().message());
  }
  context.progress.finish();
  return record;
}

}  // namespace ulpscope::bisect
