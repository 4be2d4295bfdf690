#include "src/cli/outputs.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>

#include "device/cache.h"
#include "device/host/loaded_code.h"
#include "src/commands/common/circumstances.h"
#include "src/output/junit_suite.h"
#include "src/output/phrases.h"
#include "src/targets/choice.h"
#include "src/targets/format_names.h"
#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/inputs.h"
#include "support/process.h"
#include "support/streams.h"
#include "support/text.h"

namespace ulpscope {

namespace fs = std::filesystem;

namespace {

bool has_lost_an_output = false;
std::string unwritten_junit;

}  // namespace

void add_detail_option(Options& options, Outputs& outputs, const std::string& description) {
  options.add({"--detail", Option::Takes::attached, "WORD,",
               description + ".\nWith --detail=WORD,WORD, show only what mentions all those words",
               [&outputs](const std::string& words) {
                 outputs.view.detail = true;
                 if (auto topic = split(words, ", "); !topic.empty()) {
                   std::ranges::transform(topic, topic.begin(), own_format_name);
                   outputs.view.topics.push_back(std::move(topic));
                 }
               }});
}

void add_json_option(Options& options, Outputs& outputs) {
  options.text("--json", "FILE", outputs.json, "Write the record as JSON; - is standard output");
}

void add_junit_option(Options& options, Outputs& outputs) {
  options.add({"--junit", Option::Takes::one, "FILE", "Write JUnit XML",
               [&outputs](const std::string& file) { outputs.junit = unwritten_junit = file; }});
}

void add_page_options(Options& options, Outputs& outputs) {
  options.text("--html", "FILE", outputs.html, "Write a page that needs no other file");
  options.text("--markdown", "FILE", outputs.markdown,
               "Write the page's findings and tables as Markdown");
  options.add(
      {"--svg", Option::Takes::one, "FOLDER", "Write each of the page's plots as an image",
       [&outputs](const std::string& folder) {
         std::error_code ignored;
         const auto parent =
             fs::absolute(fs::path(folder) / "", ignored).parent_path().parent_path();
         if (folder == "-" ||
             !fs::is_directory(fs::exists(folder, ignored) ? fs::path(folder) : parent, ignored)) {
           throw Error("--svg takes a folder, or a new name in one, not '{}'", folder);
         }
         outputs.svg = folder;
       }});
}

void add_report_options(Options& options, Outputs& outputs) {
  add_detail_option(options, outputs, "Show every result and example");
  add_json_option(options, outputs);
  add_page_options(options, outputs);
  add_junit_option(options, outputs);
  options.text("--csv", "FILE", outputs.csv, "Write a row for each result");
}

void check_destinations(std::vector<std::string> outputs, std::vector<std::string> inputs) {
  std::erase(outputs, "");
  std::erase(inputs, "");
  std::ranges::for_each(inputs, note_input);
  if (const fs::path maps = "/proc/self/maps"; fs::exists(maps)) {
    std::ranges::for_each(files_mapped(read_file(maps)), note_input);
  }
  const auto resolved = [](const std::string& name) {
    std::error_code ignored;
    return name == "-" ? fs::path(name) : fs::weakly_canonical(fs::absolute(name), ignored);
  };
  for (const auto& output : outputs) {
    std::error_code ignored;
    if (fs::is_other(output, ignored)) {
      continue;  // Opening a pipe just to try it would end its reader's input.
    }
    require_no_input(output);
    if (output != "-" && stream_named(output)) {
      continue;
    }
    if (std::ranges::count(outputs, resolved(output), resolved) > 1) {
      throw Error("two outputs would go to {}", output == "-" ? "standard output" : output);
    }
    if (std::ranges::count(inputs, resolved(output), resolved) > 0) {
      throw Error("{} is also an input; write to another file", output);
    }
    const OutputFile trial(output);
  }
}

bool save_output(const std::string& file, std::string_view bytes) {
  if (file == unwritten_junit) {
    unwritten_junit.clear();
  }
  try {
    require_no_input(file);
    write_file(file, bytes);
    return true;
  } catch (const Error& error) {
    warn(error.what());
    has_lost_an_output = true;
    return false;
  }
}

void save_record(const std::string& file, std::string_view json) {
  if (save_output(file, json) || file == "-") {
    return;
  }
  if (const auto folder = cache_folder(); !folder.empty()) {
    if (const auto spare = folder / (fingerprint(json) + ".record"); save_output(spare, json)) {
      warn(fmt::format("the record is in {} instead", spare.string()));
    }
  }
}

void tell(const Document& document, View view, const std::vector<std::string>& files) {
  current_context().progress.finish();
  const bool is_output_free = std::ranges::count(files, STDOUT_FILENO, stream_named) == 0;
  view.colour = ::isatty(is_output_free ? STDOUT_FILENO : STDERR_FILENO) != 0 &&
                environment_variable("NO_COLOR").empty() && environment_variable("TERM") != "dumb";
  const auto text = as_text(document, view);
  if (is_output_free) {
    write_file("-", text);
  } else {
    std::fputs(text.c_str(), stderr);
  }
}

void write_failure_as_junit(const std::string& reason) {
  const auto file = unwritten_junit;
  std::error_code ignored;
  if (file.empty() || stream_named(file) || current_context().inputs.contains(file)) {
    return;
  }
  // The job may have ended before it came to read that file, so only one of ours is replaced.
  const auto junit = junit_with_not_done(JunitSuite().text("run"), {reason});
  const auto opening = junit.substr(0, junit.find("ulpscope"));
  std::string start(opening.size(), '\0');
  if (fs::is_regular_file(file, ignored)) {
    std::ifstream(file).read(start.data(), std::ssize(start));
  }
  if (start == opening || !fs::exists(file, ignored)) {
    // The reason has been said, and may be that this file cannot be written.
    obstacle_in([&] { write_file(file, junit); });
  }
}

Document with_shortfalls(Document document, const std::vector<std::string>& shortfalls) {
  if (!shortfalls.empty()) {
    for (auto* statements : {&document.verdict, &document.findings}) {
      for (Statement& statement : *statements) {
        statement.tone = statement.tone == Tone::good ? Tone::plain : statement.tone;
      }
    }
  }
  auto unsaid = shortfalls;
  std::erase_if(unsaid, [&](const std::string& shortfall) {
    const auto colon = shortfall.rfind(": ");
    const auto reason = colon == std::string::npos ? shortfall : shortfall.substr(colon + 2);
    return !reason.empty() && std::ranges::any_of(document.verdict, [&](const Statement& one) {
      return one.text.find(reason) != std::string::npos;
    });
  });
  if (!unsaid.empty()) {
    document.verdict.insert(document.verdict.begin(),
                            {Tone::bad, as_sentence("Not everything that was asked for was done: " +
                                                    join(unsaid, "; "))});
  }
  return document;
}

void write_document(const Document& document, const Outputs& outputs) {
  if (!outputs.html.empty()) {
    save_output(outputs.html, as_html(document));
  }
  if (!outputs.markdown.empty()) {
    save_output(outputs.markdown, as_markdown(document, outputs.view));
  }
  if (!outputs.svg.empty()) {
    const auto images = as_images(document);
    for (const auto& [name, image] : images) {
      std::error_code ignored;
      fs::create_directory(outputs.svg, ignored);
      save_output(fs::path(outputs.svg) / name, image);
    }
    if (images.empty()) {
      warn("this report has no plot, so --svg wrote nothing");
    }
  }
}

ExitStatus conclude(const std::vector<std::string>& shortfalls, bool has_finding) {
  std::ranges::for_each(shortfalls, warn);
  if (!shortfalls.empty() || has_lost_an_output) {
    return could_not_do_it;
  }
  return has_finding ? found_something : nothing_found;
}

}  // namespace ulpscope
