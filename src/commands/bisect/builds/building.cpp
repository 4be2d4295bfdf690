#include "src/commands/bisect/builds/building.h"

#include <algorithm>

#include "device/same_math.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/same_math_files.h"
#include "src/commands/common/replay.h"
#include "src/targets/platforms.h"
#include "support/error.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

/// The C or Fortran compiler that belongs to a C++ compiler. Empty if there is none.
Words sibling_of(Words compiler, Language language) {
  constexpr std::array families{
      std::array{"clang", "clang++", ""},      std::array{"gcc", "g++", "gfortran"},
      std::array{"icx", "icpx", "ifx"},        std::array{"icc", "icpc", "ifort"},
      std::array{"nvc", "nvc++", "nvfortran"}, std::array{"cc", "c++", ""}};
  fs::path path = compiler.front();
  auto name = path.filename().string();
  for (const auto& family : families) {
    const std::string_view wanted = family.at(static_cast<int>(language));
    if (const auto at = name.rfind(family[1]); at != name.npos) {
      compiler.front() =
          path.replace_filename(name.replace(at, std::string_view(family[1]).size(), wanted));
      return wanted.empty() ? Words{} : compiler;
    }
  }
  return language == Language::cpp ? compiler : Words{};
}

Words flags_for_users_build(const TargetSpec& spec, Toolchain toolchain) {
  auto flags = spec.flags_for(toolchain);
  if (std::ranges::count(flags, "-DULPSCOPE_FLUSH_SUBNORMALS") != 0) {
    flags.emplace_back("-l:crtfastmath.o");
  }
  std::erase_if(flags, [](const auto& flag) {
    return flag.find("ULPSCOPE_") == 2 && flag != same_math::flag;
  });
  return flags;
}

enum class Cleaning : std::uint8_t { removes_programs, removes_objects, only_ages };

/// Makes what an earlier build left look older than its sources, or moves it `aside`. Returns the
/// names of all such files.
Words clean(const fs::path& copy, Cleaning cleaning, const fs::path& aside) {
  Words names;
  for (const auto& [name, entry] : list_tree(copy)) {
    const auto path = copy / name;
    const auto kind = entry.type == fs::file_type::regular ? kind_of(path) : Binary::none;
    if (kind == Binary::none) {
      continue;
    }
    const std::chrono::sys_seconds long_ago(std::chrono::days(2));
    fs::last_write_time(path, std::chrono::file_clock::from_sys(long_ago));
    if (cleaning == Cleaning::removes_programs ||
        (cleaning == Cleaning::removes_objects && kind == Binary::object)) {
      fs::rename(path, aside / std::to_string(names.size()));
    }
    names.push_back(name);
  }
  return names;
}

/// The program may need those that the build did not make again.
void put_back(const fs::path& copy, const Words& names, const fs::path& aside) {
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (std::error_code not_aside; !fs::exists(copy / names[index])) {
      fs::rename(aside / std::to_string(index), copy / names[index], not_aside);
    }
  }
}

/// Empty on success.
std::string run_build(const Workspace& workspace, const std::vector<Words>& commands,
                      const fs::path& folder, const Build& build, const fs::path& log) {
  fs::remove_all(log);
  fs::create_directories(log);
  const auto scratch = workspace.scratch();
  StandInOrders orders{compilers_for(build.target), changed(workspace.seen_folders(), {{scratch}}),
                       workspace.store(), log};
  if (same_math::is_among(orders.by_language.front().gcc_flags)) {
    orders.same_math = same_math_folder(workspace.top(), build.target);
  }
  write_file(scratch / "orders", as_stored(orders));
  const auto settings = changed(workspace.standing_in(compiler_names, scratch / "orders"),
                                {{"TMPDIR=" + scratch.string()}});
  for (const auto& command : commands) {
    const auto ending = workspace.run(build.copy, {changed(settings, {command}), folder});
    if (!ending.failure.empty()) {
      return fmt::format("the build for {} fails in a copy of the project: {}: {}",
                         build.target.spec.text, workspace.as_original(shell_words(command)),
                         complaint_in(ending));
    }
  }
  return "";
}

fs::path log_of(const Workspace& workspace, Side side) {
  return workspace.top() / fmt::format("steps{}", int{side});
}

