#include <algorithm>
#include <cmath>

#include "tests/arrays/samples.h"
#include "tests/harness.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;
using Floats = std::vector<float>;
using Doubles = std::vector<double>;

Finished diff(const std::string& a, const std::string& b, const std::string& options = "",
              const std::string& extension = "") {
  const Scratch scratch;
  return run_json("diff " + options,
                  {scratch.write("a" + extension, a), scratch.write("b" + extension, b)});
}

Json only_result(const Finished& finished) { return finished.record.at("results").at(0); }
std::string problem_in(const Finished& finished) {
  return finished.record.at("problems").at(0).at("message");
}

float stepped(float value, int steps) {
  return std::bit_cast<float>(std::bit_cast<std::int32_t>(value) + steps);
}

Floats drawn(std::size_t count, std::uint64_t seed = 1) {
  Random random(seed);
  Floats values(count);
  std::ranges::generate(values, [&] {
    return static_cast<float>(static_cast<std::int64_t>(random.next())) * 0x1p-62F;
  });
  return values;
}

template <class Value, class Change>
auto changed(const std::vector<Value>& values, const Change& change) {
  std::vector<decltype(change(values[0]))> results(values.size());
  std::ranges::transform(values, results.begin(), change);
  return results;
}

std::string printed(const Floats& values, const char* style) {
  std::string text;
  for (const double value : values) {
    text += fmt::format(fmt::runtime(style), value) + "\n";
  }
  return text;
}

Names hints_in(const Finished& finished) {
  Names kinds;
  for (const char* list : {"results", "problems"}) {
    for (const auto& entry : finished.record.at(list)) {
      for (const auto& hint : entry.at("hints")) {
        kinds.insert(hint.at("kind").get<std::string>());
      }
    }
  }
  return kinds;
}

TEST(DiffPublicData, EverySavingOfOneArrayIsTheSame) {
  SKIP_IF(missing_public_data());
  const auto folder = public_data("result-files");
  const auto files = files_in(folder, "");
  int pairs = 0;
  for (const auto& a : files) {
    for (const auto& b : files) {
      if (a.find("/same_") != a.npos && b.find("/same_") != b.npos) {
        const auto compared =
            run_json("diff", {a, b, a.ends_with("c_le.npy") ? "--detail" : "--format=f32"});
        EXPECT_EQ(compared.status, 0) << a << " " << b;
        EXPECT_EQ(only_result(compared).at("elements"), 6 / compared.record.at("results").size());
        ++pairs;
      }
    }
  }
  EXPECT_EQ(pairs, 81);
}

TEST(DiffPublicData, EachPlantedDifferenceIsNamedAtItsIndex) {
  SKIP_IF(missing_public_data());
  const std::string folder = public_data("result-files/");
  const auto compared =
      run_json("diff", {folder + "same_fortran_order.npy", folder + "differs.npy"});
  EXPECT_EQ(compared.status, 1);
  const auto result = only_result(compared);
  for (const auto& [kind, index] : {std::pair{"flushed-result", Json{0, 2}},
                                    {"signed-zero", {1, 0}},
                                    {"nan-payload", {1, 1}},
                                    {"class-change", {1, 2}}}) {
    EXPECT_EQ(deviation_in(result, kind).at("count"), 1);
    EXPECT_EQ(deviation_in(result, kind).at("witness").at("index"), index);
  }
  EXPECT_EQ(result.at("worst_elements").at(1).at("ulp_distance"), 1);
  const auto quirks = folder + "fortran_quirks.txt";
  EXPECT_TRUE(
      is_refused(run({"diff", quirks, quirks}), "fortran_quirks.txt:4:7: the field '******'"));
  EXPECT_EQ(
      run({"diff", quirks, folder + "fortran_seq_be.bin", "--format", "f64", "--ignore", "[E*(]"})
          .status,
      0);
}

TEST(DiffGate, PassingAnyOneToleranceIsEnough) {
  const auto a = npy(Floats{1, 0, 1000});
  const auto b = npy(Floats{stepped(1, 3), 1e-8F, 1000.5F});
  EXPECT_EQ(only_result(diff(a, b)).at("max_ulp_distance"), 841'731'191);
  for (const auto& [options, failing] : {std::pair{"", 3},
                                         {"--max-ulp 2", 3},
                                         {"--max-ulp 3", 2},
                                         {"--max-ulp 3 --abs 1.1e-8", 1},
                                         {"--rel 5e-4 --abs 1.1e-8", 0},
                                         {"--rel 4.9e-4 --abs 1.1e-8", 1}}) {
    const auto compared = diff(a, b, options);
    EXPECT_EQ(only_result(compared).at("failing"), failing) << options;
    EXPECT_EQ(compared.status, failing > 0 ? 1 : 0);
  }
}

