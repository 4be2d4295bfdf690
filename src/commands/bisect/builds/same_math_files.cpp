#include "src/commands/bisect/builds/same_math_files.h"

#include <algorithm>
#include <mutex>

#include "device/host/compiler.h"
#include "device/host/folder_compiler.h"
#include "device/same_math.h"
#include "src/targets/platforms.h"
#include "src/targets/recipe.h"
#include "support/hash.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

constexpr const char* library_name = "same_math.o";

const char* header_name(bool for_cuda) { return for_cuda ? "for_cuda.h" : "for_cpu.h"; }

Words with_after_the_flag(Words command, const Words& more) {
  command.insert(std::ranges::find(command, same_math::flag) + 1, more.begin(), more.end());
  return command;
}

}  // namespace

Words same_math_flags(Language language) {
  const auto mode = parse_target("any:same-math");
  return language == Language::cuda
             ? changed(mode.flags_for(Toolchain::nvrtc), {{"-Xcompiler=-ffp-contract=off"}})
             : mode.flags_for(Toolchain::gcc);
}

std::filesystem::path same_math_folder(const std::filesystem::path& top,
                                       const TargetRecipe& target) {
  const auto folder = top / ("same-math-" + fingerprint(target.spec.text));
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (!std::filesystem::exists(folder / library_name)) {
    std::filesystem::create_directories(folder);
    for (const bool for_cuda : {false, true}) {
      write_file(folder / header_name(for_cuda), same_math::header(for_cuda).text);
    }
    write_file(folder / library_name,
               target.is_cpu() ? same_math_library(target.compiler, target.spec.raw_flags)
                               : same_math_library(host_compiler("host"), {}));
  }
  return folder;
}

Words compiling_with_same_math(Words command, const std::filesystem::path& folder) {
  if (std::ranges::any_of(command, is_fortran_file)) {
    return command;  // gfortran has none of these options.
  }
  const bool is_nvcc = language_of_compiler(command.front()) == Language::cuda;
  const auto flags = same_math::no_builtin_flags();
  return with_after_the_flag(std::move(command),
                             changed(is_nvcc ? Words{"-Xcompiler=" + join(flags, ",")} : flags,
                                     {{"-include", folder / header_name(is_nvcc)}}));
}

Words linking_with_same_math(Words command, const std::filesystem::path& folder) {
  if (std::ranges::any_of(split("-r -dlink --device-link"),
                          [&](auto& word) { return std::ranges::count(command, word) != 0; })) {
    return command;  // A later link makes the program.
  }
  return with_after_the_flag(std::move(command), {folder / library_name, "-lm"});
}

}  // namespace ulpscope::bisect
