#pragma once

#include "device/kernel.h"
#include "src/commands/audit/builds/audited_function.h"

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

/// A patience is the time, in seconds, after which a CPU gives up on one case. This one is for a
/// point that the user gave, or that is to be reported.
inline constexpr double full_patience = 1;
/// A point that the user gave is tried once more with this, if it may only be slow.
inline constexpr double last_patience = 5;

}  // namespace ulpscope::audit
