#include "device/cuda/nvrtc.h"
#include "src/commands/check/record/findings.h"
#include "src/commands/check/studies/reduction_judge.h"
#include "src/targets/recipe.h"
#include "tests/harness.h"
#include "vectors/conditioned_terms.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

using namespace check;

const Json& by_method(const Json& record, const std::string& target, const std::string& op,
                      const std::string& method) {
  for (const auto& result : record.at("results")) {
    if (result.at("target") == target && result.at("op") == op && result.at("method") == method) {
      return result;
    }
  }
  throw std::runtime_error("no result for " + method);
}

TEST(ConditionedTerms, HaveTheChosenConditionNumber) {
  for (const bool is_dot : {false, true}) {
    for (const double condition : {1.0, 1e3, 1e12, 1e30}) {
      const auto total = exact_total(f32, conditioned_terms(f32, is_dot, 5000, condition, 1));
      EXPECT_NEAR(total.magnitude / to_double(total.value) / condition, 1, 0.1) << condition;
    }
  }
}

/// Few terms from anywhere in the range, with ties, cancellation, underflow and overflow.
void expect_exact_sums_are_correctly_rounded(const std::string& target) {
  for (const Format* format : {&f32, &f64}) {
    for (const bool is_dot : {false, true}) {
      const auto reducer = open_reducer(recipe_for(target, {}), *format, is_dot);
      for (std::uint64_t trial = 0; trial < 150; ++trial) {
        Sampler draw(*format, Random(2, trial));
        const auto count = static_cast<std::size_t>(draw.between(1, 5));
        const int top = std::min(draw.result_exponent(), format->max_exponent) / (is_dot ? 2 : 1);
        Terms terms{BitArray(*format, count), BitArray(*format, is_dot ? count : 0)};
        for (BitArray* array : {&terms.a, &terms.b}) {
          for (std::size_t index = 0; index < array->size(); ++index) {
            const int below = draw.coin() ? 0 : draw.between(0, 60);
            array->set(index, encode(*format, draw.with_exponent(top - below), Rounding::zero));
          }
        }
        reducer->load(terms);
        ASSERT_EQ(reducer->run(Method::exact, reducer->launches()[trial % 4], 1).front().bits,
                  static_cast<Word>(encode(*format, exact_total(*format, terms).value)))
            << format->name << " " << is_dot << " " << trial;
      }
    }
  }
}

TEST(Reductions, TheExactSumIsCorrectlyRoundedOnTheHost) {
  expect_exact_sums_are_correctly_rounded("host");
}

TEST(Reductions, OnTheHostOnlyMethodsOfFixedOrderIgnoreTheThreadCount) {
  const auto checked = run_json("check --op sum,dot -t host --terms 20001 --repeat 2");
  EXPECT_EQ(checked.status, 0) << checked.err;
  for (const char* op : {"sum", "dot"}) {
    const auto result = [&](const char* method) {
      return by_method(checked.record, "host", op, method);
    };
    EXPECT_EQ(result("sequential").at("reproducibility"), "reproducible");
    EXPECT_EQ(result("pairwise").at("reproducibility"), "reproducible");
    EXPECT_EQ(result("vectorised").at("reproducibility"), "fixed-launch");
    EXPECT_EQ(kinds_in(result("sequential")), Names{"order-dependent"});
    EXPECT_EQ(result("exact").at("misrounded"), 0);
    EXPECT_EQ(result("exact").at("depends_on_order"), false);
    EXPECT_LT(result("compensated").at("max_ulp_error"), 2);
    EXPECT_GT(result("sequential").at("max_ulp_error"), 10);
  }
}

TEST(Reductions, FastMathDefeatsCompensationButNotTheExactSum) {
  const auto checked = run_json("check --op sum -t host:fast-math -t host:ftz --terms 20001");
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_GT(by_method(checked.record, "host:fast-math", "sum", "compensated").at("max_ulp_error"),
            10);
  EXPECT_EQ(by_method(checked.record, "host:ftz", "sum", "pairwise").at("flushes_subnormals"),
            true);
  const auto& exact = by_method(checked.record, "host:fast-math", "sum", "exact");
  EXPECT_EQ(exact.at("flushes_subnormals"), false);
  EXPECT_EQ(exact.at("same_bits_as"), Json::array({"host:ftz"}));
}

/// Stands for the CPU's program. It gives the correctly rounded sum, and in a launch of two threads
/// `fault(1, run)` last places more.
class PlantedSums : public Executable {
 public:
  explicit PlantedSums(Word (*fault)(unsigned, std::uint64_t)) : fault_(fault) {}

  LaunchResult run(const Launch& launch) override {
    Terms terms{BitArray(f32, launch.arguments[2].number), BitArray(f32, 0)};
    std::ranges::copy(launch.arguments[0].bytes, terms.a.bytes().begin());
    const auto sum = static_cast<Word>(encode(f32, exact_total(f32, terms).value));
    auto* written = reinterpret_cast<Word*>(launch.arguments[4].bytes.data());
    for (std::uint64_t run = 0; run < launch.arguments[3].number; ++run) {
      written[2 * run] = sum + fault_(launch.block.x == 2 ? 1 : 0, run);
    }
    return {};
  }

