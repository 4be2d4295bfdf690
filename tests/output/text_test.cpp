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

TEST(TextWriter, WritesEveryKindOfBlockAndEndsWithTheVerdict) {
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
  EXPECT_EQ(as_text(document, false), R"(What ran.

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

Skipped.
Verdict.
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
                            false);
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
  EXPECT_EQ(as_text(document, false),
            "a  1\n... and 1 more; --detail shows them\n\n"
            "Three:\n  x\n  ... and 2 more; --detail shows them\n");
  EXPECT_EQ(as_text(document, true), "a  1\nb  2\n\nThree:\n  x\n  y\n  z\n");
}

TEST(TextWriter, PutsATitleInTheEmptyCornerOfATableOnlyIfItFits) {
  Sheet sheet{"", "<>", {"Target", "Largest error"}, {{Cell("host"), Cell("1")}}};
  sheet.short_header = {"", "error"};
  EXPECT_EQ(as_text(with_section({"Top", {sheet}}), false), "Top     error\n  host      1\n");
  EXPECT_EQ(as_text(with_section({"Longer title", {sheet}}), false),
            "Longer title\n        error\n  host      1\n");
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
    note(as_text(document, false));
    note(as_text(document, true));
    note(as_html(document));
    note(as_markdown(document, false));
    note(as_markdown(document, true));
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
  EXPECT_THAT(as_markdown(document, false), HasSubstr("the ninth"));
}

}  // namespace
}  // namespace ulpscope::test
