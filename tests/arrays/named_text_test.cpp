#include <cmath>
#include <map>

#include "tests/arrays/sample_files.h"

// JSON, printed arrays and the names of a log's numbers.
namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using Variables = std::map<std::string, std::vector<double>>;

ArrayFile text_as(const std::string& name, const std::string& text) {
  return read_array_file(Scratch().write(name, text));
}

Finished diff_of_texts(const std::string& a, const std::string& b, const Words& options = {},
                       const std::string& extension = ".txt") {
  const Scratch scratch;
  Words arguments{scratch.write("a" + extension, a), scratch.write("b" + extension, b)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return run_json("diff", arguments);
}

Variables variables_of_log(const std::string& text) {
  const auto log = read_array_file(Scratch().write("a.log", text), {.container = Container::log});
  Variables variables;
  for (const Array& array : log.words.value().names()(log.arrays.at(0))) {
    variables[array.name] = doubles_in(array);
  }
  return variables;
}

TEST(Json, KeysNameTheArraysAndListsShapeThem) {
  const auto file = text_as("a.json", R"({"run": {"u": [[1, 2.5], [-Infinity, 4]], "dt": "0x1p-2"},
    "steps": [{"e": 1.5, "x": [1, 2]}, {"x": [3, 4], "e": NaN}], "gap": [null, 1]})");
  EXPECT_EQ(named(file, "run.u").shape, (Shape{2, 2}));
  EXPECT_THAT(doubles_in(named(file, "run.u")), ElementsAre(1, 2.5, -HUGE_VAL, 4));
  EXPECT_THAT(doubles_in(named(file, "run.dt")), ElementsAre(0.25));
  EXPECT_THAT(doubles_in(named(file, "steps.e")), ElementsAre(1.5, testing::IsNan()));
  EXPECT_EQ(named(file, "steps.x").shape, (Shape{2, 2}));
  EXPECT_THAT(doubles_in(named(file, "gap")), ElementsAre(testing::IsNan(), 1));
  EXPECT_EQ(named(file, "steps.e").place_of(1).line, 2);
}

TEST(Json, LinesAreRowsAndALineMayBeOfAnyLength) {
  std::string lines;
  std::vector<double> losses;
  for (int step = 0; step < 150'000; ++step) {
    lines += fmt::format("{{\"step\": {0}, \"loss\": {0}.5}}\n", step);
    losses.push_back(step + 0.5);
  }
  EXPECT_EQ(doubles_in(named(text_as("a.log", lines), "loss")), losses);
  EXPECT_THAT(doubles_in(text_as("a.json", "[1," + std::string(17 << 20, ' ') + "2]").arrays.at(0)),
              ElementsAre(1, 2));
}

TEST(Json, OnlyOrderAndSpellingMayDiffer) {
  EXPECT_EQ(diff_of_texts(R"({"a": 1.0, "s": "\u00e9\ud83d\ude00\n"})",
                          "{\"s\":\"\u00e9\U0001F600\\u000a\",\n\"a\":1}", {}, ".json")
                .status,
            0);
  for (const auto& [a, b] : {std::pair{R"({"a": 1})", R"({"b": 1})"},
                             {R"({"a": [[1, 2], [3]]})", R"({"a": [[1], [2, 3]]})"},
                             {R"({"a": [[1, 2], [3]]})", R"({"a": [1, 2, 3]})"},
                             {R"({"a": [[1, 2]]})", R"({"a": [[1], [2]]})"},
                             {"[[[1, 2], [3, 4]]]", "[[1, 2], [3, 4]]"},
                             {R"([{"a": 1}, {"a": 2, "b": 3}])", R"([{"a": 1, "b": 3}, {"a": 2}])"},
                             {R"({"a": 1, "ok": true})", R"({"a": 1, "ok": false})"},
                             {R"({"a": 1, "s": "x"})", R"({"a": 1, "s": "y"})"},
                             {R"({"a": 1, "e": []})", R"({"a": 1})"},
                             {R"({"a": [1, "x"]})", R"({"a": ["x", 1]})"},
                             {R"({"a": 1, "a": 2})", R"({"a": 3, "a": 2})"},
                             {R"({"a": 9007199254740993})", R"({"a": 9007199254740992})"}}) {
    EXPECT_EQ(diff_of_texts(a, b, {}, ".json").status, 1) << a;
  }
}

TEST(Json, AChosenKeyKeepsItsValuesOfEveryKind) {
  for (const auto& [a, b] : {std::pair{R"({"a": [1, "x"]})", R"({"a": [1, "y"]})"},
                             {R"({"a": [1, {"b": 2}]})", R"({"a": [1, {"b": 3}]})"},
                             {R"({"a": [1, "x", []]})", R"({"a": [1, [], "x"]})"}}) {
    EXPECT_EQ(diff_of_texts(a, b, {"--only", "a"}, ".json").status, 1) << a;
    EXPECT_EQ(diff_of_texts(a, a, {"--only", "a"}, ".json").status, 0) << a;
  }
}

