#include "src/commands/bisect/runs/trials.h"

#include <fnmatch.h>

#include <algorithm>

#include "device/same_math.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/same_math_files.h"
#include "src/output/json_mapping.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

/// Each needs a copy of the project, so a large one gets fewer.
unsigned jobs_for(const Project& project, unsigned asked) {
  std::uintmax_t bytes = 1;
  for (const auto& [name, entry] : project.build(baseline).listing) {
    bytes += entry.bytes;
  }
  const auto most = project.workspace().has_mounts() ? 4096 * mebibyte / bytes : 1;
  return static_cast<unsigned>(
      std::clamp<std::uintmax_t>(most, 1, asked == 0 ? available_cores() : asked));
}

}  // namespace

Trials::Trials(const Project& project, RunPlan plan)
    : project_(project),
      workspace_(project.workspace()),
      plan_(std::move(plan)),
      threads_(jobs_for(project, plan_.threads)),
      most_seconds_(plan_.timeout.value_or(0)) {
  for (unsigned index = 0; index < threads_; ++index) {
    free_copies_.push_back(workspace_.top() / fmt::format("copy{}", index));
  }
  fs::create_directories(workspace_.top() / "runs");
  fs::create_directories(workspace_.top() / "compiled");
}

void Trials::set_limits(const Outcome& usual) {
  most_seconds_ = plan_.timeout.value_or(std::max(most_seconds_, 30 * usual.seconds + 5));
  std::uintmax_t bytes = 0;
  for (const auto& [name, entry] : list_tree(usual.folder)) {
    bytes += entry.bytes;
  }
  most_bytes_ = std::max<std::uintmax_t>(most_bytes_, 10 * bytes + 256 * mebibyte);
}

void Trials::expect(const std::string& activity, std::uint64_t runs) {
  current_context().progress.begin(activity, runs + 1);
  runs_expected_ = static_cast<std::int64_t>(runs);
}

void Trials::expect_more(std::uint64_t runs) {
  current_context().progress.extend(runs);
  runs_expected_ += static_cast<std::int64_t>(runs);
}

void Trials::in_a_copy(Side side, const std::function<void(const fs::path&)>& work) {
  std::unique_lock lock(mutex_);
  copy_is_free_.wait(lock, [&] { return !free_copies_.empty(); });
  const auto copy = free_copies_.back();
  free_copies_.pop_back();
  lock.unlock();
  const std::shared_ptr<void> giving_back(nullptr, [&](void*) {
    const std::lock_guard again(mutex_);
    free_copies_.push_back(copy);
    copy_is_free_.notify_one();
  });
  make_alike(project_.build(side).copy, project_.build(side).listing, copy);
  work(copy);
}

std::unique_lock<std::mutex> Trials::turn_for(const std::string& key) {
  std::unique_lock lock(mutex_);
  std::mutex& turn = turns_[key];
  lock.unlock();
  return std::unique_lock(turn);
}

/// Only what the run wrote counts, so that an old file in the project cannot pass for its output.
void Trials::collect(const Tree& before, const fs::path& copy, bool is_watched,
                     Outcome& outcome) const {
  for (const auto& [name, entry] : list_tree(copy)) {
    const auto old = before.find(name);
    if (entry.type != fs::file_type::regular || (old != before.end() && old->second == entry)) {
      continue;
    }
    const auto shown = project_.name_of(workspace_.as_seen("/" + name), "/");
    const bool is_output = std::ranges::any_of(plan_.outputs, [&](const std::string& glob) {
      return glob == "." ||
             ::fnmatch(glob.c_str(), shown.c_str(), FNM_PATHNAME | FNM_LEADING_DIR) == 0;
    });
    if (is_output) {
      fs::rename(copy / name, fs::path(outcome.folder) / as_file_name(shown));
    } else if (is_watched) {
      outcome.written.push_back(fingerprint(read_binary(copy / name)) + " " + shown);
    }
  }
}

