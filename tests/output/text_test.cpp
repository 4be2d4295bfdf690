#include "support/text.h"

#include <gmock/gmock.h>

#include <utility>

#include "src/output/document.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

Document with_section(Section section) {
  Document document{"A page's title"};
  document.sections.push_back(std::move(section));
  return document;
}

std::string repeated_word(const std::string& word, std::size_t count) {
  return join(std::vector<std::string>(count, word), " ");
}

TEST(TextWriter, WritesEveryKindOfBlockAndOpensWithTheVerdict) {
  Sheet sheet{"", "<>", {"Name", "Count"}};
  sheet.head("Group");
  sheet.rows.push_back({Cell("é"), Cell("7")});
  sheet.note = "A note.";
  const Statement cause{Tone::bad,
                        "A cause.",
                        Card{"Folded", {"Only on a page."}, {}, "run 1"},
                        {Listing{"src/f.c", {{12, "  a * b", {}, 5}}}}};
  auto document = with_section(
      {"Section",
       {sheet, FactList{"", {{"bound", "holds", "run 2"}}}, Plot{"A plot"}, cause,
        Card{"At 1", {"A sentence."}, {{"exact", &f32, "0x3f800000", "", "nearer"}}, "run 3"}}});
  document.scope = {"What ran."};
  document.findings = {{Tone::quiet, "Skipped."}};
  document.verdict = {{Tone::good, "Verdict."}};
  document.next_steps = {next_step("Try this.", "run 4")};
  EXPECT_EQ(as_text(document, {}), R"(Verdict.

What ran.

Skipped.

Section
  Name  Count
  Group
    é       7
  A note.

  bound  holds
         $ run 2

  A cause.
    f.c:12  a * b
              ^
    $ run 1

  At 1
    exact  0x3f800000  1  nearer
    A sentence.
    $ run 3

What to do next
  Try this.
    $ run 4
)");
  const auto page = as_html(document);
  EXPECT_LT(page.find("Verdict."), page.find("Skipped."));
  EXPECT_LT(page.find("Skipped."), page.find("A cause."));
}

TEST(TextWriter, WrapsSentencesAndTablesButNeverACommand) {
  const auto command = repeated_word("argument", 30);
  Sheet sheet{"", "<><", {"Target", "Largest error in ULPs", "Kinds"}};
  sheet.rows.push_back({"host", "1", repeated_word("kind", 50)});
  const auto text = as_text(with_section({"Title",
                                          {sheet, Statement{Tone::plain, repeated_word("word", 60),
                                                            Card{"", {}, {}, command}}}}),
                            {});
  auto lines = split(text, "\n");
  EXPECT_EQ(lines.back(), "    $ " + command);
  lines.pop_back();
  EXPECT_THAT(lines, testing::Each(testing::SizeIs(testing::Le(100))));
  EXPECT_THAT(split(text), testing::Contains("kind").Times(50));
  EXPECT_THAT(split(text), testing::Contains("word").Times(60));
}

TEST(TextWriter, CountsWhatItLeavesOutAndDetailShowsIt) {
  Sheet sheet{"", "<<", {}, {{Cell("a"), Cell("1")}, {Cell("b"), Cell("2")}}};
  sheet.most_rows = 1;
  auto document = with_section({"", {sheet}});
  document.verdict = {
      with_list({Tone::bad, "Three:"}, {{Tone::bad, "x"}, {Tone::bad, "y"}, {Tone::bad, "z"}}, 1)};
  EXPECT_EQ(as_text(document, {}),
            "Three:\n  x\n  ... and 2 more; --detail shows them\n\n"
            "a  1\n... and 1 more; --detail shows them\n");
  EXPECT_EQ(as_text(document, {true}), "Three:\n  x\n  y\n  z\n\na  1\nb  2\n");
}

TEST(TextWriter, PutsATitleInTheEmptyCornerOfATableOnlyIfItFits) {
  Sheet sheet{"", "<>", {"Target", "Largest error"}, {{Cell("host"), Cell("1")}}};
  sheet.short_header = {"", "error"};
  EXPECT_EQ(as_text(with_section({"Top", {sheet}}), {}), "Top     error\n  host      1\n");
  EXPECT_EQ(as_text(with_section({"Longer title", {sheet}}), {}),
            "Longer title\n        error\n  host      1\n");
}

