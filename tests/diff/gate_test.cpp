#include <cmath>

#include "tests/arrays/samples.h"
#include "tests/harness.h"
#include "vectors/sampler.h"

// The limits that come from numpy, and the one against a reference.
namespace ulpscope::test {
namespace {

class DiffLimits : public testing::Test {
 protected:
  Finished compare(const std::string& a, const std::string& b, const std::string& options) {
    return run_json("diff " + options, {scratch.write("a", a), scratch.write("b", b)});
  }

  Json failing(const std::string& a, const std::string& b, const std::string& options) {
    return compare(a, b, options).record.at("results").at(0).at("failing");
  }

  /// numpy.isclose's expression, in the arrays' own type, on values at the very limit.
  template <class Float>
  void expect_numpys_count(Float rtol, Float atol) {
    Random random(1);
    std::vector<Float> a;
    std::vector<Float> b;
    int expected = 0;
    for (int index = 0; index < 5000; ++index) {
      b.push_back(index % 50 == 0
                      ? 0
                      : static_cast<Float>(std::ldexp(random.fraction() - 0.5, index % 20 - 10)));
      const Float limit = atol + rtol * std::abs(b.back());
      a.push_back(b.back() + (random.coin() ? limit : -limit));
      expected += std::abs(a.back() - b.back()) <= limit ? 0 : 1;
    }
    ASSERT_GT(expected, 100);
    const auto options = fmt::format("--rtol {} --atol {}", rtol, atol);
    EXPECT_EQ(failing(npy(a), npy(b), options), expected) << options;
    EXPECT_EQ(failing(npy(a), npy(b), options + " --abs 0"), expected) << options;
  }