TEST(DiffGate, SpecialValuesAreNeverDistances) {
  const auto overflowed = diff(npy(Floats{std::numeric_limits<float>::max()}),
                               npy(Floats{HUGE_VALF}), "--max-ulp 1e30 --abs 1e300 --rel 9");
  EXPECT_EQ(overflowed.status, 1);
  EXPECT_EQ(kinds_in(only_result(overflowed)), Names{"class-change"});
  EXPECT_EQ(diff(npy(Floats{NAN}), npy(Floats{-stepped(NAN, 5)})).status, 0);
  EXPECT_EQ(diff(npy(Floats{0}), npy(Floats{-0.0F})).status, 1);
  EXPECT_EQ(diff(npy(Floats{0}), npy(Floats{-0.0F}), "--max-ulp 0").status, 0);
}

TEST(DiffGate, ColumnsPairByNameAndHaveTheirOwnTolerances) {
  const std::string a = "id,p,rho\nx,1.0,2.0\ny,1.0,2.0\n";
  const std::string b = "RHO;id;p\n2,0;x;1,0\n2,1;y;1,001\n";
  EXPECT_EQ(diff(a, b, "--abs 0.01 --abs r*=0.2", ".csv").status, 0);
  EXPECT_EQ(diff(a, b, "--abs 0.2 --abs p=1e-4", ".csv").status, 1);
  EXPECT_EQ(diff(a, b, "--abs 0.01 --skip rho --skip RHO", ".csv").status, 0);
  EXPECT_TRUE(is_refused(diff(a, b, "--abs 0.2 --abs pp=1e-4", ".csv"), "named 'pp'"));
  EXPECT_EQ(only_result(diff(a, b, "--only p", ".csv")).at("worst").at("b_place"),
            (Json{{"line", 3}, {"column", 3}}));
  EXPECT_EQ(diff(a, "id,p,rho\nx,1.0,2.0\nz,1.0,2.0\n", "--abs 1e30", ".csv").status, 1);
}

TEST(DiffGate, WhatIsMissingOrMisshapenNeverPasses) {
  EXPECT_THAT(problem_in(diff("p,q\n1.5,2\n", "p\n1.5\n", "--abs 9", ".csv")),
              HasSubstr("'q' is in"));
  const Floats six{1, 2, 3, 4, 5, 6};
  const auto reshaped = diff(npy(six, "2, 3"), npy(six, "3, 2"), "--abs 9");
  EXPECT_EQ(reshaped.status, 1);
  EXPECT_THAT(problem_in(reshaped), HasSubstr("2x3"));
  EXPECT_EQ(diff(npy(six, "6, 1"), npy(six)).status, 1);
  EXPECT_EQ(diff(npy(six), "1 2 3 4 5 6\n").status, 0);
  EXPECT_TRUE(is_refused(diff(npy(Floats{}), npy(Floats{})), "nothing was compared"));
  EXPECT_TRUE(is_refused(diff("only words\n", "only words\n"), "nothing was compared"));
  EXPECT_TRUE(is_refused(diff("x 1\n", "x 1\n", "--ignore x"), "nothing was compared"));
}

TEST(DiffGate, NothingIsRoundedAwayUnlessTheFormatSaysSo) {
  EXPECT_EQ(diff(npy(Floats{0.1F}), npy(Doubles{0.1})).status, 1);
  EXPECT_EQ(diff(npy(Floats{0.1F}), npy(Doubles{0.1}), "--format f32").status, 0);
  EXPECT_EQ(diff(npy(Doubles{0.1}), npy(Doubles{0.1 + 1e-12}), "--format f32").status, 1);
  EXPECT_EQ(
      only_result(diff(npy(Floats{0.1F}), npy(Doubles{stepped(0.1F, 2)}))).at("max_ulp_distance"),
      2);
  EXPECT_EQ(diff("t,x\n1700000000000000001,0.5\n", "t,x\n1700000000000000002,0.5\n", "--max-ulp 4",
                 ".csv")
                .status,
            1);
  EXPECT_EQ(diff("sum 18000000000000000001 ok\n", "sum 18000000000000000002 ok\n").status, 1);
  EXPECT_EQ(
      diff("1.00000000000000000000001\n", "1.00000000000000000000002\n", "--format f128").status,
      1);
}

