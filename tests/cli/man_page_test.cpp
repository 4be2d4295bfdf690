#include "src/cli/man_page.h"

#include "support/text.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

Completed through_mandoc(const std::string& roff, const Words& options) {
  const Scratch scratch;
  Words command{"mandoc"};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(scratch.write("ulpscope.1", roff));
  return run_to_completion(command, std::chrono::seconds(60));
}

std::string on_one_line(const std::string& text) { return join(split(text), " "); }

/// The page as a reader sees it, without the overstriking that makes text bold.
std::string rendered(const std::string& roff) {
  std::string text;
  for (const char byte : through_mandoc(roff, {"-Tascii", "-Owidth=1000"}).output) {
    byte == '\b' ? text.pop_back() : text.push_back(byte);
  }
  return on_one_line(text);
}

void expect_all_of(const Command& command, const std::string& page) {
  EXPECT_TRUE(page.find(on_one_line(command.summary)) != page.npos) << command.summary;
  EXPECT_TRUE(page.find(on_one_line(command.footer)) != page.npos) << command.footer;
  for (const Option& option : command.options.all()) {
    EXPECT_TRUE(page.find(join(split(option.names, ","), ", ")) != page.npos) << option.names;
    EXPECT_TRUE(page.find(on_one_line(option.description)) != page.npos) << option.description;
  }
  for (const Command& subcommand : command.subcommands) {
    expect_all_of(subcommand, page);
  }
}

TEST(ManPage, IsValidAndSaysAllThatHelpDoes) {
  SKIP_IF(missing_program("mandoc"));
  const auto roff = run({"--man-page"}).out;
  const auto lint = through_mandoc(roff, {"-Tlint", "-Wwarning"});
  EXPECT_EQ(lint.failure + lint.output, "");
  expect_all_of(all_commands(), rendered(roff));
}

TEST(ManPage, KeepsTextThatLooksLikeRoff) {
  SKIP_IF(missing_program("mandoc"));
  Command command{"odd", ".SH is no heading"};
  command.footer = "'nor this' \\fB\n  a \\n \"b\" `c` ^~";
  Command program{"ulpscope", "Summary"};
  program.subcommands = {command};
  expect_all_of(program, rendered(man_page_of(program)));
}

TEST(ManPage, NamesEveryVariableThatTheProgramReads) {
  const auto page = man_page_of(all_commands());
  Names read;
  for (const char* folder : {"device", "src", "support"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      const auto source = entry.is_regular_file() ? read_file(entry) : "";
      for (const auto& word : split(source, " \n,()")) {
        if (word.starts_with("\"ULPSCOPE_") && word.ends_with('"') && word != "\"ULPSCOPE_\"") {
          read.insert(word.substr(1, word.size() - 2));
        }
      }
    }
  }
  EXPECT_THAT(read, testing::IsSupersetOf({"ULPSCOPE_NVRTC", "ULPSCOPE_CACHE_DIR"}));
  for (const auto& name : read) {
    EXPECT_THAT(page, HasSubstr(name));
  }
}

}  // namespace
}  // namespace ulpscope::test
