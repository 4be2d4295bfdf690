#include <fmt/core.h>

#include <bit>

#include "support/text.h"
#include "tests/audit/audit_harness.h"

// check draws the cases from its seed. The other commands then run each of its witnesses.
namespace ulpscope::test {
namespace {

struct CommandVerdict {
  std::string got;
  Names causes;
  std::optional<double> error;
};

/// audit compares values, and so has nothing to say of these two.
Names of_values(Names kinds) {
  kinds.erase("missing-flags");
  kinds.erase("nan-payload");
  return kinds;
}

std::optional<double> finite_error(const Json& result, const char* key) {
  const bool has_one = result.contains(key) && result.at(key).is_number();
  return has_one ? std::optional(result.at(key).get<double>()) : std::nullopt;
}

Words assignments(const Json& witness) {
  Words all;
  for (const auto& input : witness.at("inputs")) {
    all.push_back(fmt::format("{}={}", "ab"[all.size()], input.get<std::string>()));
  }
  return all;
}

CommandVerdict by_explain(const std::string& target, const std::string& expression,
                          const Json& witness, const std::string& rounding = "nearest") {
  const auto record =
      run_json(fmt::format("explain {} -t {} --rounding {}", expression, target, rounding),
               assignments(witness))
          .record;
  const auto& result = record.at("results").at(0);
  return {result.at("got"), of_values(result.at("causes")), finite_error(result, "ulp_error")};
}

CommandVerdict by_sweep(const std::string& target, const std::string& op, const Json& witness) {
  const auto bits = std::stoul(witness.at("inputs").at(0).get<std::string>(), nullptr, 16);
  const auto input =
      fmt::format("{:a}", double{std::bit_cast<float>(static_cast<std::uint32_t>(bits))});
  const auto record =
      run_json(fmt::format("sweep {0} -t {1} --range {2}:{2}", op, target, input)).record;
  const auto& result = record.at("results").at(0);
  return {witness.at("got"), of_values(kinds_in(result)),
          result.contains("worst") ? finite_error(result, "max_ulp_error") : std::nullopt};
}

CommandVerdict in_audit(const Json& witness, const std::string& target) {
  CommandVerdict verdict{got(witness, target),
                         {},
                         finite_error(entry(witness.at("results"), "target", target), "ulp_error")};
  for (const auto& cause : witness.at("explanations")) {
    if (cause.at("targets").get<Names>().contains(target)) {
      verdict.causes.insert(cause.at("kind"));
    }
  }
  return verdict;
}

void expect_same(const CommandVerdict& one, const CommandVerdict& explained) {
  EXPECT_EQ(one.got, explained.got);
  EXPECT_EQ(one.causes, explained.causes);
  if (one.error && explained.error) {
    EXPECT_NEAR(*one.error, *explained.error, 1e-6 * (1 + *explained.error));
  }
}

/// Returns the kinds on which the commands were compared.
Names compare_commands(const std::string& target, const std::string& op,
                       const std::string& expression) {
  const auto checked =
      run_json(fmt::format("check --format f32 --seed 7 --op {} -t {}", op, target)).record;
  const auto& result = result_for(checked, target, op + " f32");
  std::vector<std::pair<std::string, Json>> cases{{"", result.at("worst")}};
  for (const auto& deviation : result.at("deviations")) {
    for (const auto& variant : deviation.at("variants")) {
      if (!of_values({deviation.at("kind")}).empty()) {
        cases.emplace_back(deviation.at("kind"), variant.at("witness"));
      }
    }
  }
  Words points;
  for (const auto& [kind, witness] : cases) {
    points.insert(points.end(), {"--at", join(assignments(witness), ",")});
  }
  const auto audited =
      run_json(fmt::format("audit --expr {} -t gcc:strict -t {}", expression, target), points)
          .record;
  Names compared;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    const auto& [kind, witness] = cases[index];
    SCOPED_TRACE(fmt::format("{} on {} at {}", expression, target, witness.dump()));
    const CommandVerdict explained = by_explain(target, expression, witness);
    EXPECT_EQ(witness.at("got"), explained.got);
    if (kind.empty()) {
      EXPECT_NEAR(explained.error.value_or(-1), result.at("max_ulp_error"), 1e-6);
    } else {
      EXPECT_THAT(explained.causes, testing::Contains(kind));
    }
    if (const auto& seen = audited.at("witnesses").at(index); seen.at("differs")) {
      expect_same(in_audit(seen, target), explained);
      compared.insert(explained.causes.begin(), explained.causes.end());
    }
    if (witness.at("inputs").size() == 1) {
      expect_same(by_sweep(target, op, witness), explained);
    }
  }
  return compared;
}

TEST(CommandsAgree, OnACpuThatFlushes) {
  SKIP_IF(missing_program("clang++"));
  const Names flushing{"flushed-input", "flushed-result"};
  EXPECT_EQ(compare_commands("gcc:ftz", "mul", "a*b"), flushing);
  EXPECT_THAT(compare_commands("gcc:ftz", "log", "log(a)"), testing::Contains("flushed-input"));
}

TEST(CommandsAgree, OnAGpuUnderFastMath) {
  SKIP_IF(missing_program("clang++"));
  SKIP_IF(missing_nvrtc());
  EXPECT_THAT(compare_commands("sm_90:fast-math", "div", "a/b"),
              testing::IsSupersetOf({"reciprocal", "flushed-input"}));
  EXPECT_THAT(compare_commands("sm_90:fast-math", "exp", "exp(a)"),
              testing::Contains("approximation"));
}

TEST(CommandsAgree, ThatACorrectlyRoundedOverflowHasNoError) {
  const Json overflow{{"inputs", {"3e38", "4"}}};
  const CommandVerdict explained = by_explain("host:strict", "a*b", overflow, "zero");
  EXPECT_EQ(explained.got, "0x7f7fffff");
  EXPECT_EQ(explained.error, 0);
  const auto checked =
      run_json("check --op mul --format f32 --rounding zero -t host:strict").record;
  EXPECT_LT(result_for(checked, "host:strict", "mul f32 zero").at("max_ulp_error"), 1.001);
}

}  // namespace
}  // namespace ulpscope::test