TEST(Json, AFaultHasItsPlaceAndIgnoredLinesAreLeftOut) {
  EXPECT_TRUE(
      is_refused(diff_of_texts("{\"a\": [1,\n 2", "{}", {}, ".json"), "a.json:2:3: the JSON ends"));
  EXPECT_TRUE(is_refused(diff_of_texts(std::string(99, '['), "{}", {}, ".json"), "limit of 64"));
  const auto run = diff_of_texts("{\n\"e\": 1.5,\n\"time\": 3\n}", "{\n\"time\": 4,\n\"e\": 2.5\n}",
                                 {"--ignore", "time"}, ".json");
  EXPECT_EQ(run.record.at("results").size(), 1);
  EXPECT_EQ(run.record.at("results").at(0).at("worst").at("b_place").at("line"), 3);
}

TEST(PrintedArrays, HaveTheirShapeAndNothingThatIsNoResult) {
  for (const char* text :
       {"[[1.5 2. ]\n [3.  4. ]]", "array([[1.5, 2. ],\n       [3. , 4. ]], dtype=float32)",
        "tensor([[1.5000, 2.0000],\n [3.0000, 4.0000]], device='cuda:0',\n grad_fn=<MmBackward0>)",
        "Parameter containing:\ntensor([[1.5, 2.], [3., 4.]], requires_grad=True)",
        "[[np.float32(1.5), 2], [3, 4]]", "tensor([1.5, 2.])\ntensor([3., 4.])"}) {
    const Array array = text_as("a.txt", text).arrays.at(0);
    EXPECT_EQ(array.shape, (Shape{2, 2})) << text;
    EXPECT_THAT(doubles_in(array), ElementsAre(1.5, 2, 3, 4)) << text;
  }
  EXPECT_THAT(doubles_in(text_as("a.txt", "[ 1. +2.j   -1.5-0.25j]").arrays.at(0)),
              ElementsAre(1, 2, -1.5, -0.25));
}

TEST(PrintedArrays, UlpsAreCountedInTheTypeThatBothName) {
  const auto run = diff_of_texts("array([1.], dtype=float32)", "array([1.0000002], dtype=float32)");
  EXPECT_EQ(run.record.at("results").at(0).at("max_ulp_distance"), 2);
  EXPECT_EQ(diff_of_texts("array([0.1], dtype=float32)", "[0.1]").status, 0);
  EXPECT_EQ(diff_of_texts("{'n': 16777216, 'x': array([1.], dtype=float32)}",
                          "{'n': 16777217, 'x': array([1.], dtype=float32)}")
                .status,
            1);
}

TEST(PrintedArrays, WithinALogTheDeviceAndTheGradientMayDiffer) {
  const std::string cpu = "loss tensor(0.5)\ny = tensor([1.5, 2.5], dtype=torch.float16)\n";
  const auto gpu = [](const char* last) {
    return fmt::format(
        "loss tensor(0.5, device='cuda:0', grad_fn=<MeanBackward0>)\n"
        "y = tensor([1.5, {}],\n       device='cuda:0', dtype=torch.float16,\n"
        "       grad_fn=<AddBackward0>)\n",
        last);
  };
  EXPECT_EQ(diff_of_texts(cpu, gpu("2.5")).status, 0);
  EXPECT_EQ(diff_of_texts(cpu, gpu("2.6")).record.at("results").at(1).at("failing"), 1);
}

TEST(PrintedArrays, NoneWithValuesLeftOutPasses) {
  for (const std::string text :
       {"tensor([1., ..., 9.])", "[[1.]\n ...\n [9.]]", "[0.1, 0.2, ...]",
        "array([ True,  True, ..., False])", "tensor(..., device='meta', size=(2,))"}) {
    for (const auto& whole : {text, "step 1 gives " + text}) {
      EXPECT_TRUE(is_refused(diff_of_texts(whole, whole), "values left out")) << whole;
    }
  }
  for (const char* text : {"[1/5] ... 0.5\n", "[3] ... took 0.5 s\n", "[...] took 0.5 s\n"}) {
    EXPECT_EQ(diff_of_texts(text, text).status, 0) << text;
  }
}

TEST(LogNames, AreTheWordsBeforeEachNumber) {
  EXPECT_EQ(variables_of_log("step 1: total energy = -0.5 eV, force (1.5, 2.5) took 3 s\n"
                             "step 2: total energy = -0.25 eV train/loss=4\n"
                             "7 [INFO] E(RHF) = 5\n"
                             "Dipole moment:\n 6 6.5\n"
                             "8 iterations\n"
                             "x = tensor([9,\n 10])\n"),
            (Variables{{"step", {1, 2}},
                       {"total energy", {-0.5, -0.25}},
                       {"force", {1.5, 2.5}},
                       {"took", {3}},
                       {"train/loss", {4}},
                       {"numbers before E(RHF)", {7}},
                       {"E(RHF)", {5}},
                       {"Dipole moment", {6, 6.5}},
                       {"iterations", {8}},
                       {"x", {9, 10}}}));
}

