#include <algorithm>
#include <cmath>

#include "tests/arrays/samples.h"
#include "tests/diff/seeded/pairs.h"
#include "tests/usual_report.h"

// What the assessment says of single pairs, each of which shows one thing.
namespace ulpscope::test::seeded {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Matrix product_on(const Machine& machine, int depth = 64) {
  Run run{machine, Random(1), ""};
  Matrix a{40, depth, run.normals(40 * depth)};
  Matrix b{40, depth, run.normals(40 * depth)};
  Matrix c{40, 40};
  for (int place = 0; place < 1600; ++place) {
    c.values[place] = run.dot(&a(place / 40, 0), &b(place % 40, 0), depth);
  }
  return c;
}

template <class Change>
Matrix with_each(Matrix matrix, const Change& change) {
  for (int row = 0; row < matrix.rows; ++row) {
    for (int column = 0; column < matrix.columns; ++column) {
      matrix(row, column) = change(matrix(row, column), row, column);
    }
  }
  return matrix;
}

std::string hint_kinds(const diff::DiffResult& result) {
  Words kinds;
  std::ranges::transform(result.hints, std::back_inserter(kinds), &diff::DiffHint::kind);
  return join(kinds, " ");
}

std::string as_npy(const Matrix& matrix) {
  return npy(std::vector<float>(matrix.values.begin(), matrix.values.end()),
             fmt::format("{}, {}", matrix.rows, matrix.columns));
}

class DiffAssessment : public testing::Test {
 protected:
  Finished on_files(const std::string& a, const std::string& b, const Words& options = {}) {
    Words arguments{"diff", scratch.write("a", a), scratch.write("b", b)};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return run(arguments);
  }

  Json of_files(const std::string& a, const std::string& b) {
    return run_json("diff", {scratch.write("a", a), scratch.write("b", b)})
        .record.at("results")
        .at(0)
        .at("assessment");
  }