  Scratch scratch;
};

TEST_F(DiffLimits, RtolAndAtolRoundAsNumpyDoes) {
  for (const auto& [rtol, atol] : {std::pair{1e-5, 1e-8}, {1e-3, 0.0}, {0.0, 0.1}, {2.5, 1e-3}}) {
    expect_numpys_count(rtol, atol);
    expect_numpys_count(static_cast<float>(rtol), static_cast<float>(atol));
  }
  // In binary16, numpy rounds this atol up to the step above 1.
  const auto half = [](std::uint16_t bits) {
    return npy("<f2", "1,", bytes_of(std::vector{bits}));
  };
  EXPECT_EQ(failing(half(0x3c01), half(0x3c00), "--atol 0.0009765"), 0);
  EXPECT_EQ(failing(half(0x3c01), half(0x3c00), "--atol 0.000976"), 1);
}

TEST_F(DiffLimits, RtolAndAtolAddUpAndGoByTheSecondFile) {
  const auto one = npy(std::vector{1.0});
  const auto two = npy(std::vector{2.0});
  EXPECT_EQ(compare(one, two, "--rtol 0.5").status, 0);
  EXPECT_EQ(compare(two, one, "--rtol 0.5").status, 1);
  EXPECT_EQ(compare(two, one, "--rtol 0.5 --atol 0.5").status, 0);
  EXPECT_EQ(compare(two, one, "--rel 0.25 --abs 0.75").status, 1);
  EXPECT_EQ(compare(one, npy(std::vector{HUGE_VAL}), "--rtol 9 --atol 1e300").status, 1);
  EXPECT_EQ(compare("u,v\n1.5,1.5\n", "u,v\n1.6,1.9\n", "--atol 0.2 --atol v=0.5").status, 0);
  EXPECT_EQ(compare("u,v\n1.5,1.5\n", "u,v\n1.6,1.9\n", "--atol 0.2 --atol u=0.5").status, 1);
}

TEST_F(DiffLimits, BMayBeSoManyTimesAsFarFromTheReferenceAsA) {
  const auto ref = "--ref " + scratch.write("ref", npy(std::vector{1.0, 2.0, 3.0}));
  const auto a = npy(std::vector{1.25F, 2.0F, 3.0F});
  const auto b = npy(std::vector{1.0F, 2.5F, 2.25F});
  EXPECT_EQ(compare(a, b, ref + " --ref-factor 3").status, 0);
  EXPECT_EQ(failing(a, b, ref + " --ref-factor 1.9"), 2);
  const auto twice = compare(a, b, ref + " --ref-factor 2");
  EXPECT_EQ(twice.status, 1);
  EXPECT_EQ(twice.record.at("results").at(0).at("first_failure").at("index"), Json{2});
  EXPECT_EQ(compare(a, b, ref + " --ref-factor 2 --abs 0.75").status, 0);
  EXPECT_EQ(failing(a, npy(std::vector{1.0F, NAN, 3.0F}), ref + " --ref-factor 1e9"), 1);
  EXPECT_EQ(failing(npy(std::vector{HUGE_VALF, 2.0F, 3.0F}), b, ref + " --ref-factor 1e9"), 3);
  const auto path = scratch.write("a", a);
  EXPECT_TRUE(is_refused(run({"diff", path, path, "--ref-factor", "2"}), "give it with --ref"));
  EXPECT_TRUE(
      is_refused(run({"diff", path, path, "--ref", path, "--ref-factor", "0.5"}), "1 or more"));
}

TEST_F(DiffLimits, TheErrorOfHugeValuesExcusesNoneInFarSmallerOnes) {
  for (const double mask : {1e20, -12345.678}) {
    for (const int every : {1000, 2, -10, -1000}) {  // Below zero, only every so many is data.
      Random random(1);
      std::vector<double> exact;
      std::vector<float> a;
      std::vector<float> near;
      std::vector<float> wrong;
      int data = 0;
      for (int index = 0; index < 1000; ++index) {
        const bool is_masked = (index % every == 0) == (every > 0);
        data += is_masked ? 0 : 1;
        exact.push_back(is_masked ? mask : 1 + random.fraction());
        a.push_back(static_cast<float>(exact.back() + 1e-6));
        near.push_back(static_cast<float>(exact.back() - 1.5e-6));
        wrong.push_back(static_cast<float>(exact.back() + 1e-4));
      }
      const auto options = "--ref-factor 2 --ref " + scratch.write("ref", npy(exact));
      EXPECT_EQ(failing(npy(a), npy(near), options), 0) << mask << " " << every;
      EXPECT_EQ(failing(npy(a), npy(wrong), options), data) << mask << " " << every;
    }
  }
  const auto options = "--ref-factor 2 --ref " + scratch.write("ref", npy(std::vector{0.0, 1e20}));
  EXPECT_EQ(failing(npy(std::vector{0.0F, 1e20F}), npy(std::vector{5.0F, 1e20F}), options), 1);
}

TEST_F(DiffLimits, AValueNearZeroMayHaveTheErrorOfTheOthers) {
  const auto exact = npy(std::vector{1.0, -0.5, 0.7, 0.3, 2e-3, 0.0});
  EXPECT_EQ(failing(npy(std::vector{1.001, -0.5, 0.7, 0.3, 2e-3, 0.0}),
                    npy(std::vector{1.0, -0.5, 0.7, 0.3, 3.5e-3, 1e-3}),
                    "--ref-factor 2 --ref " + scratch.write("ref", exact)),
            0);
}

TEST_F(DiffLimits, RtolAndAtolGoByTheModulusOfAComplexNumber) {
  const auto number = [](double real, double imaginary) {
    return npy("<c16", "1,", bytes_of(std::vector{real, imaginary}));
  };
  EXPECT_EQ(failing(number(3, 4), number(0, 0), "--atol 5"), 0);
  EXPECT_EQ(failing(number(3, 4), number(0, 0), "--atol 4.9"), 2);
  EXPECT_EQ(failing(number(3, 4), number(0, 0), "--atol 4.9 --abs 3"), 1);
  EXPECT_EQ(failing(number(1, 1e-17), number(1, 0), "--rtol 1e-12"), 0);
  EXPECT_EQ(failing(number(1, NAN), number(1, 0), "--atol 1e300"), 1);
  const auto ref = " --ref-factor 2 --ref " + scratch.write("ref", number(3, 4));
  EXPECT_EQ(failing(number(3, 4), number(0, 0), "--atol 4.9" + ref), 2);
}

}  // namespace
}  // namespace ulpscope::test
