#include "src/record/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "src/record/findings.h"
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

class Suite {
 public:
  /// `outcome` is "failure", "error" or "skipped"; without messages the case passed.
  void add(const std::string& target, const std::string& name, std::string_view outcome,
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

  std::string text() const {
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"ulpscope "
        "check\" "
        "tests=\"{}\" failures=\"{}\" errors=\"{}\" "
        "skipped=\"{}\">\n{}</testsuite>\n</testsuites>\n",
        tests_, failures_, errors_, skipped_, cases_);
  }

 private:
  std::string cases_;
  int tests_ = 0;
  int failures_ = 0;
  int errors_ = 0;
  int skipped_ = 0;
};

}  // namespace

std::string record_as_junit(const Record& record) {
  Suite suite;
  auto changes = record.baseline ? record.baseline->changes : std::vector<Change>{};
  for (const auto& result : record.results) {
    auto messages = findings_in(result, record.request);
    if (record.baseline) {
      const auto change = std::ranges::find_if(changes, [&](const Change& one) {
        return std::tie(one.target, one.op, one.format, one.rounding) ==
               std::tie(result.target, result.op, result.format, result.rounding);
      });
      messages = change == changes.end() ? std::vector<std::string>{} : change->differences;
      changes.erase(change, change == changes.end() ? change : change + 1);
    }
    suite.add(result.target + (result.origin == "modelled" ? " (modelled)" : ""),
              describe_subject(result.op, result.format, result.rounding) +
                  (result.file ? " " + result.file->file : ""),
              "failure", messages);
  }
  for (const auto& [target, op, format, rounding, differences] : changes) {
    suite.add(target, describe_subject(op, format, rounding), "failure", differences);
  }
  for (const auto& [target, reason] : record.skipped) {
    const bool was_named = std::ranges::count(record.request.targets, target) != 0;
    suite.add(target, "all", was_named ? "error" : "skipped", {reason});
  }
  if (record.interrupted) {
    suite.add("ulpscope", "run", "error", {"interrupted before all cases had run"});
  }
  return suite.text();
}

}  // namespace ulpscope
