#include <fmt/core.h>

#include "src/output/document.h"
#include "support/text.h"
#include "tests/harness.h"

// The terminal, the page and Markdown are written from one document, and so must agree.
namespace ulpscope::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The hexadecimal and decimal numbers in `text`.
Names figures_in(const std::string& text) {
  Names figures;
  for (auto word : split(text, " \n\\|:;=()[]<>'%")) {
    word.erase(word.find_last_not_of(".,") + 1);
    if (!word.empty() && word.front() >= '0' && word.front() <= '9') {
      figures.insert(word);
    }
  }
  return figures;
}

std::size_t lines_starting_with(const std::string& start, const std::string& text) {
  return static_cast<std::size_t>(std::ranges::count_if(
      split(text, "\n"), [&](const std::string& line) { return line.starts_with(start); }));
}

TEST(Forms, MarkdownHasEveryFigureOfTheTerminalWhichKeepsTo100Columns) {
  for (const char* command :
       {"report tests/fixtures/sweep.json", "report tests/fixtures/search.json",
        "report tests/fixtures/diff.json", "report tests/fixtures/audit.json",
        "explain 0.1+0.2 --format f64", "explain 3e9 --format i32"}) {
    const auto both = run(split(std::string(command) + " --detail --markdown -"));
    const auto in_terminal = figures_in(both.err);
    EXPECT_GT(in_terminal.size(), 5) << command;
    EXPECT_THAT(in_terminal, testing::IsSubsetOf(figures_in(both.out))) << command;
    for (const auto& line : split(both.err, "\n")) {
      EXPECT_TRUE(line.size() <= 100 || trim(line).starts_with("$ ")) << line;
    }
  }
}

TEST(Forms, DiffShortensOnlyTheTerminalAndCountsWhatItLeavesOut) {
  Words names;
  Words values;
  for (int index = 1; index <= 40; ++index) {
    names.push_back(fmt::format("v{}", index));
    values.push_back(fmt::format("{}.5", index));
  }
  const Scratch scratch;
  const auto header = join(names, ",") + "\n";
  Words arguments{"diff", scratch.write("a.csv", header + join(Words(40, "0.5"), ",") + "\n"),
                  scratch.write("b.csv", header + join(values, ",") + "\n"), "--html", "-"};
  const auto brief = run(arguments);
  EXPECT_EQ(lines_starting_with("  v", brief.err), 12);
  EXPECT_THAT(brief.err, AllOf(HasSubstr("--detail shows all 40"), HasSubstr("\nv40: "),
                               Not(HasSubstr("\nv39: "))));
  EXPECT_THAT(brief.out,
              AllOf(HasSubstr("<td>v10<"), HasSubstr("<h2>v11: "), Not(HasSubstr("<h2>v10: "))));
  arguments.emplace_back("--detail");
  const auto full = run(arguments).err;
  EXPECT_EQ(lines_starting_with("  First difference", full), 40);
  EXPECT_EQ(lines_starting_with("v", full), 40);
}

TEST(Forms, AnAuditCallsAModelsUncertainResultSoInEveryForm) {
  auto record = Json::parse(read_file("tests/fixtures/audit.json"));
  auto& result = record["witnesses"][0]["results"][1];
  result["origin"] = "modelled";
  result["uncertain"] = true;
  const Scratch scratch;
  const auto both = run({"report", scratch.write("a.json", record.dump()), "--html", "-"});
  EXPECT_THAT(both.err, HasSubstr("host:fma (modelled, uncertain)"));
  EXPECT_THAT(both.out, HasSubstr("host:fma (modelled, uncertain)"));
}

TEST(Forms, AnAuditWithoutAVerdictDoesNotLookLikeAPass) {
  const Scratch scratch;
  const auto page_for = [&](const std::string& body) {
    return run({"audit", scratch.write("f.c", "float f(float x) { " + body + " }"), "-t", "gcc",
                "-t", "gcc:-O1", "--cases", "500", "--html", "-"});
  };
  const auto whole = page_for("return x + 1;");
  EXPECT_EQ(whole.status, 0);
  EXPECT_THAT(whole.out, HasSubstr("statement good\"><p>The results of f "));
  const auto partial = page_for("if (x * x == -5)\n return x * 3;\n return x + 1;");
  EXPECT_EQ(partial.status, 2);
  EXPECT_THAT(partial.out, Not(HasSubstr("statement good\"><p>")));
}

TEST(Forms, PagesGiveTheDeviationsAndWitnessesOfStudies) {
  for (const char* form : {"--markdown", "--html"}) {
    const auto both = run({"report", "tests/fixtures/studies.json", form, "-"});
    EXPECT_THAT(both.out,
                AllOf(HasSubstr("Examples of what is documented"),
                      HasSubstr("IEEE 754 9.4 permits it"), HasSubstr("ulpscope explain mma"),
                      HasSubstr("Every result"), HasSubstr("truncated-accumulation")));
    EXPECT_THAT(both.err, Not(HasSubstr("Every result")));
  }
  const auto mixed = run(split("check -t host -t sm_80:tf32 --op matmul --format f32 --size 16"));
  EXPECT_THAT(mixed.out, AllOf(HasSubstr("narrowed-operands"), Not(HasSubstr("... and"))));
}