  Matrix cpu = product_on({&f32});
  Matrix gpu = product_on({&f32, Machine::Order::lanes, true});
  Matrix bug =
      with_each(gpu, [](double x, int, int column) { return x + (column == 37 ? 0.5 : 0); });
  Scratch scratch;
};

TEST_F(DiffAssessment, ComesFirstAndNeverChangesTheStatus) {
  const auto harmless = on_files(as_npy(cpu), as_npy(gpu));
  EXPECT_THAT(harmless.out,
              AllOf(StartsWith("The differences look like rounding: "), HasSubstr("\nFAIL: ")));
  EXPECT_EQ(harmless.status, 1);
  EXPECT_EQ(run(next_commands_in(harmless.out).at(0)).status, 0);
  const auto allowed = on_files(as_npy(cpu), as_npy(bug), {"--abs", "1"});
  EXPECT_THAT(
      answer_in(allowed.out),
      StartsWith("The differences look like more than rounding: 40 values, all in [:, 37]"));
  EXPECT_EQ(allowed.status, 0);
  const auto rest = run(next_commands_in(on_files(as_npy(cpu), as_npy(bug)).out).at(0));
  EXPECT_THAT(answer_in(rest.out), HasSubstr("40 of them do not pass"));
  EXPECT_EQ(of_files(as_npy(cpu), as_npy(cpu)), "identical");
  EXPECT_THAT(on_files("u,v\n1.5,1\n", "u\n1.5000001\n").out,
              StartsWith("FAIL: the files do not match"));
}

TEST_F(DiffAssessment, NamesTheShapeOfTheOutliersButNoneForScatteredOnes) {
  using IsWrong = bool (*)(int, int);
  for (const auto& [is_wrong, words] : std::initializer_list<std::pair<IsWrong, const char*>>{
           {[](int i, int) { return i == 5; }, "all in [5, :],"},
           {[](int, int j) { return j >= 32; },
            "[:, 32:] (the last partial tile, if a tile has 32)"},
           {[](int, int j) { return j >= 31; }, "all in [:, 31:],"},
           {[](int i, int) { return i >= 9; }, "all in [9:, :],"},
           {[](int, int j) { return j % 8 == 7; }, "all in [:, 7::8],"},
           {[](int i, int j) { return i / 8 == 1 && j / 8 == 2; }, "all in [8:16, 16:24],"},
           {[](int i, int j) { return i % 39 == 0 || j % 39 == 0; }, "all on the border"},
           {[](int i, int j) { return i == j; }, "all on the diagonal"},
           {[](int i, int j) { return j > i; }, "all above the diagonal"},
           {[](int i, int j) { return 40 * i + j >= 1536; }, "among the last 64 in storage"},
           {[](int i, int j) { return i == 3 && j == 9; }, "the value at [3,9] stands out"},
           {[](int i, int j) { return (40 * i + j) % 97 == 5; },
            "17 values stand out, most of all"}}) {
    const auto result = compare(
        cpu,
        with_each(gpu,
                  [test = is_wrong](double x, int i, int j) { return x + (test(i, j) ? 0.5 : 0); }),
        f32);
    EXPECT_EQ(result.assessment, diff::beyond_rounding) << words;
    EXPECT_THAT(result.evidence->text, HasSubstr(words));
  }
  const auto nans = with_each(gpu, [](double x, int, int j) { return j == 2 ? NAN : x; });
  EXPECT_EQ(compare(cpu, nans, f32).evidence->where, "[:, 2]");
  const auto by_columns = [](const Matrix& matrix) {
    return npy("<f8", "40, 40", bytes_of(matrix.values), true);
  };
  EXPECT_THAT(answer_in(on_files(by_columns(cpu), by_columns(bug)).out), HasSubstr("[37, :]"));
}

TEST_F(DiffAssessment, OneWrongValueAmongMillionsIsSeenWhateverTheThreads) {
  Random random(1);
  const Matrix a =
      with_each({1200, 1000}, [&](double, int, int) { return random.fraction() - 0.5; });
  Matrix b = with_each(a, [&](double x, int, int) { return x + 1e-7 * (random.fraction() - 0.5); });
  const auto harmless = compare(a, b, f32);
  ASSERT_EQ(harmless.assessment, diff::rounding_sized);
  EXPECT_TRUE(compare(a, b, f32, *harmless.suggested_tolerance).passed);
  // Values near zero are further apart than this one, in ULPs.
  b(777, 333) += 1e-3;
  for (const unsigned threads : {1U, 3U}) {
    const auto result = compare(a, b, f32, {}, threads);
    EXPECT_NE(result.worst->index, (Shape{777, 333}));
    EXPECT_EQ(result.assessment, diff::beyond_rounding);
    EXPECT_THAT(result.evidence->text, StartsWith("the value at [777,333] stands out"));
  }
  b = with_each(b, [](double x, int, int column) { return x + (column % 500 == 333 ? 1 : 0); });
  EXPECT_THAT(compare(a, b, f32, {}, 3).evidence->text,
              StartsWith("2,400 values, all in [:, [333, 833]]"));
}

TEST_F(DiffAssessment, HintsNameThePatternThatWasPlanted) {
  const auto kinds_for = [&](const auto& change) {
    return hint_kinds(compare(cpu, with_each(gpu, change), f32));
  };
  EXPECT_EQ(kinds_for([](double x, int, int) { return x; }), "");
  EXPECT_EQ(kinds_for([](double x, int, int) { return x * 1.0003; }), "factor");
  EXPECT_EQ(kinds_for([](double x, int, int) { return x + 0.002; }), "offset");
  EXPECT_EQ(kinds_for([](double x, int, int) { return x + 0.002 * std::sin(x / 3); }), "formula");
  EXPECT_EQ(
      kinds_for([&](double x, int i, int j) { return i == 4 || i == 30 ? gpu(34 - i, j) : x; }),
      "swapped");
  EXPECT_EQ(kinds_for([&](double, int i, int j) { return gpu(i, (j + 1) % 40); }), "shifted");
  EXPECT_EQ(kinds_for([&](double, int i, int j) { return gpu(39 - i, 39 - j) / 100; }), "");
  const auto cut =
      compare(cpu,
              with_each(cpu,
                        [](double x, int, int) {
                          return std::bit_cast<float>(
                              std::bit_cast<std::uint32_t>(static_cast<float>(x)) >> 16 << 16);
                        }),
              bf16);
  EXPECT_EQ(cut.assessment, diff::unclear);
  EXPECT_THAT(cut.hints.at(0).text, HasSubstr("point toward zero"));
}

TEST_F(DiffAssessment, ASumInANarrowTypeButNotAResultThatWasRoundedOnce) {
  Machine narrow{&f32};
  narrow.sums = &f16;
  EXPECT_EQ(hint_kinds(compare(cpu, product_on(narrow), f32)), "narrow-sum");
  const auto once = with_each(gpu, [](double x, int, int) { return to_precision(&f16, x); });
  EXPECT_THAT(hint_kinds(compare(cpu, once, f32)), Not(HasSubstr("narrow-sum")));
  EXPECT_EQ(compare(cpu, once, f32).assessment, diff::unclear);
  EXPECT_EQ(compare(cpu, once, f16).assessment, diff::rounding_sized);
  narrow.order = Machine::Order::lanes;
  EXPECT_EQ(hint_kinds(compare(product_on({&f32}, 512), product_on(narrow, 512), f16)),
            "narrow-sum");
  const Numbers ones(3000, 1);
  narrow.order = Machine::Order::forward;
  const auto stalled = compare({1, 1, {3000}}, {1, 1, {narrow.sum(ones.data(), 3000)}}, f32);
  EXPECT_THAT(stalled.hints.at(0).text, HasSubstr("B stops at a power of two, such as 2048"));
}

TEST_F(DiffAssessment, FewPrintedDigitsDoNotFoolIt) {
  const auto text = [](const Matrix& matrix, const char* style) {
    std::string lines;
    for (std::size_t index = 0; index < matrix.values.size(); ++index) {
      lines +=
          fmt::format(fmt::runtime(style), matrix.values[index]) + (index % 40 == 39 ? "\n" : " ");
    }
    return lines;
  };
  for (const char* style : {"{:.5g}", "{:g}", "{:.4f}", "{:.9g}", "{:.12g}", "{:.18e}"}) {
    EXPECT_EQ(of_files(text(cpu, style), text(gpu, style)), "rounding-sized") << style;
    EXPECT_EQ(of_files(text(cpu, style), text(bug, style)), "beyond-rounding") << style;
  }
  EXPECT_EQ(of_files(as_npy(cpu), text(gpu, "{:g}")), "rounding-sized");
  const auto scaled = with_each(gpu, [](double x, int, int) { return x * 1.001; });
  EXPECT_EQ(of_files(text(cpu, "{:.3g}"), text(scaled, "{:.3g}")), "unclear");
  EXPECT_EQ(of_files("1.5\n2.5\n", "1.5\n2.6\n"), "unclear");
}

TEST_F(DiffAssessment, CancellationDoesNotFoolIt) {
  const Matrix exact = product_on({&f32, Machine::Order::pairwise});
  const auto reduced = [&](const Matrix& matrix, int columns, double factor) {
    return with_each(matrix, [&](double x, int i, int j) {
      return j < columns ? (x - exact.values[40 * i + j]) * factor : x;
    });
  };
  EXPECT_EQ(compare(reduced(cpu, 10, 1), reduced(gpu, 10, 1), f32).assessment,
            diff::rounding_sized);
  for (const double factor : {1.0, 3333.0}) {
    EXPECT_EQ(compare(reduced(cpu, 40, factor), reduced(gpu, 40, factor), f32).evidence->kind,
              "remainders");
  }
}

TEST_F(DiffAssessment, ValuesLessTheirMeanAreRemainders) {
  Random random(1);
  const Matrix data = with_each({2000, 8}, [&](double, int, int) {
    return static_cast<float>(1000 + 4 * random.fraction());
  });
  const auto centred = [&](bool backwards, int count) {
    std::array<float, 8> sums{};
    for (int place = 0; place < 16000; ++place) {
      const int from = backwards ? 15999 - place : place;
      sums[from % 8] += static_cast<float>(data.values[from]);
    }
    return with_each(data,
                     [&](double x, int, int j) { return x - sums[j] / static_cast<float>(count); });
  };
  const auto harmless = compare(centred(false, 2000), centred(true, 2000), f32);
  EXPECT_EQ(harmless.evidence->kind, "remainders");
  EXPECT_THAT(hint_kinds(harmless), Not(HasSubstr("-sized")));
  EXPECT_EQ(compare(centred(false, 2000), centred(true, 1999), f32).assessment,
            diff::beyond_rounding);
}

TEST_F(DiffAssessment, ARoundedFrequencyIsUnclearButNotAWrongOne) {
  const auto table = [](float factor) {
    return with_each({2048, 32}, [=](double, int i, int j) {
      const float frequency = std::pow(1e4F, static_cast<float>(-j) / 32);
      return std::cos(static_cast<float>(i) * (j % 2 == 0 ? frequency : frequency * factor));
    });
  };
  EXPECT_EQ(compare(table(1), table(1 + 0x1p-23F), f32).evidence->kind, "growth");
  Matrix spoilt = table(1 + 0x1p-23F);
  spoilt(2000, 3) += 0.005;
  EXPECT_EQ(compare(table(1), spoilt, f32).assessment, diff::beyond_rounding);
}

TEST_F(DiffAssessment, TheRootOfARemainderIsUnclearButNotALargerValue) {
  const auto distances = [](const Matrix& matrix, double on_diagonal) {
    return with_each(matrix, [=](double x, int i, int j) {
      return i == j ? std::sqrt(on_diagonal * (i % 3)) : std::sqrt(128 + x);
    });
  };
  EXPECT_EQ(compare(distances(cpu, 0), distances(gpu, 0x1p-16), f32).evidence->kind, "roots");
  EXPECT_EQ(compare(distances(cpu, 0), distances(gpu, 0.01), f32).assessment,
            diff::beyond_rounding);
}

TEST_F(DiffAssessment, AnIllConditionedSolveIsUnclearButNotAWrongCoefficient) {
  const auto solution = []<class Float>(Float diagonal) {
    Random random(1);
    Matrix x = with_each({1000, 1}, [&](double, int, int) { return random.fraction(); });
    std::vector<Float> pivots(1000, diagonal);
    for (int row = 1; row < 1000; ++row) {
      pivots[row] -= 1 / pivots[row - 1];
      x(row, 0) += x(row - 1, 0) / pivots[row - 1];
    }
    for (int row = 999; row >= 0; --row) {
      x(row, 0) = (x(row, 0) + (row < 999 ? x(row + 1, 0) : 0)) / pivots[row];
    }
    return x;
  };
  EXPECT_EQ(compare(solution(2.0), solution(2.0F), f32).evidence->kind, "smooth");
  EXPECT_EQ(compare(solution(2.0), solution(2.00001F), f32).assessment, diff::beyond_rounding);
}

TEST_F(DiffAssessment, TheTailOfErrorsOfEverySizeIsUnclearButNotOneFarBeyondIt) {
  const auto checkpoint = [&](double least_error, double last_factor) {
    Random random(1);
    Words entries;
    std::string data;
    for (int index = 0; index < 80; ++index) {
      const int rank = index * 37 % 80;
      const double error = least_error * std::pow(1.08, rank) * (rank == 79 ? last_factor : 1);
      entries.push_back(
          fmt::format(R"("state.{}":{{"dtype":"F32","shape":[1600],"data_offsets":[{},{}]}})",
                      index, data.size(), data.size() + 6400));
      data += as_npy(with_each(cpu, [&](double x, int, int) {
                return x + error * (random.fraction() - 0.5);
              })).substr(128);
    }
    return safetensors("{" + join(entries, ",") + "}", data);
  };
  EXPECT_THAT(answer_in(on_files(checkpoint(0, 1), checkpoint(1e-5, 1)).out),
              AllOf(StartsWith("It is unclear"), HasSubstr("every size"), Not(HasSubstr("jumps"))));
  EXPECT_THAT(answer_in(on_files(checkpoint(0, 1), checkpoint(1e-5, 10)).out),
              StartsWith("The differences in 'state.67' look like more than rounding"));
}

TEST_F(DiffAssessment, LargeValuesHideNoFaultInSmallOnes) {
  const auto small_column = [](const Matrix& matrix, double factor) {
    return with_each(matrix, [=](double x, int, int j) { return j == 3 ? x * 1e-9 * factor : x; });
  };
  EXPECT_EQ(compare(small_column(cpu, 1), small_column(gpu, 1), f32).assessment,
            diff::rounding_sized);
  const auto wrong = compare(small_column(cpu, 1), small_column(gpu, 1.01), f32);
  EXPECT_EQ(wrong.assessment, diff::beyond_rounding);
  EXPECT_THAT(wrong.evidence->text, HasSubstr("small values in [:, 3]"));
  EXPECT_FALSE(wrong.suggested_tolerance);
  const auto masked = [](const Matrix& matrix) {
    return with_each(matrix, [](double x, int i, int j) { return j > i ? -1e9 : x; });
  };
  EXPECT_EQ(compare(masked(cpu), masked(gpu), f32).assessment, diff::rounding_sized);
  EXPECT_EQ(compare(masked(cpu), masked(product_on({&f32}, 65)), f32).assessment,
            diff::beyond_rounding);
}

TEST_F(DiffAssessment, WholeNumbersAreNotTakenForANarrowType) {
  const Matrix counts = with_each({200, 1}, [](double, int i, int) { return i + 1; });
  Matrix other = counts;
  other(180, 0) += 1;
  EXPECT_EQ(compare(counts, other, f32).assessment, diff::beyond_rounding);
  EXPECT_EQ(compare(counts, other, i32).assessment, diff::unclear);
}

TEST_F(DiffAssessment, NamesTheLayerAtWhichTheErrorJumpsButNoneInSteadyGrowth) {
  const auto layers = [&](const auto& error_at) {
    Random random(1);
    Words entries;
    std::string data;
    for (const int layer : {0, 1, 10, 11, 2, 3, 4, 5, 6, 7, 8, 9}) {
      entries.push_back(
          fmt::format(R"("layers.{}":{{"dtype":"F32","shape":[1600],"data_offsets":[{},{}]}})",
                      layer, data.size(), data.size() + 6400));
      data += as_npy(with_each(cpu, [&](double x, int, int) {
                return x + 8 * error_at(layer) * (random.fraction() - 0.5);
              })).substr(128);
    }
    return safetensors("{" + join(entries, ",") + "}", data);
  };
  const auto first = layers([](int) { return 0; });
  const auto jumping = layers([](int layer) { return layer < 9 ? 4e-7 : 4e-3; });
  const auto report = on_files(first, jumping).out;
  EXPECT_THAT(answer_in(report), AllOf(StartsWith("The differences in 'layers.9' look like more"),
                                       HasSubstr("-fold at 'layers.9'")));
  EXPECT_LT(report.find("  layers.9 "), report.find("  layers.10 "));
  EXPECT_THAT(on_files(first, jumping, {"--html", "-"}).out, HasSubstr("jumps at layers.9"));
  const auto growing = layers([](int layer) { return 4e-7 * std::pow(3, layer); });
  EXPECT_THAT(
      answer_in(on_files(first, growing).out),
      AllOf(StartsWith("It is unclear"), HasSubstr("grow by degrees"), Not(HasSubstr("jumps"))));
}

TEST_F(DiffAssessment, NamesTheTimeStepAtWhichTheErrorJumps) {
  const Scratch other;
  for (int step = 1; step <= 30; ++step) {
    scratch.write(fmt::format("step{}.npy", step), as_npy(cpu));
    other.write(fmt::format("step{}.npy", step), as_npy(step < 12 ? gpu : bug));
  }
  EXPECT_THAT(answer_in(run({"diff", scratch.path(""), other.path("")}).out),
              AllOf(HasSubstr("[:, 37]"), HasSubstr("-fold at 'step12.npy'")));
}

}  // namespace
}  // namespace ulpscope::test::seeded
