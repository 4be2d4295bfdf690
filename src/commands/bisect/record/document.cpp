#include <fmt/format.h>

#include <algorithm>

#include "src/commands/bisect/record/record.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/replay.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

std::string file_text(const std::string& file) { return file == link_step ? "the link" : file; }

Words files_text(Words files) {
  std::ranges::transform(files, files.begin(), file_text);
  return files;
}

std::string target_of(const Record& record, std::size_t index) {
  return index < record.request.targets.size() ? record.request.targets[index] : "?";
}

Section variation_section(const Record& record) {
  const bool stops = record.verdict == "not-repeatable";
  Section section{stops ? "What changes from run to run"
                        : "Timings and the like that were set aside"};
  Sheet sheet{"", "<cc", {"Where", "One run", "Another run"}, {}, "", stops ? 8U : 3U};
  Words options;
  for (const auto& [output, line, first, second, is_timing, option] : record.varying) {
    if (!stops || !is_timing) {
      sheet.rows.push_back(
          {line == 0 ? output : fmt::format("{}, line {}", output, line), first, second});
    }
    if (!option.empty()) {
      add_once(options, shell_words(option));
    }
  }
  sheet.note = sheet.rows.empty() ? "" : "The clock was made to run fast in the second run.";
  section.blocks.emplace_back(sheet);
  if (!options.empty()) {
    section.blocks.emplace_back(
        Card{"", {"If these are not results, set them aside with:"}, {}, "", {join(options, " ")}});
  }
  return section;
}

Section culprit_section(const Culprit& culprit) {
  Section section{culprit.file == link_step ? "The link" : culprit.file};
  FactList facts{"", {{"Effect", culprit.effect.text}}};
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) {
      facts.facts.emplace_back(label, text);
    }
  };
  add("Only with", listed(files_text(culprit.together_with), 12));
  add("Cause", causes_text(culprit));
  add("Allowed by", culprit.flag == culprit.given_flag ? "" : culprit.flag);
  add("Your flag", culprit.given_flag);
  section.blocks.emplace_back(facts);
  Sheet sheet{"", "<<<<", {"Function", "Begins at", "Lines to blame", "Only with"}, {}, "", 6};
  Section sources{"", {}, culprit.functions.size() > 3 ? Shown::detail : Shown::open};
  for (const auto& function : culprit.functions) {
    sheet.rows.push_back(
        {function.name,
         function.line == 0 ? "" : fmt::format("{}:{}", function.file, function.line),
         fmt::to_string(fmt::join(function.lines, ", ")), listed(function.together_with)});
    Listing listing{function.file};
    for (std::size_t index = 0; index < std::min(function.lines.size(), function.source.size());
         ++index) {
      listing.lines.push_back({function.lines[index], function.source[index]});
    }
    if (!listing.lines.empty()) {
      sources.blocks.emplace_back(
          Section{"", {listing}, listing.lines.size() > 4 ? Shown::detail : Shown::open});
    }
    if (function.audit) {
      sources.blocks.emplace_back(Card{"", {}, {}, *function.audit});
    }
  }
  sheet.drop_empty_columns();
  section.blocks.emplace_back(sheet);
  section.blocks.emplace_back(sources);
  for (const auto& note : culprit.notes) {
    section.blocks.emplace_back(Statement{Tone::quiet, as_sentence(note)});
  }
  return section;
}

Section fix_section(const Record& record, const Fix& fix) {
  Section section{"The fix"};
  Sheet sheet{"", "<<", {"Build with " + target_of(record, 1) + ", but for", "Change"}};
  for (const auto& [file, add, remove, compiler] : fix.files) {
    Words parts;
    for (const auto& [verb, words] : {std::pair{"use ", compiler ? Words{*compiler} : Words{}},
                                      {"remove ", remove},
                                      {"add ", add}}) {
      if (!words.empty()) {
        parts.push_back(verb + join(words, " "));
      }
    }
    sheet.rows.push_back({file_text(file), parts.empty() ? "as the baseline" : join(parts, ", ")});
  }
  section.blocks.emplace_back(sheet);
  for (const auto& [title, lines] :
       {std::pair{"With Make:", &fix.make}, {"With CMake:", &fix.cmake}}) {
    if (!lines->empty()) {
      section.blocks.emplace_back(Card{"", {title}, {}, "", *lines});
    }
  }
  return section;
}