TEST(LogNames, ATableHasThoseOfItsColumns) {
  const Variables wanted{{"n", {2}}, {"t", {0, 1}}, {"E (eV)", {1.5, 2.5}}};
  for (const char* table :
       {"t E (eV)\n0 1.5\n1 2.5\n", "# t   E (eV)\n-----\n\n0 1.5\n1 2.5\n",
        "| t | E (eV) |\n| s | - |\n| 0 | 1.5 |\n| 1 | 2.5 |\n",
        "t,E (eV)\n0,1.5\nt,E (eV)\n1,2.5\n", "atom   t  E (eV)\nFe     0  1.5\nO      1  2.5\n"}) {
    EXPECT_EQ(variables_of_log("n = 2\n" + std::string(table) + "All is done\n"), wanted) << table;
  }
  EXPECT_EQ(variables_of_log("a b\n1 2\n\nc d\n3 4\n\nThe forces:\n5 6\n"),
            (Variables{{"a", {1}}, {"b", {2}}, {"c", {3}}, {"d", {4}}, {"The forces", {5, 6}}}));
}

TEST(LogNames, NoRemarkTakesRowsAwayFromAColumn) {
  for (const char* rest :
       {"rebuilding lists\n1 2.5\n", "WARNING: atom 7 is lost\n1 2.5\n",
        "\nWARNING: it is hot here\n\n1 2.5\n", "1 2.5 (rejected)\n", "in this step:\n1 2.5\n"}) {
    EXPECT_THAT(variables_of_log(std::string("t e\n0 1.5\n") + rest)["e"], ElementsAre(1.5, 2.5))
        << rest;
  }
}

TEST(LogNames, EachHeaderOfABlockNamesTheRowBelowIt) {
  const auto gromacs = variables_of_log(
      "           Bond    Proper Dih.  Ryckaert-Bell.\n"
      "    1.00000e+00    2.00000e+00    3.00000e+00\n"
      "     Coulomb-14        LJ (SR)      Potential\n"
      "    4.00000e+00    5.00000e+00    6.00000e+00\n"
      "  Conserved En.    Temperature Pressure (bar)\n"
      "    7.00000e+00    8.00000e+00    9.00000e+00\n");
  double value = 0;
  for (const char* name : {"Bond", "Proper Dih.", "Ryckaert-Bell.", "Coulomb-14", "LJ (SR)",
                           "Potential", "Conserved En.", "Temperature", "Pressure (bar)"}) {
    EXPECT_THAT(gromacs, testing::Contains(testing::Pair(name, ElementsAre(++value))));
  }
  EXPECT_THAT(variables_of_log("Step c_3[1][1] c_3[1][2] v_x\n0 1.5 2.5 3.5\n")["c_3[1][2]"],
              ElementsAre(2.5));
}

TEST(LogNames, AnAsideIsNoPartOfTheNameAfterIt) {
  for (const std::string aside : {"(best)", "(the best one so far)", "<best>", "{best}", "*best*",
                                  "'best'", "best!", "[best]"}) {
    EXPECT_THAT(variables_of_log("Epoch 1 loss: 0.5\nEpoch 2 " + aside + " loss: 0.25\n")["loss"],
                ElementsAre(0.5, 0.25))
        << aside;
  }
  EXPECT_EQ(variables_of_log("E(RHF) total = 1\nP [bar] = 2\nrun->loss 3\nx[4] = 5\nat 12:30\n"),
            (Variables{{"E(RHF) total", {1}},
                       {"P [bar]", {2}},
                       {"run->loss", {3}},
                       {"x", {4, 5}},
                       {"at", {12, 30}}}));
}

TEST(LogNames, LooseningALabelHidesNoNumberThatMerelyStandsNextToIt) {
  for (const char* form :
       {"time: {}\n[[0.1 {}]\n [0.5 0.7]]\n", "time: {}\ntensor([0.1, {}])\n", "time: {} s\n\n{}\n",
        "step 1 time {} | {} 0.8\n", "time {} {}\n", "time {} s, {} eV\n", "(time {}) {}\n",
        "time = [{}]\n{}\n", "time:\n{}\n{}\n", "{1} time {0}\n",
        "run 1\nn time\n1 {}\n\nThese are the results\n0.5 {}\n", "run 1\ntime n\n{} 1\n{}\n"}) {
    const auto status = [&](double result, const Words& options) {
      return diff_of_texts(
                 "Start here\n" + fmt::format(fmt::runtime(form), 1.5, 3.25) + "Done\n",
                 "Start here\n" + fmt::format(fmt::runtime(form), 1.75, result) + "Done\n", options,
                 ".log")
          .status;
    };
    EXPECT_EQ(status(3.25, {"--skip", "time"}), 0) << form;
    EXPECT_EQ(status(3.5, {"--skip", "*time*"}), 1) << form;
    EXPECT_EQ(status(3.5, {"--rel", "*time=0.5"}), 1) << form;
    EXPECT_EQ(status(3.5, {"--rel", "time=0.5", "--rel", "numbers*=0.5"}), 0) << form;
  }
}

