#include "device/cuda/settled_ptx.h"

#include "device/host/loaded_code.h"

namespace ulpscope {

namespace {

constexpr int most_questions = 24;

/// The places must be in descending order.
std::string with_fusion_forbidden(std::string ptx, const std::vector<std::size_t>& places) {
  for (const std::size_t place : places) {
    ptx.insert(place + std::string_view("add.").size(), "rn.");
  }
  return ptx;
}

}  // namespace

std::optional<std::string> settled_ptx(
    const std::string& ptx, const ptx::Program& program,
    const std::function<std::string(const std::string&)>& machine_code_of) {
  std::set<std::size_t, std::greater<>> doubted;
  for (const ptx::Step& step : program.steps) {
    const auto op = std::string_view(ptx).substr(step.op == "doubt" ? step.text_offset : 0, 4);
    if (op == "add." || op == "sub.") {
      doubted.insert(step.text_offset);
    }
  }
  if (doubted.empty()) {
    return std::nullopt;
  }
  const auto as_it_is = digest_of_sections(machine_code_of(ptx));
  std::vector<std::size_t> settled;
  std::vector<std::vector<std::size_t>> groups{{doubted.begin(), doubted.end()}};
  for (int question = 0; question < most_questions && !groups.empty(); ++question) {
    const auto group = std::move(groups.back());
    groups.pop_back();
    auto more = settled;
    more.insert(more.end(), group.begin(), group.end());
    if (digest_of_sections(machine_code_of(with_fusion_forbidden(ptx, more))) == as_it_is) {
      settled = more;
    } else if (group.size() > 1) {
      const auto middle = group.begin() + std::ssize(group) / 2;
      groups.insert(groups.end(), {{middle, group.end()}, {group.begin(), middle}});
    }
  }
  return with_fusion_forbidden(ptx, settled);
}

}  // namespace ulpscope
