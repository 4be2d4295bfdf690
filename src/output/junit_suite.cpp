#include "src/output/junit_suite.h"

#include <fmt/core.h>

#include "src/output/markup.h"
#include "support/text.h"

namespace ulpscope {

void JunitSuite::add(const std::string& target, const std::string& name, std::string_view outcome,
                     const std::vector<std::string>& messages) {
  ++tests_;
  cases_ +=
      fmt::format(R"(<testcase classname="{}" name="{}")", markup_text(target), markup_text(name));
  if (messages.empty()) {
    cases_ += "/>\n";
    return;
  }
  if (outcome == "failure") {
    ++failures_;
  } else if (outcome == "error") {
    ++errors_;
  } else {
    ++skipped_;
  }
  cases_ += fmt::format("><{0} message=\"{1}\">{2}</{0}></testcase>\n", outcome,
                        markup_text(messages.front()), markup_text(join(messages, "\n")));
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
      markup_text(command), tests_, failures_, errors_, skipped_, cases_);
}

std::string junit_with_not_done(std::string junit, const std::vector<std::string>& not_done) {
  if (not_done.empty()) {
    return junit;
  }
  JunitSuite suite;
  suite.add("ulpscope", "everything that was asked for was done", "error", not_done);
  const auto added = suite.text("status");
  return junit.substr(0, junit.rfind("</testsuites>")) + added.substr(added.find("<testsuite "));
}

}  // namespace ulpscope