bool has_compiled(const fs::path& log) {
  return std::ranges::any_of(read_steps(log),
                             [](const Step& step) { return step.compilation.has_value(); });
}

}  // namespace

std::vector<CompilerChoice> compilers_for(const TargetRecipe& target) {
  const TargetSpec& spec = target.spec;
  std::vector<CompilerChoice> choices(4);
  CompilerChoice& cuda = choices[static_cast<int>(Language::cuda)];
  if (spec.narrows_operands() || (!target.is_cpu() && spec.platform != "cuda")) {
    throw Error(
        "bisect cannot build a whole program for '{}'; it takes gcc, clang, host, cuda "
        "and the compilers of ulpscope.toml, without the modes tf32, fp16 and bf16",
        spec.text);
  }
  if (!target.is_cpu()) {
    cuda.gcc_flags = flags_for_users_build(spec, Toolchain::nvrtc);
    if (same_math::is_among(cuda.gcc_flags)) {  // It is for the whole program.
      cuda.gcc_flags.emplace_back("-Xcompiler=-ffp-contract=off");
      const auto flags = same_math_flags(Language::cpp);
      std::fill(choices.begin(), choices.end() - 1, CompilerChoice{{}, false, flags, flags});
    }
    return choices;
  }
  const auto platform = platform_in(spec.text);
  if (platform != "host" && find_program(target.compiler.front()).empty()) {
    throw Error("target '{}': {} is not installed", spec.text, target.compiler.front());
  }
  for (const Language language : {Language::c, Language::cpp, Language::fortran}) {
    choices[static_cast<int>(language)] = {
        platform == "host" ? Words{} : sibling_of(target.compiler, language), is_platform(platform),
        flags_for_users_build(spec, Toolchain::gcc), flags_for_users_build(spec, Toolchain::clang)};
  }
  for (const auto& flag : choices.front().gcc_flags) {
    const bool nvcc_knows_it = flag.starts_with("-D") || flag.starts_with("-U") ||
                               flag.starts_with("-I") || flag.starts_with("-l");
    cuda.gcc_flags.push_back(nvcc_knows_it ? flag : "-Xcompiler=" + flag);
  }
  if (same_math::is_among(cuda.gcc_flags)) {
    cuda.gcc_flags.emplace_back("--fmad=false");
  }
  return choices;
}

std::uint64_t steps_so_far(const Workspace& workspace) {
  std::uint64_t count = 0;
  for (const Side side : {baseline, variant}) {
    std::error_code not_begun;
    for (fs::directory_iterator step(log_of(workspace, side), not_begun); step != end(step);
         step.increment(not_begun)) {
      ++count;
    }
  }
  return count;
}

Build build_project(const Workspace& workspace, const std::vector<Words>& commands,
                    const fs::path& folder, const TargetRecipe& target, Side side) {
  Build build{target, workspace.top() / fmt::format("build{}", int{side}), {}, {}};
  const auto log = log_of(workspace, side);
  if (!fs::exists(log / "done") || !fs::exists(build.copy)) {
    // A build may need some of the binaries that lie in the project, such as a vendor's library.
    std::string failure;
    for (const Cleaning cleaning :
         {Cleaning::removes_programs, Cleaning::removes_objects, Cleaning::only_ages}) {
      workspace.copy_project(build.copy);
      const auto aside = workspace.scratch();
      const auto binaries = clean(build.copy, cleaning, aside);
      failure = run_build(workspace, commands, folder, build, log);
      put_back(build.copy, binaries, aside);
      if (failure.empty() || binaries.empty()) {
        break;
      }
    }
    if (!failure.empty()) {
      throw Error("{}", failure);
    }
    if (!has_compiled(log)) {
      throw Error(
          "the build started no compiler that could be seen, so the targets' flags would have no "
          "effect. It may have found nothing to do, or have cleared LD_PRELOAD, or have compiled "
          "in "
          "a container or on another machine; docs/bisect.md lists the compilers that are known");
    }
    write_file(log / "done", "");
  }
  build.listing = list_tree(build.copy);
  build.steps = read_steps(log);
  return build;
}

}  // namespace ulpscope::bisect