TEST(DiffLogs, WordsMustMatchAndIgnoredLinesNeedNot) {
  const std::string a = "took 1.5 s\nstep 1  energy = -0.5\nconverged\n";
  const auto near =
      diff(a, "took 9 s\nstep 1 energy=-0.50000006\nconverged\n", "--ignore ^took --format f32");
  EXPECT_EQ(only_result(near).at("max_ulp_distance"), 1);
  EXPECT_EQ(only_result(near).at("worst").at("a_place"), (Json{{"line", 2}, {"column", 18}}));
  EXPECT_THAT(near.record.at("problems"), testing::IsEmpty());
  EXPECT_THAT(problem_in(diff(a, "took 1.5 s\nstep 1 energy = -0.5\ndiverged\n")),
              HasSubstr("b:3:1 has 'diverged'"));
  EXPECT_EQ(diff("energy = 1.5\n1 2\n3 4\n", "energy = 1.6\n1 2\n3 4\n").status, 1);
  EXPECT_EQ(diff("1.5,2\n3,4\n", "1.5 2 3\n4\n").status, 0);
  EXPECT_TRUE(is_refused(diff(a, a, "--ignore ("), "--ignore"));
}

TEST(DiffHints, FlushingButNotUnderflow) {
  EXPECT_EQ(hints_in(diff(npy(Floats{1, 1e-40F, 2e-40F}), npy(Floats{1, 0, 0}))),
            Names{"flush-to-zero"});
  EXPECT_EQ(hints_in(diff(npy(Floats{1, 1e-45F, 2e-40F}), npy(Floats{1, 0, 2e-40F}))), Names{});
}

TEST(DiffHints, AProductOfNarrowedOperandsButNotAnotherOrderOrAFactor) {
  const Floats terms = drawn(500 * 64);
  const auto dots = [&](int dropped, bool backwards) {
    const auto narrow = [&](float x) {
      return std::bit_cast<float>((std::bit_cast<std::uint32_t>(x) + (1U << dropped >> 1)) >>
                                  dropped << dropped);
    };
    Floats sums(500);
    for (std::size_t step = 0; step < terms.size(); step += 2) {
      const auto index = backwards ? terms.size() - 2 - step : step;
      sums[index / 64] += narrow(terms[index]) * narrow(terms[index + 1]);
    }
    return sums;
  };
  const auto plain = npy(dots(0, false));
  EXPECT_EQ(hints_in(diff(plain, npy(dots(13, false)))), Names{"tf32-sized"});
  EXPECT_EQ(hints_in(diff(plain, npy(dots(16, false)))), Names{"bf16-sized"});
  EXPECT_EQ(hints_in(diff(plain, npy(dots(0, true)))), Names{});
  EXPECT_EQ(
      hints_in(diff(plain, npy(changed(dots(0, false), [](float x) { return x * 1.0003F; })))),
      Names{"factor"});
  EXPECT_EQ(hints_in(diff(plain, npy(drawn(500, 2)))), Names{});
}

TEST(DiffHints, WidenedValuesButNotTrueDoublesOrSmallIntegers) {
  const auto widened = changed(drawn(100), [](float x) { return double{x}; });
  const auto doubles = changed(widened, [](double x) { return x / 3; });
  EXPECT_EQ(hints_in(diff(npy(widened),
                          npy(changed(drawn(100), [](float x) { return double{stepped(x, 1)}; })))),
            (Names{"widened", "one-way"}));
  EXPECT_EQ(hints_in(diff(npy(doubles),
                          npy(changed(doubles, [](double x) { return std::nextafter(x, 9); })))),
            Names{"one-way"});
  EXPECT_EQ(hints_in(diff(npy(doubles), npy(changed(doubles,
                                                    [](double x) {
                                                      return double{static_cast<float>(x)} / 7 *
                                                             7.000000001;
                                                    })))),
            Names{"f32-sized"});
  EXPECT_EQ(hints_in(diff(npy(Doubles{1, 2.5}), npy(Doubles{1, 3}))), Names{});
}

