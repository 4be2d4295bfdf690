#include "src/commands/audit/audit.h"

#include <algorithm>

#include "src/commands/audit/config.h"
#include "src/commands/audit/patches/patching.h"
#include "src/commands/audit/project.h"
#include "src/commands/audit/way_of_audit.h"
#include "src/targets/environment.h"
#include "src/targets/format_names.h"
#include "support/context.h"
#include "support/text.h"

namespace ulpscope::audit {
namespace {

bool names_a_function(const Request& request) { return request.file || request.expr; }

std::optional<std::string> config_path(const Request& request) {
  if (!request.config && !names_a_function(request) && std::filesystem::exists(usual_config)) {
    return usual_config;
  }
  return config_for(request.targets, request.config);
}

std::vector<FunctionRequest> requests_in(const Request& request, const Config& config) {
  std::vector<FunctionRequest> all = config.functions;
  if (names_a_function(request) || all.empty()) {
    all = {request};
  } else if (!request.at.empty() || request.inputs || !request.ranges.empty() ||
             !request.lengths.empty() || request.ignore_lines || request.spec || request.format ||
             request.grid || request.block || request.shared || request.against ||
             !request.pairs.empty() || request.setup) {
    throw Error(
        "--at, --inputs, --range, --length, --ignore-lines, --spec, --format, --against, --pair, "
        "--setup, --grid, --block and --shared are about one "
        "function; name its file, or put them in its [[functions]] table");
  } else if (!request.functions.empty()) {
    for (auto& one : all) {
      std::erase_if(one.functions, [&](const auto& name) {
        return std::ranges::count(request.functions, name) == 0;
      });
    }
    std::erase_if(all, [](const FunctionRequest& one) { return one.functions.empty(); });
    auto missing = request.functions;
    for (const auto& one : all) {
      for (const auto& name : one.functions) {
        std::erase(missing, name);
      }
    }
    if (!missing.empty()) {
      throw Error("no [[functions]] table names {}", join(missing, " or "));
    }
  }
  for (auto& one : all) {
    if (one.expr && !one.file && !one.functions.empty()) {
      throw Error("--function names a function of a file, and an expression has none");
    }
    if (!request.targets.empty()) {
      one.targets = request.targets;
    } else if (one.targets.empty()) {
      one.targets = config.targets;
    }
    one.max_ulp = request.max_ulp ? request.max_ulp : one.max_ulp;
    if (!names_a_function(request)) {
      one.compile_commands =
          request.compile_commands ? request.compile_commands : one.compile_commands;
      one.includes.insert(one.includes.end(), request.includes.begin(), request.includes.end());
      one.defines.insert(one.defines.end(), request.defines.begin(), request.defines.end());
    }
  }
  return all;
}

struct Job {
  FunctionRequest request;
  FunctionSource source;
  std::optional<TargetRecipe> project;
};

/// Witnesses and fixes name their function, so no two may share a name.
void make_names_distinct(std::vector<Job>& jobs) {
  std::map<std::string, int> uses;
  for (auto& job : jobs) {
    const int use = ++uses[job.source.name];
    job.source.name += use == 1 ? "" : fmt::format(" ({})", use);
  }
}

}  // namespace

std::vector<std::string> files_read_by(const Request& request) {
  const auto path = config_path(request);
  std::vector files{path.value_or("")};
  for (const auto& one : requests_in(request, path ? read_config(*path) : Config{})) {
    files.insert(files.end(),
                 {one.file.value_or(""), one.inputs.value_or(""),
                  rival_parts(one.against.value_or("")).first, one.compile_commands.value_or("")});
    files.insert(files.end(), one.other_files.begin(), one.other_files.end());
  }
  return files;
}

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  Progress& progress = context.progress;
  Record record;
  record.request = options.request;
  if (auto& format = record.request.format) {
    format = own_format_name(*format);
  }
  record.request.config = config_path(options.request);
  record.environment = describe_machine(options.seed);
  if (!options.request.study &&
      !(options.request.opt_levels.empty() && options.request.flags.empty())) {
    throw Error(
        "--opt-level and --flag belong to --study; to try one flag, name it in a target, as in -t "
        "gcc -t gcc:-ffast-math");
  }
  const Config config = record.request.config ? read_config(*record.request.config) : Config{};
  const auto requests = requests_in(options.request, config);
  if ((options.request.cases || options.request.seconds) &&
      std::ranges::all_of(requests,
                          [](const auto& one) { return one.inputs || !one.at.empty(); })) {
    warn("--cases and --seconds limit a search, but only the points that you gave are compared");
  }
  std::vector<Job> jobs;
  for (auto request : requests) {
    put_defining_file_first(request);
    const auto project = apply_compile_commands(request);
    for (auto& source : sources_for(request)) {
      jobs.push_back({request, std::move(source), project});
    }
  }
  make_names_distinct(jobs);
  std::map<TargetWishes, TargetChoice> choices;
  try {
    for (const auto& [request, source, project] : jobs) {
      const TargetWishes wishes = target_wishes(request, source.selector);
      if (project || !choices.contains(wishes)) {
        choices[wishes] = choose_targets(wishes, config.recipes, project, options, record);
      }
      // A suite of benchmarks is expected to hold some that cannot be run. A user's function is
      // not.
      const bool is_of_suite = request.functions.empty() && jobs.size() > 1 && request.file &&
                               is_fpcore_file(*request.file);
      try {
        const FunctionJob job{source, request, choices[wishes], options, is_of_suite};
        audit_in_the_best_way(job, record, progress);
        add_patches(job, record, progress);
      } catch (const Error& error) {
        throw_if_interrupted();
        const auto subject =
            request.expr ? source.name : fmt::format("{}: {}", *request.file, source.name);
        if (jobs.size() == 1) {
          throw Error("{}: {}", subject, error.what());
        }
        auto& refused = record.functions.emplace_back();
        refused.name = source.name;
        refused.file = request.file.value_or("");
        refused.refused = error.what();
        if (!is_of_suite) {
          record.not_done.push_back(subject + ": " + error.what());
        }
      }
      throw_if_interrupted();
    }
  } catch (const Interrupted&) {
    record.interrupted = true;
    record.not_done.emplace_back("interrupted; the report holds what was done");
  }
  progress.finish();
  if (!record.interrupted && std::ranges::all_of(record.functions, [](const auto& one) {
        return one.refused.has_value();
      })) {
    record.not_done.emplace_back("nothing was compared");
  }
  return record;
}

}  // namespace ulpscope::audit
