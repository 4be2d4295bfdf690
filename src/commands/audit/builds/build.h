#pragma once

#include <mutex>

#include "device/canary.h"
#include "src/commands/audit/builds/target_source.h"
#include "src/targets/recipe.h"
#include "support/once.h"

namespace ulpscope::audit {

/// Many points, one after another.
struct Points {
  std::size_t words;
  std::size_t count = 0;
  Words all{};

  WordSpan operator[](std::size_t index) const {
    return std::span(all).subspan(index * words, words);
  }
  void add(WordSpan point) {
    all.insert(all.end(), point.begin(), point.end());
    ++count;
  }
};

/// What one build gave for some points.
class Answers {
 public:
  Answers() = default;
  Answers(std::size_t count, std::size_t outputs);

  std::size_t size() const { return endings_.size(); }
  Bits word(std::size_t index, std::size_t output) const { return words_[output * size() + index]; }
  Words words(std::size_t index) const;
  std::uint8_t ending(std::size_t index) const { return endings_[index]; }
  bool finished(std::size_t index) const { return endings_[index] == 0; }
  bool crashed(std::size_t index) const;
  bool timed_out(std::size_t index) const;
  /// Such a case counts as not run: it had no result in time, but may well have one.
  bool is_too_slow(std::size_t index) const;
  void mark_too_slow(std::size_t index);
  /// Whether any case timed out or is too slow.
  bool has_late_case() const;
  bool was_run(std::size_t index) const;
  bool is_uncertain(std::size_t index) const { return uncertain_[index] != 0; }
  /// Why the case has no result.
  std::string failure(std::size_t index) const;
  double seconds() const { return seconds_; }

  /// Takes the output of one run as the answers at `indices`.
  void take(const KernelOutput& output, std::span<const Output> outputs,
            std::span<const std::size_t> indices);

 private:
  Words words_;
  std::vector<std::uint8_t> endings_;
  std::vector<std::uint8_t> uncertain_;
  double seconds_ = 0;
};

/// How long a CPU waits for a point that the user gave, or that is to be reported.
inline constexpr double full_patience = 1;
/// And once more for a point that the user gave, if it may only be slow.
inline constexpr double last_patience = 5;

/// The function as one target compiles it. Any thread may use it.
class Build {
 public:
  /// Never throws `Error`: see `failure`. A control has no canary of its own.
  Build(const AuditedFunction& function, TargetRecipe recipe, const Build* controlled = nullptr);
  ~Build();

  const std::string& name() const { return recipe_.spec.text; }
  const TargetRecipe& recipe() const { return recipe_; }
  bool is_open() const { return target_ != nullptr; }
  const TargetDescription& description() const { return target_->description(); }
  Traits traits() const { return traits_; }
  std::vector<std::string> vector_math() const;
  std::string c_library() const;

  /// Why it did not open or compile, or stopped running; else empty.
  std::string failure() const;

  /// Whether that failure only says that this target cannot stand for the user's own build, or that
  /// it was too slow. It is then no finding.
  bool is_unfit() const;

  /// A CPU gives up on a case after `patience` seconds, and a model after as much work. A GPU
  /// cannot, so both leave out the cases that did not finish in one of `before`. After a failure no
  /// case is run. One point that took long with full patience is remembered.
  Answers run(const Points& points, double patience, std::span<const Answers* const> before = {});

  /// The same with other flags, compiled when first asked for.
  Build& control(const FlagChange& change);

  const MacroValues& macros();
  /// The function as the reference reads it under those macros. It lives as long as the build.
  const AuditedFunction& source_under(const MacroValues& macros);

  /// See `OwnResult`.
  std::optional<Real> own_result(const Operation& operation, const Format& format,
                                 std::span<const Real> operands);

 private:
  struct Control {
    Once once;
    std::unique_ptr<Build> build;
  };

  Answers run_anew(const Points& points, double patience, std::span<const Answers* const> before);
  KernelOutput run_watched(const Kernel& kernel, Cases cases);
  void compile_library();

  const AuditedFunction& function_;
  TargetRecipe recipe_;
  std::unique_ptr<Target> target_;
  Kernel kernel_;
  std::shared_ptr<Module> module_;
  Traits traits_;
  mutable std::mutex mutex_;
  std::string failure_;
  bool is_unfit_ = false;
  std::map<Words, std::pair<double, Answers>> slow_points_;  // With the patience that they had.
  std::map<FlagChange, Control> controls_;
  std::mutex sources_mutex_;
  std::optional<MacroValues> macros_;
  std::map<MacroValues, AuditedFunction> sources_;
  Once library_once_;
  std::unique_ptr<Module> library_;
  std::map<std::tuple<const Operation*, const Format*, std::vector<Bits>>, Bits> own_results_;
};

/// Whether a GPU is still in a loop that never ended. The process must then end without cleaning
/// up, which would wait for it.
bool has_stuck_device();

}  // namespace ulpscope::audit