Outcome Trials::observe(const Mix& mix, const Conditions& conditions, const fs::path& copy,
                        const fs::path& folder) {
  project_.link(mix, copy);
  const auto& [runner, environment] = project_.build(mix.link).target.launcher;
  Words command = environment;
  if (conditions.is_watched) {
    command = changed(changed(workspace_.preloading(), {environment}),
                      {{"_ULPSCOPE_FOLDERS=\n" + join(workspace_.seen_folders(), "\n") + "\n",
                        "_ULPSCOPE_STARTED=" + (folder / "started").string()}});
  }
  for (const auto& [start, value] : {std::pair{"_ULPSCOPE_CLOCKS=", conditions.clocks},
                                     {"_ULPSCOPE_ARITHMETIC=", conditions.arithmetic}}) {
    if (!value.empty()) {
      command.push_back(start + value);
    }
  }
  command = changed(changed(command, {runner}), {plan_.command});
  const bool wants_files = conditions.is_watched || plan_.outputs != Words{"-"};
  const auto before = wants_files ? list_tree(copy) : Tree{};
  std::unique_lock alone(one_run_, std::defer_lock);
  if (!runs_in_parallel_) {
    alone.lock();
  }
  const auto printed = folder / "printed";
  const auto ending = workspace_.run(
      copy, {command, project_.folder(), printed, folder / "errors", most_seconds_, most_bytes_});
  if (ending.failure == "exit status 2" && ending.messages.starts_with("ulpscope: ")) {
    const auto& program = plan_.command.front();
    const bool lacks_dot = fs::exists(copy / workspace_.in_copy(project_.folder() / program)) &&
                           program.find('/') == program.npos;
    throw Error("{}{}", trim(ending.messages.substr(10)), lacks_dot ? "; write ./" + program : "");
  }
  Outcome outcome{folder / "outputs", ending.failure, complaint_in(ending),
                  ending.was_cut_off, ending.seconds, ending.cpu_seconds};
  fs::create_directories(outcome.folder);
  if (std::ranges::count(plan_.outputs, "-") != 0 && !ending.was_cut_off) {
    fs::rename(printed, fs::path(outcome.folder) / as_file_name(standard_output));
  }
  if (std::ranges::count(plan_.outputs, standard_error) != 0 && !ending.was_cut_off) {
    fs::rename(folder / "errors", fs::path(outcome.folder) / as_file_name(standard_error));
  } else if (conditions.is_watched && !ending.messages.empty()) {
    outcome.written.push_back(fingerprint(read_binary(folder / "errors")) + " " + standard_error);
  }
  fs::remove(printed);
  fs::remove(folder / "errors");
  if (wants_files && !ending.was_cut_off) {
    collect(before, copy, conditions.is_watched, outcome);
  }
  const auto noted = fs::exists(folder / "started") ? read_file(folder / "started") : "";
  for (const auto& line : split(noted, "\n")) {
    const auto path = line.substr(line.find(' ') + 1);
    if (line.starts_with("program") && project_.is_in_copy(path)) {
      outcome.started.push_back(path);
    } else {
      add_once(outcome.loaded, path);
    }
  }
  return outcome;
}

Outcome Trials::run(const Mix& mix, Conditions conditions) {
  // The builds' own programs are always watched, so that their first runs can serve again.
  const auto program = project_.key_of(mix);
  conditions.is_watched = conditions.is_watched ||
                          (conditions.repeat.empty() && program == project_.key_of({mix.side}));
  const auto key = fingerprint(program + json_line(conditions));
  const auto folder = workspace_.top() / "runs" / key;
  const auto turn = turn_for(key);
  const bool is_stored = fs::exists(folder / "outcome");
  if (!is_stored) {
    fs::remove_all(folder);
    fs::create_directories(folder);
    in_a_copy(mix.side, [&](const fs::path& copy) {
      write_file(folder / "outcome", json_line(observe(mix, conditions, copy, folder)));
    });
  }
  if (const std::lock_guard lock(mutex_); known_.insert(key).second) {
    ++runs_;
    reused_ += is_stored ? 1 : 0;
    expect_more(runs_expected_-- > 0 ? 0 : 1);
    current_context().progress.advance();
  }
  Outcome outcome;
  read_json_text(read_file(folder / "outcome"), "run", "",
                 [&](const JsonIn& in) { read_json(in, outcome); });
  return outcome;
}

std::string Trials::compile(const Unit& unit, Side side, const Compilation& compilation,
                            const char* stage, const Words& settings) {
  auto command = command_of(compilation, stage);
  if (same_math::is_among(command)) {
    command = compiling_with_same_math(
        command, same_math_folder(workspace_.top(), project_.build(side).target));
  }
  command = changed(settings, {command});
  const auto key =
      fingerprint(fmt::format("{} {} {}", int{side}, unit.folder, join(command, "\n")));
  const auto file = workspace_.top() / "compiled" / key;
  const auto turn = turn_for(key);
  if (!fs::exists(file)) {
    in_a_copy(side, [&](const fs::path& copy) {
      const auto output = workspace_.scratch() / "part.o";
      const auto ending = workspace_.run(copy, {changed(command, {{output}}), unit.folder});
      if (!ending.failure.empty() || !fs::exists(output)) {
        throw Error("{} does not compile again: {}", unit.name, complaint_in(ending));
      }
      fs::rename(output, file);
    });
  }
  return read_binary(file);
}

std::string Trials::object_with(const Unit& unit, Side side, const FlagChange& change) {
  auto compilation = unit.on[side];
  compilation.flags = changed(compilation.flags, change);
  if (compilation.flags == unit.on[side].flags) {
    return compilation.object;
  }
  return keep_object(compile(unit, side, compilation, "-c"), workspace_.store());
}

}  // namespace ulpscope::bisect