Statement fix_statement(const Fix& fix) {
  return {Tone::good,
          fmt::format("The fix was built, and gives the baseline's output. It runs in {:.3g} s, "
                      "against {:.3g} s for the first build and {:.3g} s for the second ({}).",
                      fix.fixed_seconds, fix.baseline_seconds, fix.variant_seconds,
                      fix.timed_runs == 1 ? "one run each"
                                          : fmt::format("best of {} runs", fix.timed_runs))};
}

}  // namespace

std::string causes_text(const Culprit& culprit) {
  Words parts;
  for (const auto& name : culprit.causes) {
    const auto causes = all_causes();
    const auto of_kind = std::ranges::find(causes, name, &CauseFacts::name);
    const bool is_vector_math = name == name_of(Kind::math_library);
    parts.push_back(of_kind == causes.end()
                        ? name
                        : fmt::format("{} ({})", name,
                                      is_vector_math
                                          ? "other routines of the math library are called"
                                          : of_kind->description));
  }
  return join(parts, "; ");
}

std::string answer_of(const Record& record) {
  const auto [first, second] = std::pair(target_of(record, 0), target_of(record, 1));
  const auto how = record.difference ? ": " + record.difference->text : "";
  if (record.verdict == "not-repeatable") {
    return fmt::format(
        "The output changes from one run of the same program to the next{}. Until "
        "that is mended, no file can be blamed.",
        how);
  }
  if (record.verdict == "same") {
    return fmt::format(
        "The builds for {} and {} give the same output in this run{}: {} compared.", first, second,
        record.request.limits.empty() ? "" : ", within " + join(record.request.limits, " "),
        record.compared == 0 ? "it has no numbers, and only its text or bytes were"
                             : counted(record.compared, "value"));
  }
  if (record.verdict != "differs") {
    return "It could not be decided whether the two builds give the same output.";
  }
  Words files;
  for (const Culprit& culprit : record.culprits) {
    add_once(files, file_text(culprit.file));
  }
  const auto why = files.empty() ? ""
                                 : fmt::format(", because of {}{}", listed(files, 8),
                                               record.found_all ? "" : " and perhaps more");
  return fmt::format("The output of {} differs from that of {}{}{}.", second, first, why, how);
}

Document document_of(const Record& record) {
  Document document{"ulpscope bisect", machine_of(record.environment)};
  document.scope = {fmt::format("{}: {} built from {}, {} ({} to find the files)",
                                record.request.run, join(record.request.targets, " and "),
                                counted(record.files, "file"), counted(record.runs, "run"),
                                record.runs_for_files)};
  document.verdict.push_back(
      {record.verdict == "same" ? Tone::good : Tone::bad, answer_of(record)});

  Section culprits{"", {}, Shown::open, 8};
  for (const Culprit& culprit : record.culprits) {
    culprits.blocks.emplace_back(culprit_section(culprit));
  }
  document.sections.push_back(culprits);
  for (const Fix& fix : record.fixes) {
    document.sections.push_back(fix_section(record, fix));
    document.verdict.push_back(fix_statement(fix));
  }
  if (!record.varying.empty()) {
    document.sections.push_back(variation_section(record));
  }
  if (record.rounding) {
    document.verdict.push_back({Tone::plain, record.rounding->text});
  }
  for (const auto& note : record.notes) {
    document.findings.push_back({Tone::quiet, as_sentence(note)});
  }
  Section machine{"Machine", {}, Shown::page_only};
  add_environment(machine, "", record.environment);
  document.sections.push_back(machine);
  return document;
}

}  // namespace ulpscope::bisect