TEST(DiffHints, ATransposeButNotOtherValuesOrASymmetricMatrix) {
  for (const std::size_t width : {30, 20}) {
    const Floats values = drawn(30 * width);
    Floats turned(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
      turned[index % width * 30 + index / width] = stepped(values[index], 1);
    }
    const auto a = npy(values, fmt::format("30, {}", width));
    EXPECT_EQ(hints_in(diff(a, npy(turned, fmt::format("{}, 30", width)))), Names{"transpose"});
    EXPECT_EQ(hints_in(diff(a, npy(drawn(values.size(), 2), fmt::format("{}, 30", width)))),
              Names{});
  }
  EXPECT_EQ(
      hints_in(diff(npy(Floats{1, 2, 2, 3}, "2, 2"), npy(Floats{1, 2, 2, stepped(3, 1)}, "2, 2"))),
      Names{});
}

TEST(DiffHints, TooFewDigitsButNotARealErrorOrEnoughDigits) {
  Floats values = drawn(200);
  const auto exact = npy(values);
  EXPECT_EQ(hints_in(diff(exact, printed(values, "{:g}"))), Names{"too-few-digits"});
  EXPECT_EQ(hints_in(diff(exact, printed(values, "{:.3f}"))), Names{"too-few-digits"});
  EXPECT_EQ(diff(exact, printed(values, "{:.9g}")).status, 0);
  EXPECT_EQ(hints_in(diff(
                exact, printed(changed(values, [](float x) { return stepped(x, 1); }), "{:.9g}"))),
            Names{"one-way"});
  values[77] += 1e-3F;
  EXPECT_EQ(hints_in(diff(exact, printed(values, "{:g}"))), Names{});
}

TEST(DiffHints, TheOtherByteOrder) {
  const auto swapped = bytes_of(changed(
      drawn(50), [](float x) { return __builtin_bswap32(std::bit_cast<std::uint32_t>(x)); }));
  EXPECT_EQ(hints_in(diff(npy(drawn(50)), swapped)), Names{"byte-order"});
  EXPECT_EQ(diff(bytes_of(drawn(50)), swapped, "--format f32 --endian little,big").status, 0);
}

TEST(DiffHints, ThePaddingOfLongDoublesIsNoByteOrder) {
  const auto padded = [](int steps) {
    std::string bytes;
    for (const float value : drawn(20)) {
      bytes += bytes_of(std::vector<long double>{stepped(value, steps)}).substr(0, 10) +
               std::string(6, '\0');
    }
    return npy("<f16", "20,", bytes);
  };
  EXPECT_EQ(hints_in(diff(padded(0), padded(1))), Names{});
}

TEST(DiffHints, TwoTextsOfFloatsAskForTheirFormat) {
  const auto a = printed(drawn(50), "{:.9g}");
  const auto b = printed(changed(drawn(50), [](float x) { return stepped(x, 2); }), "{:.9g}");
  EXPECT_EQ(hints_in(diff(a, b)), (Names{"widened", "one-way"}));
  EXPECT_EQ(hints_in(diff(a, b, "--format f32")), Names{"one-way"});
}

TEST(DiffReport, DatesInOtherUnitsAreNotTheSameDates) {
  const auto dates = [](const std::string& unit) {
    return npy("<M8[" + unit + "]", "1,", bytes_of(std::vector<std::int64_t>{1000}));
  };
  EXPECT_EQ(diff(dates("s"), dates("s")).status, 0);
  EXPECT_THAT(problem_in(diff(dates("s"), dates("ms"))), HasSubstr("counts time in s in"));
}

TEST(DiffReport, NamesTheVariablesToChooseFrom) {
  const auto many = read_file("tests/arrays/files/netcdf4.nc");
  const auto lone = diff(many, npy(Floats{1}));
  EXPECT_TRUE(is_refused(lone, "choose one with --only"));
  EXPECT_EQ(lone.record.at("problems").size(), 1);
  EXPECT_THAT(problem_in(lone), HasSubstr("packed"));
  EXPECT_THAT(problem_in(diff(many, many, "--only pack")), HasSubstr("packed"));
}

TEST(DiffFolders, NoGrowthIsFittedToAJumpOrAcrossKindsOfFile) {
  for (const auto& names : {Words{"u1", "u2", "u3", "u4", "u5"}, Words{"a", "b", "c", "d", "e"}}) {
    const Scratch a;
    const Scratch b;
    a.write("0.bin", std::string(4, '\0'));
    b.write("0.bin", std::string(4, '\0'));
    for (int index = 0; index < 5; ++index) {
      const int steps = names[0] == "a" ? 1 << index : index == 0 ? 1 : 64;
      a.write(names[index], npy(Floats{1}));
      b.write(names[index], npy(Floats{stepped(1, steps)}));
    }
    const auto compared = run_json("diff", {a.path(""), b.path("")});
    EXPECT_FALSE(compared.record.at("folders").contains("growth_per_file"));
    EXPECT_EQ(compared.record.at("folders").at("first_difference"), names[0]);
    EXPECT_THAT(compared.err, HasSubstr("not compared"));
  }
}

