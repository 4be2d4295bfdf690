#include <fmt/format.h>
#include <sys/resource.h>

#include <cmath>

#include "src/arrays/text/long_digits.h"
#include "tests/arrays/samples.h"
#include "tests/harness.h"
#include "vectors/sampler.h"

// diff never passes what it did not compare, and raises no false alarm in return.
namespace ulpscope::test {
namespace {

using testing::HasSubstr;

const std::string rows = "x,y\n1.5,2\n3,4\n";
const std::string samples = "tests/arrays/files/";

struct TextPair {
  std::string a;
  std::string b;
  Words options{};
  std::string extension = ".csv";
};

Finished compared(const TextPair& pair) {
  const Scratch scratch;
  Words arguments{scratch.write("a" + pair.extension, pair.a),
                  scratch.write("b" + pair.extension, pair.b)};
  arguments.insert(arguments.end(), pair.options.begin(), pair.options.end());
  return run_json("diff", arguments);
}

void expect_status(int status, const std::vector<TextPair>& pairs) {
  for (TextPair pair : pairs) {
    EXPECT_EQ(compared(pair).status, status) << pair.a << "against\n" << pair.b;
    std::swap(pair.a, pair.b);
    EXPECT_EQ(compared(pair).status, status) << pair.a << "against\n" << pair.b;
  }
}

Names failures_in(const Finished& finished) {
  Names names;
  for (const char* list : {"results", "problems"}) {
    for (const auto& entry : finished.record.at(list)) {
      if (!entry.value("passed", false)) {
        names.insert(entry.at("name").get<std::string>());
      }
    }
  }
  return names;
}

TEST(DiffRemarks, TitlesCommentsAndUnitsThatDifferAreFindings) {
  expect_status(1, {{"id,v\nr1,0.5\n#2,0.25\n", "id,v\nr1,0.5\n#2,99.0\n"},
                    {rows + "# energy = -1.2\n", rows + "# energy = NaN\n"},
                    {rows + "# diverged\n", rows},
                    {"energy,100\nx,y,z\n1,2,3\n", "energy,99\nx,y,z\n1,2,3\n"},
                    {"OK\n1.5\n", "CUDA error: illegal access\n1.5\n", {}, ".log"},
                    {"OK\n1.5\n", "FAILED\n1.5\n", {}, ".log"},
                    {"# run one\n1 2\n", "# run two\n1 2\n", {}, ".txt"},
                    {"x,y\nm,m\n1.5,2\n", "y,x\nm,m\n1.5,2\n"},
                    {"x,y\nell,rod\n1.5,2\n", "y,x\nell,rod\n1.5,2\n"},
                    {"x,y\nm,s\n1.5,2\n", "x,y\nkm,s\n1.5,2\n"},
                    {"id,x,y\nr0,,\nr1,1,2\n", "id,x,y\nr1,1,2\n"}});
}

TEST(DiffRemarks, HarmlessOnesPass) {
  expect_status(0, {{"Results\n" + rows, rows},
                    {"# made by the solver\n" + rows, rows},
                    {"sep=,\nRun 3 E=0.5,\n,\n" + rows, "Run 3 E=0,5;\n;\nx;y\n1,5;2\n3;4\n"},
                    {rows + "# ------\n", rows},
                    {"loss\n1.5\n", "LOSS\n1.5\n"},
                    {"loss\n1.5\n", "1.5\n"},
                    {"# x y\n1.5 2\n3 4\n", rows, {}, ".txt"},
                    {"x,y\nm,s\n1.5,2\n", "y,x\ns,m\n2,1.5\n"},
                    {"x,y\nm/s,[Pa]\n1.5,2\n3,4\n", rows}});
}

TEST(DiffRemarks, TheMessageGivesOptionsThatSetThemAside) {
  const auto a = rows + "# energy 1.5\n";
  for (const auto& b : {rows + "# energy 1.5001\n", rows + "# no energy\n"}) {
    EXPECT_THAT(compared({a, b}).err, HasSubstr("--skip '@comments'"));
    expect_status(
        0, {{a, b, {"--skip", "@comments"}}, {a, b, {"--ignore", "^#"}}, {a, b, {"--only", "x"}}});
  }
  expect_status(0, {{a, rows + "# energy 1.5001\n", {"--rel", "1e-3"}},
                    {a, a, {"--rel", "@comments=1e-3"}},
                    {a, a, {"--only", "@comments"}}});
}

TEST(DiffRemarks, DatesAndClockTimesAloneAreExcused) {
  for (const auto& [a, b] : {std::pair{"2024-01-02T10:00:00Z", "2025-12-31T09:01:02.123+01:00"},
                             {"Tue Dec 29 11:14:23 UTC 2026", "Wed Jan  6 01:14:23 2027"},
                             {"01/02/2024 9:05 AM", "31.12.2024"},
                             {"5 March 2024", "May 17, 2025 at 9:31"},
                             {"10:00:00", "23:59:59"}}) {
    const auto x = fmt::format("# made {}", a);
    const auto y = fmt::format("# made {}", b);
    expect_status(0, {{x + "\n" + rows, y + "\n" + rows},
                      {x + "\ne = 1.5\n", y + "\ne = 1.5\n", {}, ".log"}});
    expect_status(1, {{x + " e=1.5\n" + rows, y + " e=1.6\n" + rows}});
  }
  for (const auto& [a, b] :
       {std::pair{"2023", "2024"}, {"1:10", "1:20"}, {"1.2.3", "1.2.4"}, {"9/20/30", "9/20/31"}}) {
    expect_status(1, {{fmt::format("# n {}\n{}", a, rows), fmt::format("# n {}\n{}", b, rows)}});
  }
  expect_status(1, {{"day,x\n2024-01-02,1.5\n", "day,x\n2024-01-03,1.5\n"}});
}

TEST(DiffRemarks, AnEpochOrAPlaceInTheSkyIsNoDateAndAnExcusedDateIsNoted) {
  expect_status(1, {{"# days since 1970-01-01\n" + rows, "# days since 2000-01-01\n" + rows},
                    {"# RA 12:30:49.42\n" + rows, "# RA 13:31:49.42\n" + rows}});
  for (const auto& body : {rows, std::string("e = 1.5\nend\n")}) {
    EXPECT_THAT(
        compared({"# 10:00:00\n" + body, "# 20:00:00\n" + body, {}, ".txt"}).record.at("notes"),
        testing::Contains(HasSubstr("excused")));
  }
}

TEST(DiffRemarks, NamesMayDifferInCaseAndUnitsMayNot) {
  expect_status(1, {{"t,P (mW)\n1,2\n", "t,P (MW)\n1,2\n"},
                    {"t,P_mW\n1,2\n", "t,P_MW\n1,2\n"},
                    {"P [mPa]\n2\n", "P [MPa]\n2\n"}});
  expect_status(0, {{"t_s,Power (mW),E (max)\n1,2,3\n", "T_S,POWER (mW),e (MAX)\n1,2,3\n"}});
}

TEST(DiffRows, OneThatOnlyOneFileHasIsNoTitle) {
  const std::string plain = "1 2.5\n2 3.5\n3 4.5\n";
  expect_status(2, {{"0 NaN diverged\n" + plain, plain, {}, ".txt"},
                    {"\u22121.5,\u22122.5\n1.5,2.5\n", "1.5,2.5\n"}});
  expect_status(0, {{"0 NaN diverged\n" + plain, plain, {"--skip", "@title"}, ".txt"},
                    {"3D run 3 of 2024\n" + plain, plain, {}, ".txt"},
                    {"2024 in brief\n" + rows, rows}});
}

TEST(DiffRows, NoValueMovesPastAnEmptyCellUnseen) {
  const std::string top = "step\tT\tP\n0\t1.5\t1.5\n";
  expect_status(1, {{top + "1\t\t2.5\n", top + "1\t2.5\t\n", {}, ".txt"}});
  expect_status(2, {{top + "r1\t\t2.5\n", top + "r1\t2.5\n", {}, ".txt"},
                    {"x\n1.5\n\n3.5\n", "x\n1.5\n3.5\n\n"}});
  expect_status(0, {{top + "1\t\t2.5\n", "step,T,P\n0,1.5,1.5\n1,,2.5\n", {}, ".txt"},
                    {"1\t\t2.5\n2\t\t3.5\n", "1 2.5\n2 3.5\n", {}, ".txt"},
                    {"e\t\t2.5\nend\n", "e 2.5\nend\n", {"--as", "log"}, ".txt"},
                    {"x\n1.5\n\n3.5\n", "x\n1.5\n3.5\n", {"--ignore", R"(^\s*$)"}},
                    {"x\n1.5\n3.5\n", "x\n1.5\n3.5\n\n"}});
}

TEST(DiffLogs, ACommaBetweenDigitsIsNotGuessedAt) {
  const auto logs = [](const std::string& a, const std::string& b, const Words& options) {
    return TextPair{"r = " + a + " ok\n", "r = " + b + " ok\n", options, ".log"};
  };
  EXPECT_TRUE(is_refused(compared(logs("0,0005", "0,5", {})), "--decimal comma"));
  expect_status(2, {logs("1,05e-03", "1,5e-03", {}),
                    logs("1,234.5", "2,234.5", {"--abs", "1.5"}),
                    logs("0,5", "0.5", {}),
                    {"# dt 0,05\n" + rows, "# dt 0,5\n" + rows}});
  expect_status(1, {logs("0,0005", "0,5", {"--decimal", "comma"})});
  expect_status(0, {logs("0,05", "0,05", {}), logs("0,50", "0,5", {"--decimal", "comma"}),
                    logs("(3,4)", "(3, 4)", {"--decimal", "point"}),
                    logs("1,0.5,2", "1, 0.6, 2", {"--abs", "0.2"})});
}

TEST(DiffLogs, AsterisksAreWordsOnlyWhereTheyCannotBeANumber) {
  const auto alike = [](const std::string& text) {
    return compared({"e = 1.5\n" + text + "\n", "e = 1.5\n" + text + "\n", {}, ".log"});
  };
  for (const char* text :
       {"*********\n* O R C *\n*********", " ******\n forces\n ******", "#  -***-  #",
        "@ *** DIIS converged in 7 steps", "| 37>  ****END OF INPUT****", "***** step 5 ******",
        "0.6000D+00 0.1000D+01\n ****", "#********** Summary (times in sec) ***********: "}) {
    EXPECT_EQ(alike(text).status, 0) << text;
  }
  for (const char* text :
       {"energy\n******", "step *** of 5", "*** energy = ****** ***", "****** eV",
        "***** Fe 0.5 0.5 *****", "*****SOL OW 0.5 ********", "n=***",
        "#***** Summary ******: ******", "***** energy: ******:",
        "  1.50000000  2.50000000  3.50000000\n************************************"}) {
    EXPECT_TRUE(is_refused(alike(text), "--ignore")) << text;
  }
}

TEST(DiffGate, UlpsExcuseNoWholeNumbersOfText) {
  const Words ulps{"--format", "f32", "--max-ulp", "4"};
  expect_status(1, {{"step,e\n10000000,1.5\n", "step,e\n10000004,1.5\n", ulps},
                    {"10000000,1.5\n", "10000004,1.5\n", ulps},
                    {"step,e\n10000000,1.5\n", "10000004,1.5\n", ulps},
                    {"sum 16000000 e 1.5\n", "sum 16000003 e 1.5\n", ulps, ".log"}});
  expect_status(0, {{"e\n10000000\n1.5\n", "e\n10000004\n1.5\n", ulps},
                    {"n 1 e 1.6e7\n", "n 1 e 1.6000003e7\n", ulps, ".log"},
                    {"n\n10000000\n", "n\n10000004\n", {"--max-ulp", "4", "--abs", "4"}}});
}

TEST(DiffGate, NoFiniteValueIsRoundedToAnInfinityThatItThenEquals) {
  const auto infinity = npy(std::vector{HUGE_VALF});
  expect_status(1, {{infinity, "1e60\n", {}, ""},
                    {infinity, npy(std::vector{1e60}), {"--format", "f32"}, ""},
                    {"inf\n", "1e60\n", {"--format", "f32"}}});
  expect_status(0, {{npy(std::vector{HUGE_VALF, 0x1.fffffep127F}), "inf\n3.4028235e38\n", {}, ""}});
}

TEST(DiffGate, FortransIntegersAreNoSubnormalsOrNans) {
  const auto record = [](std::int32_t word) { return bytes_of(std::vector{8, word, 20, 8}); };
  expect_status(1, {{record(10), record(11), {"--format", "f64", "--abs", "1e-12"}, ".bin"},
                    {record(-10), record(-12), {"--format", "f32"}, ".bin"}});
}

TEST(DiffRows, EmptyFieldsAreMissingValuesAndBlankLinesAreNot) {
  expect_status(1, {{"loss\n0.5\n0.25\n", "loss\n0.5\n\"\"\n0.25\n"},
                    {rows, "x,y\n,\n1.5,2\n3,4\n"},
                    {rows, rows + ",\n"}});
  EXPECT_THAT(compared({rows, rows + ",\n"}).record.at("problems").at(0).at("message"),
              HasSubstr("b.csv:4: a row of empty fields"));
  expect_status(0, {{rows + "nan,nan\n", rows + ",\n"},
                    {rows, rows + ",\n", {"--ignore", R"(^[\s,;|"]*$)"}},
                    {rows, "x,y\n\n1.5,2\n \n3,4\n\n"}});
}

TEST(DiffDigits, NoneAreRoundedAwayUnseen) {
  expect_status(1, {{"1.00000000000000000011\n", "1.00000000000000010000\n"},
                    {"e = 1.00000000000000000011\n", "e = 1.00000000000000000022\n", {}, ".log"},
                    {"9007199254740993,0.5\n", "9007199254740992,0.5\n"},
                    {"0x8.000000000000001p-3\n", "0x8p-3\n"},
                    {"1e-4000\n", "2e-4000\n"},
                    {"16777217\n", "16777216\n", {"--format", "f32"}},
                    {"1e39\n", "2e39\n", {"--format", "f32"}}});
  const auto thirds = "1." + std::string(45, '3');
  expect_status(2, {{thirds + "1\n", thirds + "2\n"}});
  expect_status(0, {{thirds + "\n", thirds + "\n"},
                    {"1.00000000000000000011\n", "1\n", {"--format", "f64"}},
                    {"1.000000000000000056e-01\n", "0.1\n"},
                    {"0.10000000000000001000\n", "0.1\n"},
                    {"3.14159265358979323846\n0.1\n",
                     "3.14159265358979323846\n0.10000000000000002\n",
                     {"--max-ulp", "1"}},
                    {"1.2345679e8\n", "123456792\n", {"--format", "f32"}}});
}

TEST(DiffDigits, APrintedDoubleIsKnownAndItsLastDigitChangedIsNot) {
  Random random(1);
  for (int turn = 0; turn < 20'000; ++turn) {
    const double value = std::ldexp(static_cast<double>(random.next()), random.between(-1130, 950));
    std::array<char, 64> text{};
    std::snprintf(text.data(), text.size(), "%.*e", random.between(17, 40), value);
    Number number;
    ASSERT_TRUE(scan_number(text.data(), '.', number));
    ASSERT_TRUE(is_printed_from_binary64(number)) << text.data();
    char& last = text[number.text.find('e') - 1];
    last = last < '5' ? '7' : '2';
    ASSERT_TRUE(scan_number(text.data(), '.', number));
    ASSERT_FALSE(is_printed_from_binary64(number)) << text.data();
  }
}

TEST(DiffOmissions, AnArrayPrintedInPartIsRefusedAndOtherDotsAreNot) {
  for (const char* text :
       {"[0.1 0.2 0.3 ... 0.7 0.8 0.9]\n", "tensor([1, 2, 3, ...,\n 7, 8, 9])\n",
        "[1.+2.j 2.+1.j ... 3.+0.j 4.-1.j]\n", "   a  b\n0 0.1 x\n..  ... ...\n9 0.2 y\n",
        "1.0\n2.0\n \u22ee\n3.0\n4.0\n", "1, 2, ..., 8, 9\n",
        "[np.float64(1.0), np.float64(2.0), ..., np.float64(3.0), np.float64(4.0)]\n",
        " 1: 1.5\n---\n99: 2.5\n", "x y\n1 1.5 2.5\n# i 98 more rows\n",
        "1 a 2.5\n# ... with 98 more rows\n",
        "[1] 1 2\n [ reached getOption(\"max.print\") -- omitted 5 entries ]\n"}) {
    EXPECT_TRUE(is_refused(compared({text, text, {}, ".txt"}), "values left out")) << text;
  }
  for (const char* text : {"step 1 ... 0.5\nstep 2 ... 0.4\n", "Grid 64 64 ... 0.5 s\n",
                           "1 2 ......... 1.5 2.5\n", "for i = 1, 2, ..., 10 it is 0.5\n"}) {
    EXPECT_EQ(compared({text, text, {}, ".txt"}).status, 0) << text;
  }
}

TEST(DiffOmissions, AreFoundWhereTwoChunksOfTextMeet) {
  for (int lines = 65'533; lines <= 65'537; ++lines) {
    std::string text;
    for (int line = 0; line < lines; ++line) {
      text += "1.5\n";
    }
    const auto file = read_array_file(Scratch().write("a.txt", text + "...\n1.5\n1.5\n"),
                                      {.container = Container::log});
    EXPECT_THAT(file.omission, HasSubstr("values left out")) << lines;
  }
}

TEST(DiffScale, TheNumbersOfALogAreNoScaleForEachOther) {
  const auto error = [](const std::string& a, const std::string& b) {
    return compared({a, b, {}, ".log"}).record.at("results").at(0).at("max_scaled_error");
  };
  EXPECT_EQ(error("Residual is 1024\nResidual is 1\n", "Residual is 1024\nResidual is 2\n"), 0.5);
  EXPECT_EQ(error("1024 1\n3\n", "1024 2\n3\n"), 1.0 / 1024);
}

TEST(DiffAttributes, EachThatDiffersIsNamedAndCanBeSkipped) {
  const Words files{samples + "h5py_attributes_a.h5", samples + "h5py_attributes_b.h5"};
  EXPECT_EQ(failures_in(run_json("diff --abs 1e-4", files)),
            (Names{"@energy", "@restarts", "g@origin", "g@state.t", "last@link", "u@scale_factor",
                   "u@units"}));
  EXPECT_EQ(failures_in(run_json("diff --only u", files)), (Names{"u@scale_factor", "u@units"}));
  EXPECT_EQ(run_json("diff --skip *@*", files).status, 0);
  EXPECT_EQ(run_json("diff", {files[1], files[1]}).status, 0);
  const Scratch scratch;
  EXPECT_EQ(
      run_json("diff --only u", {files[0], scratch.write("u", npy(std::vector{1.0, 2.0}))}).status,
      0);
}

TEST(DiffAttributes, NoGeneralLimitExcusesAnotherPacking) {
  const Words files{samples + "h5py_attributes_a.h5", samples + "h5py_attributes_b.h5"};
  const std::string command = "diff --only u --skip u@units ";
  for (const char* limit : {"--rel 0.99", "--rtol 1e9", "--abs u*=1e9"}) {
    EXPECT_EQ(failures_in(run_json(command + limit, files)), (Names{"u@scale_factor"})) << limit;
  }
  EXPECT_EQ(run_json(command + "--abs u@scale_factor=1e9", files).status, 0);
}

TEST(DiffAttributes, NetcdfIsComparedAsItsReadersSeeIt) {
  const Words files{samples + "netcdf4_packed_a.nc", samples + "netcdf4_packed_b.nc"};
  EXPECT_EQ(failures_in(run_json("diff --abs 0.002", files)),
            (Names{"doubled", "turned@_dimensions"}));
  EXPECT_EQ(run_json("diff --only near --abs 0.0005", files).status, 1);
}

TEST(DiffAttributes, WhatGivesStoredValuesTheirMeaningCounts) {
  EXPECT_EQ(
      failures_in(run_json("diff --abs 1",
                           {samples + "h5py_meanings_a.h5", samples + "h5py_meanings_b.h5"})),
      (Names{"@best", "byte", "cosmic", "float", "long", "state@_labels", "t@Units", "t@axis"}));
}

TEST(DiffAttributes, TheMetadataOfSafetensorsCount) {
  const auto with_loss = [](const std::string& loss) {
    return safetensors(R"({"__metadata__":{"loss":")" + loss +
                           R"("},"w":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}})",
                       "x");
  };
  EXPECT_EQ(failures_in(compared({with_loss("0.5"), with_loss("nan"), {}, ""})), Names{"@loss"});
}

