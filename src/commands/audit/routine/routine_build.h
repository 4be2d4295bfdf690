#pragma once

#include "src/commands/audit/builds/target_library.h"
#include "src/judge/switches.h"
#include "src/program/routine/run/reading.h"

namespace ulpscope::audit {

/// What a launch leaves on one target.
struct Measured {
  routine::LaunchData data;
  std::vector<std::vector<std::uint8_t>> uncertain_bytes;  // As in `LaunchResult`.
  double seconds = 0;  // 0 for a model or an emulator, and for a translation for a CPU.

  bool is_uncertain(const routine::Quantity& quantity, std::size_t index) const {
    return !uncertain_bytes.empty() && !uncertain_bytes[quantity.argument].empty() &&
           uncertain_bytes[quantity.argument][quantity.start + quantity.offset_of(index)] != 0;
  }
};

/// A routine as one target compiles it.
class RoutineBuild : public TargetBuild {
 public:
  RoutineBuild(std::shared_ptr<const routine::Reading> reading, const TargetRecipe& recipe);

  /// Throws `Error` if the target cannot build it. Every other member then does so too.
  void compile();

  /// Why a CPU runs CUDA's translation of a function and not the source itself, if it does.
  const std::string& why_translated() const { return why_translated_; }

  /// `order` is as in `Launch`. That of the threads' numbers would be the same as a CPU's loop has.
  Measured run(routine::LaunchData data, std::uint64_t order = 1);

  /// Those that may change its results, the narrowest first.
  std::vector<FlagSwitch> switches();
  RoutineBuild& control(const FlagChange& change) {
    return static_cast<RoutineBuild&>(TargetBuild::control(change));
  }
  TargetLibrary& library();

 private:
  RoutineBuild(const RoutineBuild& original, const FlagChange& change);
  std::unique_ptr<TargetBuild> new_control(const FlagChange& change) const override;

  std::shared_ptr<const routine::Reading> reading_;
  Once compiled_;
  std::unique_ptr<Executable> executable_;
  std::string why_translated_;
  Once library_made_;
  std::unique_ptr<TargetLibrary> library_;
};

}  // namespace ulpscope::audit
