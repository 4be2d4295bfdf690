#include "src/targets/target_build.h"

#include <algorithm>

#include "device/canary.h"

namespace ulpscope {
namespace {

/// The traits of an original, less those whose causes the flags of its control forbid.
Traits traits_left(Traits traits, const Documentation& original, const Documentation& control) {
  const Causes forbidden =
      original.allowed_for(user_code_subject()) - control.allowed_for(user_code_subject());
  Traits left;
  traits.for_each([&](Trait trait) {
    if ((causes_of({trait}) & forbidden).empty()) {
      left.insert(trait);
    }
  });
  return left;
}

TargetRecipe recipe_of_control(const TargetBuild& original, const FlagChange& change) {
  return original.recipe().changed(original.description().toolchain, change);
}

}  // namespace

TargetBuild::TargetBuild(TargetRecipe recipe, Canary canary, const Opener& open)
    : recipe_(std::move(recipe)), canary_(canary) {
  try {
    target_ = open ? open() : recipe_.open();
    documentation_.emplace(target_->description());
  } catch (const Error& error) {
    failure_to_open_ = std::current_exception();
    remember_failure(error);
  }
}

// Flags are appended to the open target, because a model takes flags there that its recipe refuses:
// those that undo what its hardware always does. Only the recipe can take a flag away.
TargetBuild::TargetBuild(const TargetBuild& original, const FlagChange& change)
    : TargetBuild(recipe_of_control(original, change),
                  original.canary_ == Canary::in_all ? Canary::in_all : Canary::in_none,
                  change.removed.empty()
                      ? Opener([&] { return original.target()->with_flags(change.added); })
                      : Opener()) {
  original_ = &original;
  for (const auto& [name, group] : original.groups_) {
    // A control only runs single cases, and judges are most of what there is to compile.
    for (Kernel& kernel : groups_[name].kernels = group.kernels) {
      kernel.judges.clear();
    }
  }
}

const std::shared_ptr<const Target>& TargetBuild::target() const {
  if (failure_to_open_) {
    std::rethrow_exception(failure_to_open_);
  }
  return target_;
}

const Documentation& TargetBuild::documentation() const {
  target();
  return *documentation_;
}

void TargetBuild::add_kernel(const Kernel& kernel, const std::string& group) {
  groups_[group].kernels.push_back(kernel);
}

std::vector<std::string> TargetBuild::groups() const {
  std::vector<std::string> names;
  for (const auto& [name, group] : groups_) {
    names.push_back(name);
  }
  return names;
}

const TargetBuild::Group& TargetBuild::compiled(const std::string& name) const {
  Group& group = groups_.at(name);
  group.once.run([&] {
    try {
      if (canary_ != Canary::in_none) {
        auto [module, traits] = compile_and_verify(*target(), group.kernels);
        group.module = std::move(module);
        group.traits = traits;
        return;
      }
      group.module = target()->compile(group.kernels);
      if (original_ != nullptr) {
        group.traits =
            traits_left(original_->traits(name), original_->documentation(), documentation());
      }
    } catch (const Error& error) {
      group.failure = std::current_exception();
      remember_failure(error);
    }
  });
  return group;
}

Module& TargetBuild::module(const std::string& group) const {
  const Group& built = compiled(group);
  if (built.failure) {
    std::rethrow_exception(built.failure);
  }
  return *built.module;
}

Traits TargetBuild::traits(const std::string& group) const { return compiled(group).traits; }

std::vector<std::string> TargetBuild::vector_math() const {
  std::vector<std::string> all;
  for (const auto& name : groups()) {
    if (const auto& module = compiled(name).module) {
      std::ranges::move(module->vector_math(), std::back_inserter(all));
    }
  }
  return all;
}

std::string TargetBuild::c_library() const {
  std::string fullest;
  for (const auto& name : groups()) {
    // A library among the flags is loaded only by the modules that call it.
    const auto& module = compiled(name).module;
    if (auto own = module ? module->c_library() : ""; own.size() > fullest.size()) {
      fullest = std::move(own);
    }
  }
  return fullest;
}

std::string TargetBuild::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void TargetBuild::remember_failure(const Error& error) const {
  const std::lock_guard lock(mutex_);
  if (failure_.empty()) {
    failure_ = error.what();
  }
}

TargetBuild& TargetBuild::control(const FlagChange& change) {
  if (change.empty()) {
    return *this;
  }
  std::unique_lock lock(mutex_);
  Control& control = controls_[change];
  lock.unlock();
  control.once.run([&] { control.build = new_control(change); });
  return *control.build;
}

std::unique_ptr<TargetBuild> TargetBuild::new_control(const FlagChange& change) const {
  return std::unique_ptr<TargetBuild>(new TargetBuild(*this, change));
}

}  // namespace ulpscope