TEST(TextWriter, ColourChangesNothingButTheColour) {
  Sheet sheet{"", "<^>", {"Target", "Mark", "Error"}, {{"host", {"wrong", Tone::bad}, "1"}}};
  sheet.short_header = {"", "mark", "error"};
  auto document = with_section({"Top", {sheet}});
  document.verdict = {{Tone::good, repeated_word("fine", 30)}};
  document.next_steps = {next_step("Try this.", "run")};
  const auto coloured = as_text(document, {.colour = true});
  EXPECT_THAT(coloured,
              testing::AllOf(HasSubstr("\x1b[31mwrong\x1b[0m"), HasSubstr("\x1b[32mfine")));
  auto plain = coloured;
  for (auto at = plain.find('\x1b'); at != plain.npos; at = plain.find('\x1b')) {
    plain.erase(at, plain.find('m', at) + 1 - at);
  }
  EXPECT_EQ(plain, as_text(document, {}));
}

TEST(TextWriter, DetailCanBeNarrowedToWholeWordsAndTitlesCount) {
  Sheet sheet{"", "<<"};
  for (const char* target : {"host", "host:fma"}) {
    sheet.head(target);
    for (const char* function : {"exp", "expm1", "log"}) {
      sheet.rows.push_back({function, target});
    }
  }
  auto document = with_section({"In f32", {sheet}, Shown::unabridged});
  document.verdict = {{Tone::plain, "Verdict."}};
  document.findings = {{Tone::bad, "On host, log is wrong."}};
  EXPECT_EQ(as_text(document, {true, {{"EXP", "host", "f32"}}}),
            "Verdict.\n\nOnly the details that mention 'EXP' together with 'host' together with "
            "'f32' are shown.\n\nIn f32\n  host\n    exp  host\n");
  const auto either = as_text(document, {true, {{"expm1"}, {"log", "fma"}}});
  EXPECT_THAT(split(either), testing::Contains("expm1").Times(2));
  EXPECT_THAT(split(either), testing::Contains("log").Times(1));
  EXPECT_THAT(as_text(document, {true, {{"log"}}}), HasSubstr("log is wrong"));
  EXPECT_THAT(as_text(document, {true, {{"exp", "log"}}}), HasSubstr("No detail mentions"));
}

TEST(Writers, MakeAndShowASectionOnlyWhereItsProminenceSays) {
  // In order: the terminal, the terminal with --detail, a page, Markdown, Markdown with --detail.
  for (const auto& [shown, expected] : {std::pair{Shown::open, "yyyyy"},
                                        {Shown::detail, "-yyyy"},
                                        {Shown::folded, "-yyyy"},
                                        {Shown::on_request, "-yy-y"},
                                        {Shown::unabridged, "-y--y"},
                                        {Shown::page_only, "--yyy"},
                                        {Shown::brief, "y----"}}) {
    bool was_made = false;
    const auto inner = deferred("", shown, [&] {
      was_made = true;
      return std::vector<Block>{Statement{Tone::plain, "Its contents."}};
    });
    const auto document = with_section({"Its title", {inner}});
    std::string seen;
    const auto note = [&](const std::string& text) {
      EXPECT_EQ(text.find("Its contents.") != text.npos, was_made);
      EXPECT_EQ(text.find("Its title") != text.npos, was_made);
      seen += std::exchange(was_made, false) ? 'y' : '-';
    };
    note(as_text(document, {}));
    note(as_text(document, {true}));
    note(as_html(document));
    note(as_markdown(document, {}));
    note(as_markdown(document, {true}));
    EXPECT_EQ(seen, expected);
  }
}

TEST(Writers, APageFoldsALongListAndLosesNoneOfIt) {
  std::vector<Statement> items(9, {Tone::bad, "early"});
  items.back().text = "the ninth";
  Document document{"Title"};
  document.verdict = {with_list({Tone::bad, "Nine:"}, items, 3)};
  EXPECT_THAT(as_html(document), HasSubstr("<summary>1 more</summary>\n<div class=\"statement "
                                           "bad\"><p>the ninth</p>"));
  EXPECT_THAT(as_markdown(document, {}), HasSubstr("the ninth"));
}

}  // namespace
}  // namespace ulpscope::test