TEST(LogNames, ChoosingOrTighteningALabelTakesInTheNumbersAfterIt) {
  for (const Words& options :
       {Words{"--only", "force"}, Words{"--rel", "0.5", "--rel", "force=1e-9"}}) {
    EXPECT_EQ(diff_of_texts("n = 1\nforce 1.5 2.5\n", "n = 1\nforce 1.5 2.75\n", options).status,
              1);
  }
}

TEST(LogNames, ALineLikeAnEarlierOneIsNamedAsIfItWereNew) {
  const Words spellings{"1",   "-2.5", "+3e+05", "1.5E-007", "4.", "1.5.5", "1.25-119",  "2e5",
                        "1-2", "nan",  "7s",     "0x1p2",    "",   "  8",   "1.3751.500"};
  for (const char* form : {"e = {}, f ({}, 1) 2", "e: {} {}", "e[{}] = {} eV", "e 3:{} f={}"}) {
    const auto first = fmt::format(fmt::runtime(form), 1, 2) + "\n";
    const auto of_first = variables_of_log(first);
    for (std::size_t index = 0; index < 2 * spellings.size(); ++index) {
      Words numbers{"3", "3"};
      numbers[index % 2] = spellings[index / 2];
      const auto second = fmt::format(fmt::runtime(form), numbers[0], numbers[1]) + "\n";
      auto wanted = of_first;
      for (const auto& [name, values] : variables_of_log(second)) {
        wanted[name].insert(wanted[name].end(), values.begin(), values.end());
      }
      // As text, since a NaN equals nothing.
      EXPECT_EQ(testing::PrintToString(variables_of_log(first + second)),
                testing::PrintToString(wanted));
    }
  }
}

TEST(LogNames, ServeInOptionsAndKeepTheirPlaces) {
  const auto log = [](const char* host, const char* time, const char* energy) {
    return fmt::format("On {}\nSetup took {} s\nstep energy\n0 1.5\n50 {}\nDone\n", host, time,
                       energy);
  };
  const auto a = log("one", "0.5", "2.5");
  EXPECT_EQ(diff_of_texts(a, log("two", "0.3", "2.5"), {"--only", "energy"}).status, 0);
  EXPECT_EQ(diff_of_texts(a, log("one", "0.3", "2.5"), {"--skip", "Setup*"}).status, 0);
  EXPECT_EQ(diff_of_texts(a, log("two", "0.3", "2.5"), {"--skip", "Setup*"}).status, 1);
  EXPECT_EQ(diff_of_texts(a, log("one", "0.5", "2.6"), {"--abs", "energy=0.2"}).status, 0);
  EXPECT_EQ(diff_of_texts(a, log("one", "0.5", "2.6"), {"--abs", "array=0.2"}).status, 0);
  EXPECT_EQ(diff_of_texts(a, log("one", "0.5", "2.5\n60 3"), {"--only", "energy"}).status, 1);
  EXPECT_TRUE(is_refused(diff_of_texts(a, a, {"--only", "enrgy"}), "energy"));
  const auto energy = diff_of_texts(a, log("one", "0.5", "2.6")).record.at("results").at(2);
  EXPECT_EQ(energy.at("name"), "energy");
  EXPECT_EQ(energy.at("worst").at("a_place"), (Json{{"line", 5}, {"column", 4}}));
}

TEST(LogRules, AsterisksInACommentAreARuleUnlessTheyMayBeANumber) {
  const auto status = [](const std::string& line) {
    const auto text = "e = 1.5\n" + line + "\n";
    return diff_of_texts(text, text).status;
  };
  const std::string wide(40, '*');
  for (const std::string& rule : Words{"// " + wide + " //", "// ****** //", "/" + wide + "/",
                                       "/*****", " *****/", "# " + wide, "! " + wide, "C" + wide}) {
    EXPECT_EQ(status(rule), 0) << rule;
  }
  for (const char* lost : {"# ******", "// e = ******", "| ****** |", "C ******"}) {
    EXPECT_EQ(status(lost), 2) << lost;
  }
}

}  // namespace
}  // namespace ulpscope::test
