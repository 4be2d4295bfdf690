#include "src/record/junit_suite.h"

#include <fmt/core.h>

#include "support/text.h"

namespace ulpscope {
namespace {

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char byte : text) {
    const bool is_control = static_cast<unsigned char>(byte) < ' ';
    if (byte == '\n' || std::string_view("<>&\"'").find(byte) != std::string_view::npos) {
      safe += fmt::format("&#{};", static_cast<int>(byte));
    } else {
      safe += is_control ? ' ' : byte;  // XML 1.0 cannot hold most control characters at all.
    }
  }
  return safe;
}

}  // namespace

void JunitSuite::add(const std::string& target, const std::string& name, std::string_view outcome,
                     const std::vector<std::string>& messages) {
  ++tests_;
  cases_ += fmt::format(R"(<testcase classname="{}" name="{}")", escaped(target), escaped(name));
  if (messages.empty()) {
    cases_ += "/>\n";
    return;
  }
  ++(outcome == "failure" ? failures_ : outcome == "error" ? errors_ : skipped_);
  cases_ += fmt::format("><{0} message=\"{1}\">{2}</{0}></testcase>\n", outcome,
                        escaped(messages.front()), escaped(join(messages, "\n")));
}

void JunitSuite::add_shortfalls(const std::vector<Skipped>& skipped, bool were_named,
                                bool interrupted) {
  for (const auto& [target, reason] : skipped) {
    add(target, "all", were_named ? "error" : "skipped", {reason});
  }
  if (interrupted) {
    add("ulpscope", "run", "error", {"interrupted before all cases had run"});
  }
}

std::string JunitSuite::text(std::string_view command) const {
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"ulpscope {}\" "
      "tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n{}</testsuite>\n</testsuites>\n",
      command, tests_, failures_, errors_, skipped_, cases_);
}

}  // namespace ulpscope