TEST(DiffNumpy, NoBytesOfAValueAreDropped) {
  const auto quad = [](std::uint64_t high) {
    return npy("<f16", "1,", bytes_of(std::vector<std::uint64_t>{0, high << 48}));
  };
  EXPECT_TRUE(is_refused(compared({quad(0x3fff), quad(0x4000), {}, ".npy"}), "--format f128"));
  const auto labelled = [](std::uint32_t letter) {
    return npy("[('s', '<U1'), ('x', '<f4')]", "1,", bytes_of(std::vector{letter, 0U}));
  };
  const auto unquoted = [](std::string file) {
    file[file.find("'[")] = ' ';
    file[file.find("]'") + 1] = ' ';
    return file;
  };
  const auto one = unquoted(labelled(0x4e00));
  EXPECT_EQ(failures_in(compared({one, unquoted(labelled('N')), {}, ""})), Names{"s"});
  EXPECT_EQ(compared({one, "s,x\n\u4e00,0\n", {}, ""}).status, 0);
}

TEST(DiffFolders, EachGlobMustChooseAFileAndMayChooseAHiddenOne) {
  const Scratch a;
  const Scratch b;
  a.write("u.csv", rows);
  b.write("u.csv", rows);
  a.write(".state", "1\n");
  b.write(".state", "2\n");
  const Words folders{a.path(""), b.path("")};
  EXPECT_EQ(run_json("diff --files *", folders).status, 0);
  EXPECT_EQ(run_json("diff --files * --files .state", folders).status, 1);
  EXPECT_TRUE(is_refused(run_json("diff --files u.* --files v.*", folders), "'v.*' matches no"));
}