TEST(Forms, AMergedReportGivesBoundsSharesAndDeviationsInTheTerminal) {
  for (const char* other : {"tests/fixtures/search.json", "tests/fixtures/diff.json"}) {
    EXPECT_THAT(run({"report", "tests/fixtures/sweep.json", other, "--detail"}).out,
                AllOf(HasSubstr("<0.1%"), HasSubstr("16 ULP"), HasSubstr("math-library")));
    EXPECT_THAT(run({"report", "tests/fixtures/sweep.json", other}).out,
                AllOf(HasSubstr("<0.1%"), HasSubstr(" holds"), HasSubstr("The largest error")));
  }
}

TEST(Forms, ARunThatIsNotCompleteDoesNotReadLikeAPass) {
  const Scratch scratch;
  const auto expect_no_pass = [](const Words& arguments) {
    const auto both = run(arguments);
    EXPECT_EQ(both.status, 2) << both.err;
    for (const auto& text : {both.out, both.err}) {
      EXPECT_THAT(text, AllOf(HasSubstr("the part that ran"), Not(HasSubstr("No findings"))));
    }
  };
  const auto saved = scratch.path("a.json");
  for (const char* command : {"check --op add --format f32", "sweep exp --range=1:1.01",
                              "audit --expr a+b --cases 500 -t gcc:-O1"}) {
    SCOPED_TRACE(command);
    expect_no_pass(split(fmt::format("{} -t host -t cuda99 --markdown -", command)));
    ASSERT_EQ(run(split(fmt::format("{} -t host --json {}", command, saved))).status, 0);
    auto record = Json::parse(read_file(saved));
    record.update({{"interrupted", true}, {"not_done", {"interrupted"}}});
    expect_no_pass({"report", scratch.write("b.json", record.dump()), "--html", "-"});
  }
  const std::string check = "check --op add --format f32 -t host ";
  run(split(check + "--json " + saved));
  expect_no_pass(split(check + "-t cuda99 --markdown - --baseline " + saved));
}

TEST(Forms, MarkdownShowsTheFirstVariableThatDiffersAndTheFirstThatFails) {
  const Scratch scratch;
  const auto both = run({"diff", scratch.write("a.csv", "u,v,w,x,y,z\n1.0,1.0,1.0,1.0,1.0,1.0\n"),
                         scratch.write("b.csv", "u,v,w,x,y,z\n1.01,1.5,2.5,9.5,9.5,9.5\n"), "--rel",
                         "0.1", "--markdown", "-"});
  EXPECT_THAT(both.out, AllOf(HasSubstr("## u: "), HasSubstr("## v: "), Not(HasSubstr("## w: "))));
}

TEST(Forms, MarkdownPutsACommandBelowItsFigure) {
  const FactList list{"", {{"absolute", "1", "first"}, {"relative", "2", "second"}}};
  EXPECT_THAT(
      as_markdown({"", "", {}, {Section{"", {list}}}}, {}),
      HasSubstr("- absolute: 1\n  ```\n  $ first\n  ```\n- relative: 2\n  ```\n  $ second"));
}

TEST(Forms, TargetsAgreeInTheUsersFunctionAndNotInItsReference) {
  auto record = Json::parse(read_file("tests/fixtures/sweep.json"));
  for (auto& result : record["results"]) {
    result["function"] = "mine";
  }
  const Scratch scratch;
  const auto text = run({"report", scratch.write("a.json", record.dump())}).out;
  EXPECT_THAT(text.substr(text.find("Where targets agree")), HasSubstr("  mine f32  "));
}

TEST(Forms, AColumnATitleOrASectionCanBeLeftOutOfOneForm) {
  Sheet sheet{"", "<<<", {}, {{"first", "second", "third"}}};
  sheet.page_columns = {1};
  Section section{"Heading",
                  {sheet, Section{"", {Statement{Tone::plain, "bars"}}, Shown::text_only}}};
  section.is_titled_in_terminal = false;
  const Document document{"", "", {}, {section}};
  EXPECT_EQ(as_text(document, {}), "first  third\n\nbars\n");
  EXPECT_THAT(as_markdown(document, {}),
              AllOf(HasSubstr("Heading"), HasSubstr("second"), HasSubstr("bars")));
  EXPECT_THAT(as_html(document),
              AllOf(HasSubstr("<h2>Heading"), HasSubstr(">second"), Not(HasSubstr(">bars<"))));
}

}  // namespace
}  // namespace ulpscope::test
