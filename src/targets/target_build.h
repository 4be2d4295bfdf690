#pragma once

#include <exception>
#include <functional>
#include <map>
#include <mutex>

#include "src/judge/documentation.h"
#include "src/targets/recipe.h"
#include "support/error.h"
#include "support/once.h"

namespace ulpscope {

/// Which of a build's modules hold a canary, and are refused unless it behaves as the mode demands.
enum class Canary : std::uint8_t { in_all, not_in_controls, in_none };

/// Kernels compiled for one target, and its controls: the same kernels under other flags. Kernels
/// come in named groups. Each group is one module, which is compiled when it is first needed.
///
/// A failure to open the target or to compile a group is remembered, and is thrown by every call
/// that needs the target or that module. Once all kernels are added, any thread may use the build.
class TargetBuild {
 public:
  using Opener = std::function<std::shared_ptr<const Target>()>;

  /// Opens the recipe, unless `open` is given to supply the target.
  explicit TargetBuild(TargetRecipe recipe, Canary canary = Canary::in_all,
                       const Opener& open = {});
  virtual ~TargetBuild() = default;

  const std::string& name() const { return recipe_.spec.text; }
  const TargetRecipe& recipe() const { return recipe_; }
  bool is_open() const { return target_ != nullptr; }
  const std::shared_ptr<const Target>& target() const;
  const TargetDescription& description() const { return target()->description(); }
  const Documentation& documentation() const;

  void add_kernel(const Kernel& kernel, const std::string& group = "");
  std::vector<std::string> groups() const;
  Module& module(const std::string& group = "") const;

  /// What the group's canary showed, and nothing if it did not compile. A control without a canary
  /// has the traits of its original, less those that its own flags forbid.
  Traits traits(const std::string& group = "") const;

  /// These two are of all the groups that compile, and are as `Module` gives them.
  std::vector<std::string> vector_math() const;
  std::string c_library() const;

  /// The first failure so far, or empty.
  std::string failure() const;

  /// Lives as long as this build, and is this build if `change` is empty.
  TargetBuild& control(const FlagChange& change);

 protected:
  /// Makes a control of `original`, with the same kernels.
  TargetBuild(const TargetBuild& original, const FlagChange& change);
  virtual std::unique_ptr<TargetBuild> new_control(const FlagChange& change) const;

  /// Only the first is kept.
  void remember_failure(const Error& error) const;

 private:
  struct Group {
    std::vector<Kernel> kernels;
    Once once;
    std::unique_ptr<Module> module;
    Traits traits;
    std::exception_ptr failure;
  };
  struct Control {
    Once once;
    std::unique_ptr<TargetBuild> build;
  };

  const Group& compiled(const std::string& name) const;

  TargetRecipe recipe_;
  Canary canary_;
  const TargetBuild* original_ = nullptr;
  std::shared_ptr<const Target> target_;
  std::exception_ptr failure_to_open_;
  std::optional<Documentation> documentation_;
  mutable std::map<std::string, Group> groups_;
  mutable std::mutex mutex_;
  mutable std::string failure_;
  std::map<FlagChange, Control> controls_;
};

}  // namespace ulpscope
