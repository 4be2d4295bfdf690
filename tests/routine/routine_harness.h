#pragma once

#include "support/text.h"
#include "tests/audit/audit_harness.h"

namespace ulpscope::test {

inline const std::string fusing = " -t gcc -t gcc:fma ";

class RoutineTest : public testing::Test {
 protected:
  void SetUp() override { SKIP_IF(missing_nvrtc()); }

  /// On gcc and sm_90, unless `words` names targets.
  static Finished audit_file(const std::string& file, const std::string& words,
                             const Words& settings = {}) {
    const auto targets = words.find("-t ") == std::string::npos ? " -t gcc -t sm_90 " : " ";
    const auto cases =
        words.find("--at ") == std::string::npos && words.find("--inputs ") == std::string::npos
            ? " --cases 14"
            : "";
    return run_json("audit" + (cases + (targets + words)), {file}, settings);
  }

  Finished audit_source(const std::string& source, const std::string& words,
                        const Words& settings = {}) const {
    return audit_file(scratch_.write("port.cu", source + "\n"), words, settings);
  }

  /// Or else the error.
  static std::string verdict_of(const Finished& finished) {
    return finished.record.is_null()
               ? finished.err
               : finished.record.at("functions").at(0).value("verdict", finished.err);
  }
  static const Json& routine_of(const Finished& finished) {
    return finished.record.at("functions").at(0).at("routine");
  }
  static const Json& finding_of(const Finished& finished) {
    return routine_of(finished).at("findings").at(0);
  }
  static std::string summary_of(const Finished& finished) {
    return routine_of(finished).at("summary");
  }

  static std::vector<int> lines_in(const Json& finding) {
    std::vector<int> lines;
    for (const auto& place : finding.at("places")) {
      lines.push_back(place.at("line"));
    }
    return lines;
  }

  Scratch scratch_;
};

}  // namespace ulpscope::test
