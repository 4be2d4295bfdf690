#include <algorithm>
#include <sstream>

#include "device/host/machine.h"
#include "support/text.h"
#include "tests/command_words.h"

// Runs every command of the README, the guide, the course and the pages on explain and report.
//
// In a console block, the lines after "$ ulpscope ..." are its output to the letter, except that a
// line of "..." stands for any lines. Nothing else may vary. Any other command, in a block or in
// backquotes, must end with status 0 or 1. So must one in a "console toolchain" block, whose output
// is compared only with the compiler and libraries that wrote it.
namespace ulpscope::test {
namespace {

namespace fs = std::filesystem;

struct Example {
  std::string command;
  std::optional<Words> output{};
  bool depends_on_libm = false;
  bool depends_on_toolchain = false;
};

Words lines_of(const std::string& text) {
  std::istringstream stream(text);
  Words lines;
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line);
  }
  return lines;
}

std::vector<Example> examples_in(const std::string& text) {
  std::vector<Example> examples;
  std::optional<std::string> fence;
  for (const auto& line : lines_of(text)) {
    if (line.starts_with("```")) {
      fence = fence ? std::nullopt : std::optional(line.substr(3));
    } else if (fence && fence->starts_with("console")) {
      if (line.starts_with("$ ")) {
        examples.push_back(
            {line.substr(2), Words{}, fence->ends_with("glibc"), fence->ends_with("toolchain")});
      } else {
        examples.back().output->push_back(line);
      }
    } else if (fence == "sh" &&
               (line.starts_with("ulpscope ") || line.starts_with("scripts/run "))) {
      examples.push_back({line});
    } else if (!fence && !line.starts_with('#')) {
      for (auto start = line.find("`ulpscope "); start != line.npos;
           start = line.find("`ulpscope ", start + 1)) {
        examples.push_back({line.substr(start + 1, line.find('`', start + 1) - start - 1)});
      }
    }
  }
  return examples;
}

bool matches(std::span<const std::string> wanted, std::span<const std::string> got) {
  if (wanted.empty() || wanted.front() != "...") {
    return wanted.empty() || got.empty()
               ? wanted.empty() && got.empty()
               : wanted.front() == got.front() && matches(wanted.subspan(1), got.subspan(1));
  }
  return matches(wanted.subspan(1), got) || (!got.empty() && matches(wanted, got.subspan(1)));
}

/// Why this machine need not give the output shown; empty if it must.
std::string excuse_for(const Example& example) {
  const auto has = [&](const char* words) {
    return example.command.find(words) != std::string::npos;
  };
  if (example.depends_on_libm && (libm_name() < "glibc 2.36" || libm_name() > "glibc 2.39")) {
    return "the results of the C library are known for glibc 2.36 to 2.39";
  }
  // A command may name targets of several kinds, and needs them all.
  for (auto reason : {has("-t cuda") || has(" trace ") ? missing_gpu() : "",
                      has(" trace ") && missing_gpu().empty() ? missing_program("nvcc") : "",
                      has("-t host") || has("-t gcc") ? missing_x86_feature("fma") : "",
                      (has("-t sm_") && !has("mma")) || has("--against") ? missing_nvrtc() : ""}) {
    if (!reason.empty()) {
      return reason;
    }
  }
  return "";
}

bool has_the_guides_toolchain() {
  static const auto environment =
      run_json("check -t gcc -t sm_90 --op add --format f32").record.at("environment").dump();
  return std::ranges::all_of(Words{"GCC 12.2", "glibc 2.36", "NVRTC 13.0"}, [](const auto& name) {
    return environment.find(name) != std::string::npos;
  });
}

/// A folder with the examples, and with the files that the pages suppose their readers to have.
class ReadersFolder {
 public:
  ReadersFolder() {
    fs::create_directory_symlink(home_ / "examples", scratch_.path("examples"));
    for (const auto& file : fs::directory_iterator(home_ / "examples/guide")) {
      fs::copy_file(file, scratch_.path(file.path().filename()));
    }
    fs::current_path(scratch_.path(""));
  }
  ~ReadersFolder() { fs::current_path(home_); }

  static void provide(const std::string& command, const Words& arguments) {
    for (std::size_t index = 1; index < arguments.size(); ++index) {
      const auto& name = arguments[index];
      if (name.ends_with(".json") && arguments[index - 1] != "--json" && !fs::exists(name)) {
        run({"check", "-t", "host", "--op", "add", "--format", "f32", "--json", name});
      } else if (name == "./totals" && !fs::exists(name)) {
        run_to_completion({"nvcc", "-g", "-o", name, "totals.cu"}, std::chrono::minutes(5));
      } else if (name.ends_with(".npy") && command.find(" diff ") != std::string::npos) {
        const std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,), }\n";
        write_file(name, std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size()) + '\0' +
                             header + "1234");
      }
    }
  }

 private:
  Scratch scratch_;
  fs::path home_ = fs::current_path();
};

class Docs : public testing::TestWithParam<std::string> {};

TEST_P(Docs, CommandsRunAndPrintWhatIsShown) {
  const auto examples = examples_in(read_file(GetParam()));
  EXPECT_FALSE(examples.empty());
  const ReadersFolder folder;
  std::set<Words> done;
  std::string excuse;
  for (const Example& example : examples) {
    const auto arguments = arguments_in(example.command);
    if (const auto reason = excuse_for(example); !reason.empty()) {
      excuse = reason;
    } else if (done.insert(arguments).second || example.output) {
      ReadersFolder::provide(example.command, arguments);
      const auto finished = run(arguments, {"CXX=g++"});
      EXPECT_THAT(finished.status, testing::AnyOf(0, 1)) << example.command << "\n" << finished.err;
      if (example.depends_on_toolchain && !has_the_guides_toolchain()) {
        excuse = "some output is known only for GCC 12.2, glibc 2.36 and NVRTC 13.0";
        continue;
      }
      EXPECT_TRUE(!example.output || matches(*example.output, lines_of(finished.out)))
          << "$ " << example.command << "\n"
          << finished.out;
    }
  }
  SKIP_IF(excuse);
}

Words pages() {
  auto all = fs::exists("docs/course") ? files_in("docs/course", ".md") : Words{};
  all.insert(all.end(), {"README.md", "docs/guide.md", "docs/explain.md", "docs/report.md"});
  return all;
}

INSTANTIATE_TEST_SUITE_P(Pages, Docs, testing::ValuesIn(pages()), [](const auto& page) {
  auto name = page.param;
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

TEST(DocsMatching, AChangedOrMissingOrAddedLineFails) {
  const auto wanted = *examples_in("```console\n$ ulpscope x\na\n...\nd\n```\n").at(0).output;
  EXPECT_TRUE(matches(wanted, Words{"a", "b", "c", "d"}));
  EXPECT_FALSE(matches(wanted, Words{"a ", "d"}));
  EXPECT_FALSE(matches(wanted, Words{"a", "b"}));
  EXPECT_FALSE(matches(wanted, Words{"a", "d", "e"}));
}

}  // namespace
}  // namespace ulpscope::test