 private:
  Word (*fault_)(unsigned, std::uint64_t);
};

Result planted(Method method, Word (*fault)(unsigned, std::uint64_t)) {
  Reducer reducer({}, f32, std::make_unique<PlantedSums>(fault));
  Progress progress;
  return examine_reducer(reducer, {f32, conditioned_terms(f32, false, 1000, 1, 1)}, {method}, 3,
                         progress)
      .front();
}

TEST(Reductions, TellPlantedKindsOfVariationApart) {
  const auto by_launch = [](unsigned launch, std::uint64_t /*run*/) { return Word{launch}; };
  const auto by_run = [](unsigned launch, std::uint64_t run) { return launch * run; };
  EXPECT_EQ(planted(Method::atomic, by_launch).study->reduction->reproducibility, "fixed-launch");
  const auto varying = planted(Method::atomic, by_run);
  EXPECT_EQ(varying.study->reduction->reproducibility, "run-to-run");
  EXPECT_EQ(varying.study->reduction->spread_ulps, 2);
  EXPECT_THAT(findings_in(varying, {}), testing::IsEmpty());
}

TEST(Reductions, AResultBeyondItsMethodsBoundIsAFinding) {
  const auto one_place = [](unsigned launch, std::uint64_t /*run*/) { return Word{launch}; };
  const auto far = [](unsigned launch, std::uint64_t /*run*/) { return Word{launch} * 30; };
  EXPECT_EQ(findings_in(planted(Method::exact, one_place), {}).size(), 1);
  EXPECT_EQ(findings_in(planted(Method::pairwise, far), {}).size(), 1);
  EXPECT_EQ(findings_in(planted(Method::sequential, far), {}).size(), 0);
}

TEST(Reductions, RefuseWhatTheyCannotDo) {
  for (const auto& [words, message] : std::vector<std::pair<std::string, std::string>>{
           {"--op sum --method kahn", "no method 'kahn'"},
           {"--op sum --format f16", "take f32 or f64"},
           {"--op sum --repeat 1", "--repeat takes a whole number from 2"},
           {"--op sum --condition 0.5", "--condition takes numbers from 1"},
           {"--op sum -t sm_90", "not modelled"},
           {"--op sum -t host --method atomic-shared --terms 9", "only a GPU has shared memory"},
           {"--op add --repeat 3", "only with --op sum or dot"}}) {
    EXPECT_TRUE(is_refused(run_json("check " + words), message)) << words;
  }
}

TEST(Reductions, CompileForTheGpu) {
  SKIP_IF(missing_nvrtc());
  EXPECT_FALSE(
      compile_reductions(nvrtc::options_for(80, {"-DREDUCTION_BITS=64", "-DREDUCTION_DOT=1"}))
          .empty());
}

TEST(Reductions, CompileWithoutTheAtomicAdditionThatOldCardsLack) {
  SKIP_IF(missing_nvrtc());
  const int oldest = nvrtc::release().first < 13 ? 50 : 75;
  auto options = nvrtc::options_for(oldest, {"-DREDUCTION_BITS=64", "-DREDUCTION_DOT=0"});
  options.emplace_back("-DREDUCTION_BY_EXCHANGE");
  EXPECT_FALSE(compile_reductions(options).empty());
}

TEST(GpuReductions, AddingByExchangeLosesNoTerm) {
  SKIP_IF(missing_gpu());
  const auto checked = run_json("check --op sum,dot --format f64 --method atomic,atomic-shared",
                                {"-t", "cuda:-DREDUCTION_BY_EXCHANGE"});
  EXPECT_EQ(checked.status, 0) << checked.err;
  EXPECT_EQ(checked.record.at("results").size(), 4);
}

TEST(GpuReductions, TheExactSumIsCorrectlyRounded) {
  SKIP_IF(missing_gpu());
  expect_exact_sums_are_correctly_rounded("cuda");
}

TEST(GpuReductions, TheAtomicSumVariesAndTheExactOneEqualsTheCpus) {
  SKIP_IF(missing_gpu());
  const auto checked = run_json("check --op sum --repeat 20");
  EXPECT_EQ(checked.status, 0) << checked.err;
  const auto result = [&](const char* method) {
    return by_method(checked.record, "cuda", "sum", method);
  };
  EXPECT_EQ(result("atomic").at("reproducibility"), "run-to-run");
  EXPECT_EQ(result("atomic").at("flushes_subnormals"), true);
  EXPECT_EQ(result("atomic-shared").at("flushes_subnormals"), false);
  EXPECT_EQ(result("warp-tree").at("reproducibility"), "fixed-launch");
  for (const char* method : {"sequential", "pairwise", "exact"}) {
    EXPECT_EQ(result(method).at("same_bits_as"), Json::array({"host"})) << method;
  }
}

}  // namespace
}  // namespace ulpscope::test
