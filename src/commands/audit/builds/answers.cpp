#include "src/commands/audit/builds/answers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "device/kernels/host_protocol.h"

namespace ulpscope::audit {
namespace {

constexpr std::uint8_t case_too_slow = case_not_run - 1;

}  // namespace

Answers::Answers(std::size_t count, std::size_t outputs)
    : words_(count * outputs), endings_(count, case_not_run), uncertain_(count) {}

Words Answers::words(std::size_t index) const {
  Words all(words_.size() / size());
  for (std::size_t output = 0; output < all.size(); ++output) {
    all[output] = word(index, output);
  }
  return all;
}

bool Answers::crashed(std::size_t index) const {
  return !finished(index) && ending(index) < case_too_slow;
}
bool Answers::timed_out(std::size_t index) const { return ending(index) == case_timed_out; }
bool Answers::is_too_slow(std::size_t index) const { return ending(index) == case_too_slow; }
void Answers::mark_too_slow(std::size_t index) { endings_[index] = case_too_slow; }
bool Answers::has_late_case() const {
  return std::ranges::any_of(endings_, [](std::uint8_t ending) {
    return ending == case_timed_out || ending == case_too_slow;
  });
}
bool Answers::was_run(std::size_t index) const {
  return ending(index) != case_not_run && !is_too_slow(index);
}

std::string Answers::failure(std::size_t index) const {
  if (ending(index) == case_exited) {
    return "called exit";
  }
  if (crashed(index)) {
    return fmt::format("crashed ({})", strsignal(ending(index)));
  }
  if (is_too_slow(index)) {
    return "no result in time; it may only be slow";
  }
  return was_run(index) ? fmt::format("did not end within {} s", full_patience) : "not run";
}

void Answers::take(const KernelOutput& output, std::span<const Output> outputs,
                   std::span<const std::size_t> indices) {
  for (std::size_t index = 0; index < indices.size(); ++index) {
    const auto place = indices[index];
    endings_[place] = output.endings.empty() ? std::uint8_t{case_finished} : output.endings[index];
    uncertain_[place] = output.is_uncertain(index) ? 1 : 0;
  }
  Bits* column = words_.data();
  for (const Output& one : outputs) {
    for (std::size_t index = 0; index < indices.size(); ++index) {
      const auto from = one.word * indices.size() + index;
      const Bits high = one.format->width > 64 ? output.results[from + indices.size()] : 0;
      column[indices[index]] = finished(indices[index]) ? high << 64 | output.results[from] : 0;
    }
    column += size();
  }
  seconds_ += output.seconds;
}

}  // namespace ulpscope::audit