TEST(DiffPlaces, AreRightAfterCommentsAndOnLongLines) {
  const auto place = [](const std::string& start, const std::string& extension) {
    return compared({start + "1.5\n", start + "2.5\n", {}, extension})
        .record.at("results")
        .at(0)
        .at("worst")
        .at("a_place");
  };
  EXPECT_EQ(place("7\n8\n# more\n\n9\n", ".csv"), (Json{{"line", 6}, {"column", 1}}));
  EXPECT_EQ(place("e 1\ne 2" + std::string(5000, ' ') + "e 3\ne ", ".log"),
            (Json{{"line", 3}, {"column", 3}}));
}

TEST(DiffTime, GrowsInProportionToColumnsAndToTheLengthOfALine) {
  const auto seconds = [](const TextPair& pair) {
    const auto used = [] {
      rusage usage{};
      ::getrusage(RUSAGE_CHILDREN, &usage);
      return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
             1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
    };
    const double before = used();
    EXPECT_EQ(compared(pair).status, 1);
    return used() - before;
  };
  const auto table = [](int columns) {
    std::string header;
    std::array<std::string, 2> values;
    for (int column = 0; column < columns; ++column) {
      header += fmt::format("c{},", column);
      values[0] += "1.25,";
      values[1] += "1.75,";
    }
    return TextPair{header + "\n" + values[0], header + "\n" + values[1]};
  };
  const auto log = [](std::size_t tokens) {
    const auto line = "1.5" + std::string(tokens, '=');
    return TextPair{line + "a", line + "b", {}, ".log"};
  };
  EXPECT_LT(seconds(table(6000)), 20 * seconds(table(600)));
  EXPECT_LT(seconds(log(4'000'000)), 20 * seconds(log(400'000)));
}

}  // namespace
}  // namespace ulpscope::test