TEST(DiffReport, TheReferenceSaysWhichSideIsNearer) {
  const Scratch scratch;
  const auto compared = diff(npy(Floats{stepped(1, 3), 2}), npy(Floats{1, 2}),
                             "--ref " + scratch.write("exact", npy(Doubles{1 + 0x1p-25, 2})));
  const auto ref = only_result(compared).at("ref");
  EXPECT_EQ(ref.at("nearer"), "b");
  EXPECT_EQ(ref.at("a").at("max_ulp_error"), 2.75);
  EXPECT_EQ(ref.at("b").at("mean_ulp_error"), 0.125);
  EXPECT_TRUE(
      is_refused(diff("1 2\n", "1 2\n", "--ref " + scratch.write("short", "1\n")), "--ref"));
}

TEST(DiffReport, ARerunShowsWhatIsNoiseAndChangesNoVerdict) {
  const Scratch scratch;
  const auto options = "--noise " + scratch.write("rerun", npy(Floats{stepped(1, 2), 1}));
  const auto near = diff(npy(Floats{1, 1}), npy(Floats{1, stepped(1, 3)}), options);
  EXPECT_EQ(only_result(near).at("noise").at("within"), true);
  EXPECT_EQ(near.status, 1);
  EXPECT_EQ(only_result(diff(npy(Floats{1, 1}), npy(Floats{1, stepped(1, 30)}), options))
                .at("noise")
                .at("within"),
            false);
}

TEST(DiffReport, IndicesAndTheMapAreThoseOfTheArrayWhateverItsOrder) {
  const auto complex = [](float last) {
    return npy("<c8", "2, 2", bytes_of(Floats{1, 1, 1, last, 1, 1, 1, 1}), true);
  };
  const auto result = only_result(diff(complex(1), complex(2)));
  EXPECT_EQ(result.at("worst").at("index"), (Json{1, 0}));
  EXPECT_EQ(result.at("worst").at("part"), "imag");
  EXPECT_EQ(result.at("map").at("differing"), (Json{0, 0, 1, 0}));
}

TEST(DiffReport, NamesStayTextAndNoOutputReplacesAnInput) {
  const Scratch scratch;
  const auto a = scratch.write("a.csv", "=x<\xb5,y\n1.5,1\n");
  const auto b = scratch.write("b.csv", "=x<\xb5,y\n2.5,1\n");
  EXPECT_THAT(run({"diff", a, b, "--junit", "-"}).out, HasSubstr(R"(name="=x&#60;\xb5"><failure)"));
  EXPECT_THAT(run({"diff", a, b, "--csv", "-"}).out, HasSubstr(R"('=x<\xb5)"));
  EXPECT_TRUE(
      is_refused(run({"diff", scratch.path(""), scratch.path(""), "--csv", a}), "also an input"));
}

TEST(DiffFolders, ShowWhereResultsFirstPartAndHowTheErrorGrows) {
  const Scratch a;
  const Scratch b;
  for (int step = 7; step <= 12; ++step) {
    a.write(fmt::format("step_{}.npy", step), npy(Floats{1}));
    b.write(fmt::format("step_{}.f32", step),
            bytes_of(Floats{stepped(1, step < 9 ? 0 : 1 << 2 * (step - 9))}));
  }
  const auto compared = run_json("diff --max-ulp 4", {a.path(""), b.path("")});
  EXPECT_EQ(compared.status, 1);
  const auto& folders = compared.record.at("folders");
  EXPECT_EQ(folders.at("first_difference"), "step_9.npy");
  EXPECT_EQ(folders.at("first_failure"), "step_11.npy");
  EXPECT_NEAR(folders.at("growth_per_file").get<double>(), 4, 1e-3);
  EXPECT_EQ(run_json("diff --max-ulp 64", {a.path(""), b.path("")}).status, 0);
  b.write("step_13.f32", bytes_of(Floats{1}));
  EXPECT_THAT(problem_in(run_json("diff --max-ulp 64", {a.path(""), b.path("")})),
              HasSubstr("step_13.f32 is in"));
}

}  // namespace
}  // namespace ulpscope::test
