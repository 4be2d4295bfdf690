#include "src/commands/diff/selection.h"
#include "tests/arrays/sample_files.h"

// What --only, --skip and the limits for a name may leave out.
namespace ulpscope::test {
namespace {

/// Compares two texts, which have `a` and `b` in place of the form's {}.
Finished diff_of(const std::string& form, const char* a, const char* b, Words options,
                 const std::string& extension = ".log") {
  const Scratch scratch;
  if (extension == ".log") {
    options.insert(options.end(), {"--as", "log"});
  }
  options.insert(options.begin(),
                 {scratch.write("a" + extension, fmt::format(fmt::runtime(form), a)),
                  scratch.write("b" + extension, fmt::format(fmt::runtime(form), b))});
  return run_json("diff", options);
}

const std::string thermo_rows =
    "n = 1\nStep Temp Pair Total Cpu\n0 3 -6.7 -2.2 1.0\n50 1.6 -4.7 -2.3 1.1\n";

TEST(DiffLogs, OnlyLosesNoRowUnderItsHeader) {
  for (const char* rest : {"Step Temp Total Cpu\nWARNING: x (f.cpp:12)\n100 1.7 {} 2.0\n",
                           "Step Total Temp Pair Cpu\nWARNING: x (f.cpp:12)\n100 {} 1.7 2.0 3.0\n",
                           "Step Total Cpu\nrebuilding the lists\n100 {} 2.0\n150 1.5 2.0\n",
                           "* 100 1.6 -4.7 {} 5.8\n", "100 1.6 N/A {} 5.8\n", "100 1.6 - {} 5.8\n",
                           "100 1.6 {} 5.8\n", "* 100 1.6 lost {} 5.8\n"}) {
    EXPECT_TRUE(
        is_refused(diff_of(thermo_rows + rest, "2.5", "9.5", {"--only", "Total"}), "add --only"))
        << rest;
    EXPECT_EQ(diff_of(thermo_rows + rest, "2.5", "2.5", {"--only", "Total"}).status, 0) << rest;
  }
}

TEST(DiffLogs, OnlyLosesNothingThatItsNameMayMean) {
  for (const std::string line :
       {"loss = 1.5E 0{}", "loss = 1.5 x 10^-{}", "loss 1.5 to {}", "loss =\n1.5 x 10^-{}",
        "the loss is:\nmean {}", "NOTE loss={}", "Loss: {}", "loss: min=1 max={}",
        "loss after 5 epochs: {}", "loss, time = {}, 5", "{} loss, 2 steps"}) {
    for (const char* start : {"loss 1.0\n", "loss 1.0\non node{0}\n"}) {
      auto form = start + line + "\n";
      form.insert(form.find("{}") + 1, "0");
      EXPECT_TRUE(is_refused(diff_of(form, "3", "4", {"--only", "loss"}), "add --only")) << form;
    }
  }
  const std::string form = "loss 1.0\nval loss {}\n";
  EXPECT_TRUE(is_refused(diff_of(form, "3", "4", {"--only", "loss"}), "a.log:2:10 has '3'"));
  EXPECT_EQ(diff_of(form, "3", "4", {"--only", "loss", "--skip", "val loss"}).status, 0);
  EXPECT_EQ(diff_of(form, "3", "4", {"--only", "loss", "--only", "val loss"}).status, 1);
  for (const char* line : {"Epoch 1/5 - 3s - loss: {}\n", "[rank0] INFO loss={}\n"}) {
    EXPECT_EQ(diff_of(std::string("loss 1\n") + line, "3", "4", {"--only", "loss"}).status, 1);
  }
}

TEST(DiffLogs, OnlyComparesTheWordsOfItsLines) {
  for (const char* form : {"x 1\nz = 1.5 {} 2.0i\n", "x 1\nz = {} 2.0\n"}) {
    EXPECT_EQ(diff_of(form, "-", "+", {"--only", "z"}).status, 1) << form;
  }
}

TEST(DiffLogs, OnlyLeavesOutWhatClearlyIsSomethingElse) {
  for (const std::string& form : Words{
           "Total=1.5 time={}\n", "step 1 Total 1.5 lr {}\n", "time {} Total 1.5\n",
           "Total=1.5 t={}ms\n", "2024-01-02 10:00:{0},1{0} INFO Total 1.5\n",
           "Epoch 1/5 - {0}s - Total: 1.5 - val_Total: {0} - {0}s/epoch\n",
           thermo_rows +
               "100 1.6 -4.7 -2.4 {0}\nWARNING: hot\n150 1.6 -4.7 -2.4 {0}\nLoop time of {0} s\n",
           thermo_rows + "\nPart | min time | max time\n---\nPair | {0} | {0}\nOther | | {0}\n"}) {
    EXPECT_EQ(diff_of("Start here\n" + form, "13", "14", {"--only", "Total"}).status, 0) << form;
  }
}

TEST(DiffLogs, ALabelInAListLoosensNothing) {
  for (const std::string line :
       {"energy, time = {}, 0.5", "(energy, time) = ({}, 0.5)", "energy | time: {} eV 0.5 s",
        "energy, time:\n{} 0.5", "0.5 time, {} energy", "0.5 time {} energy",
        "energy: time: {} 0.5"}) {
    const auto form = "Start here\ntime = 1\n" + line + "\n";
    EXPECT_EQ(diff_of(form, "1.5", "2.5", {"--skip", "time"}).status, 1) << line;
    EXPECT_EQ(diff_of(form, "1.5", "2.5", {"--rel", "time=0.9"}).status, 1) << line;
  }
  EXPECT_EQ(diff_of("e [J] t [s] = {} 5\n", "1", "2", {"--skip", "t [s]"}).status, 1);
  EXPECT_EQ(diff_of("x 1\nDone, time = {}, e = 2\n", "1", "2", {"--skip", "time"}).status, 0);
}

TEST(DiffNames, APatternThatIsANameMeansItAlone) {
  const std::string form = "x,T[K],TK\n1,2.0,{}\n2,3.0,1.0\n";
  EXPECT_EQ(diff_of(form, "1.5", "9.5", {"--skip", "T[K]"}, ".csv").status, 1);
  EXPECT_EQ(diff_of(form, "1.5", "9.5", {"--abs", "T[K]=100"}, ".csv").status, 1);
  EXPECT_EQ(diff_of(form, "1.5", "9.5", {"--only", "T[K]"}, ".csv").status, 0);
  EXPECT_EQ(diff_of(form, "1.5", "9.5", {"--skip", "T[KL]"}, ".csv").status, 0);
}

TEST(DiffFolders, ANameInOneFileIsNoGlobInAnother) {
  const Scratch a;
  const Scratch b;
  a.write("1.csv", "x,T[K]\n1,2.5\n");
  b.write("1.csv", "x,T[K]\n1,3.5\n");
  a.write("2.csv", "x,TK\n1,2.5\n");
  b.write("2.csv", "x,TK\n1,5.5\n");
  const auto with = [&](const char* option, const char* value) {
    return run_json("diff", {a.path(""), b.path(""), option, value});
  };
  EXPECT_TRUE(is_refused(with("--skip", "T[K]"), "matches 'TK'"));
  EXPECT_TRUE(is_refused(with("--abs", "T[K]=9"), "matches 'TK'"));
  EXPECT_EQ(with("--skip", "T\\[K]").status, 1);
  EXPECT_EQ(with("--skip", "T*").status, 0);
}

TEST(DiffAttributes, AnOffsetObeysOnlyALimitThatNamesIt) {
  diff::Options options;
  options.tolerances = {{&diff::Tolerance::rtol, "", 0.01},
                        {&diff::Tolerance::abs, "v@add_offset", 2}};
  const ArrayFile file{.name = "a", .arrays = {{.name = "u"}, {.name = "v"}}};
  diff::Selection selection(options);
  selection.learn_names(file, file);
  EXPECT_EQ(selection.tolerance_for_annotation("u@add_offset").rtol, std::nullopt);
  EXPECT_EQ(selection.tolerance_for_annotation("v@add_offset").abs, 2);
  EXPECT_EQ(selection.tolerance_for_annotation("u@height").rtol, 0.01);
}

}  // namespace
}  // namespace ulpscope::test
