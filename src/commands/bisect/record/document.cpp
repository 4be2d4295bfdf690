#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "device/same_math.h"
#include "src/commands/bisect/record/record.h"
#include "src/commands/common/circumstances.h"
#include "src/commands/common/replay.h"
#include "src/commands/common/same_math_step.h"
#include "src/judge/causes.h"
#include "src/output/phrases.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

constexpr std::size_t most_culprits_in_full = 2;  // In the terminal without --detail.
constexpr std::size_t most_lines_to_paste = 8;

std::string file_text(const std::string& file) { return file == link_step ? "the link" : file; }

Words files_text(Words files) {
  std::ranges::transform(files, files.begin(), file_text);
  return files;
}

std::string target_of(const Record& record, std::size_t index) {
  return index < record.request.targets.size() ? record.request.targets[index] : "?";
}

Statement as_detail(Statement statement) {
  statement.shown = Shown::detail;
  return statement;
}

Words plain_causes(const Words& kinds) {
  Words names;
  for (const auto& kind : kinds) {
    const CauseFacts* cause = find_cause(kind);
    add_once(names, std::string(plain_name_of(cause != nullptr ? name_of(cause->kind) : kind)));
  }
  return names;
}

Section variation_section(const Record& record) {
  const bool stops = record.verdict == "not-repeatable";
  Sheet sheet{"", "<cc", {"Where", "One run", "Another run"}, {}, "", stops ? 8U : 3U};
  for (const auto& [output, line, first, second, is_timing, option] : record.varying) {
    if (!stops || !is_timing) {
      sheet.rows.push_back(
          {line == 0 ? output : fmt::format("{}, line {}", output, line), first, second});
    }
  }
  sheet.note = "The clock was made to run fast in the second run.";
  return {stops ? "What changes from run to run" : "Timings and the like that were set aside",
          {sheet},
          record.verdict == "differs" ? Shown::detail : Shown::open};
}

std::string flag_sentence(const Culprit& culprit) {
  if (culprit.given_flag.empty()) {
    return culprit.flag.empty() ? "" : fmt::format("It is allowed by {}.", culprit.flag);
  }
  return culprit.flag.empty() || culprit.flag == culprit.given_flag
             ? fmt::format("{} causes this.", culprit.given_flag)
             : fmt::format("{} causes this, by way of {}.", culprit.given_flag, culprit.flag);
}

Statement function_statement(const CulpritFunction& function) {
  constexpr std::size_t most_lines = 3;
  Statement statement{Tone::plain, "In " + function.name};
  if (function.line != 0) {
    statement.text += fmt::format(", which begins at {}:{}", function.file, function.line);
  }
  if (!function.together_with.empty()) {
    statement.text += ", only together with " + listed(function.together_with);
  }
  statement.text += function.lines.empty() ? "." : ":";
  Section lines{"", {}, Shown::open, most_lines};
  for (std::size_t index = 0; index < function.lines.size(); ++index) {
    lines.blocks.emplace_back(Listing{
        function.file,
        {{function.lines[index], index < function.source.size() ? function.source[index] : ""}}});
  }
  statement.evidence.emplace_back(std::move(lines));
  if (function.audit) {
    statement.evidence.emplace_back(
        Section{"", {Card{"", {}, {}, *function.audit}}, Shown::detail});
  }
  return statement;
}

Section culprit_section(const Record& record, const Culprit& culprit) {
  Section section{culprit.file == link_step ? "The link" : culprit.file};
  const auto add = [&](Tone tone, const std::string& text) {
    section.blocks.emplace_back(Statement{tone, text});
  };
  if (!culprit.causes.empty()) {
    add(Tone::bad, as_sentence(causes_text(culprit)) + " " + flag_sentence(culprit));
  } else {
    add(Tone::plain, flag_sentence(culprit));
  }
  if (!culprit.together_with.empty()) {
    add(Tone::plain, fmt::format("It changes the output only together with {}.",
                                 listed(files_text(culprit.together_with), 12)));
  }
  Section functions{"", {}, Shown::open, record.culprits.size() == 1 ? 3U : 1U};
  for (const CulpritFunction& function : culprit.functions) {
    functions.blocks.emplace_back(function_statement(function));
  }
  section.blocks.emplace_back(std::move(functions));
  if (!record.difference || culprit.effect.text != record.difference->text) {
    section.blocks.emplace_back(
        as_detail({Tone::plain, as_sentence("Its own effect: " + culprit.effect.text)}));
  }
  for (const auto& note : culprit.notes) {
    add(Tone::quiet, as_sentence(note));
  }
  return section;
}

/// Stands in for the sections on each file, where there are too many for a screen.
Section culprit_table(const Record& record) {
  Sheet sheet{"The files to blame", "<<<<", {"File", "Cause", "Your flag", "Functions"}};
  sheet.most_rows = 6;
  for (const Culprit& culprit : record.culprits) {
    Words names;
    for (const CulpritFunction& function : culprit.functions) {
      names.push_back(function.name);
    }
    sheet.rows.push_back({file_text(culprit.file), join(plain_causes(culprit.causes), ", "),
                          culprit.given_flag, listed(names, 2)});
  }
  sheet.drop_empty_columns();
  sheet.note = "--detail gives each file's lines and notes.";
  return {"", {sheet}, Shown::brief};
}

std::vector<Block> effect_plot(const Record& record) {
  std::vector<Bar> bars;
  const auto add = [&](const std::string& name, const Effect& effect) {
    if (effect.kind == "values" && effect.differing <= record.compared) {
      bars.push_back({name,
                      {static_cast<double>(record.compared - effect.differing),
                       static_cast<double>(effect.differing)}});
    }
  };
  if (record.verdict == "differs" && record.difference) {
    add("changing every file", *record.difference);
  }
  for (const Culprit& culprit : record.culprits | std::views::take(12)) {
    add("changing " + file_text(culprit.file) +
            (culprit.together_with.empty() ? " alone" : " with others"),
        culprit.effect);
  }
  if (bars.empty() || record.compared < 2) {
    return {};
  }
  return {
      share_plot("How many values of the output stay the same", {"the same", "different"}, bars)};
}

/// Files that need the same change share a clause.
Words change_clauses(const Fix& fix, std::size_t most_files) {
  std::vector<std::pair<std::string, Words>> files_by_change;
  for (const auto& [file, add, remove, compiler] : fix.files) {
    Words parts;
    for (const auto& [verb, words] : {std::pair{"use ", compiler ? Words{*compiler} : Words{}},
                                      {"remove ", remove},
                                      {"add ", add}}) {
      if (!words.empty()) {
        parts.push_back(verb +
                        (same_math::is_among(words) ? "the mode same-math" : join(words, " ")));
      }
    }
    const auto change = parts.empty() ? "do as the first build does" : listed(parts);
    auto same = std::ranges::find(files_by_change, change, [](auto& one) { return one.first; });
    if (same == files_by_change.end()) {
      same = files_by_change.insert(same, {change, {}});
    }
    same->second.push_back(file_text(file));
  }
  Words clauses;
  for (const auto& [change, files] : files_by_change) {
    clauses.push_back(fmt::format("for {} {}", listed(files, most_files), change));
  }
  return clauses;
}

std::string timing_text(std::uint64_t runs) {
  return runs == 1 ? "one run each" : fmt::format("best of {} runs", runs);
}

void add_fix_steps(Blocks& steps, const Record& record, const Fix& fix) {
  for (const auto& [shown, most_files] :
       {std::pair{Shown::brief, std::size_t{4}}, {Shown::detail, no_limit}}) {
    const auto advice = fmt::format(
        "Build with {}, but {}. That was tested, and gives the output of {}. It ran in {:.3g} s, "
        "against {:.3g} s for the first build and {:.3g} s for the second ({}).",
        target_of(record, 1), join(change_clauses(fix, most_files), "; "), target_of(record, 0),
        fix.fixed_seconds, fix.baseline_seconds, fix.variant_seconds, timing_text(fix.timed_runs));
    steps.emplace_back(Section{"", {next_step(advice)}, shown});
  }
  const bool uses_cmake = join(record.request.build, " ").find("cmake") != std::string::npos;
  for (const auto& [tool, lines, is_used] :
       {std::tuple{"Make", &fix.make, !uses_cmake}, {"CMake", &fix.cmake, uses_cmake}}) {
    if (lines->empty()) {
      continue;
    }
    const bool is_open = is_used && lines->size() <= most_lines_to_paste;
    steps.emplace_back(
        Section{"",
                {Card{"", {fmt::format("With {}, that is usually:", tool)}, {}, "", *lines}},
                is_open ? Shown::open : Shown::detail});
    if (is_used && !is_open) {
      steps.emplace_back(Section{
          "", {next_step(fmt::format("--detail shows the lines for {}.", tool))}, Shown::brief});
    }
  }
}

void add_same_math_steps(Blocks& steps, const SameMathFix& fix) {
  steps.emplace_back(next_step(fmt::format(
      "{} both builds same-math (ulpscope's math functions, and no fusing). That was tested, and "
      "they then agree with each other. They ran in {:.3g} s and {:.3g} s, against {:.3g} s and "
      "{:.3g} s ({}).",
      steps.empty() ? "Give" : "Or give", fix.fixed_baseline_seconds, fix.fixed_variant_seconds,
      fix.baseline_seconds, fix.variant_seconds, timing_text(fix.timed_runs))));
  const auto has = [&](const char* name) { return std::ranges::count(fix.languages, name) != 0; };
  steps.emplace_back(same_math_step({has("c"), has("fortran"), has("cuda")}));
}

Blocks next_steps_of(const Record& record) {
  Blocks steps;
  for (const Fix& fix : record.fixes) {
    add_fix_steps(steps, record, fix);
  }
  if (record.same_math) {
    add_same_math_steps(steps, *record.same_math);
  }
  constexpr std::size_t most_audits = 3;
  std::size_t audits = 0;
  for (const Culprit& culprit : record.culprits) {
    const auto function = std::ranges::find_if(
        culprit.functions, [](const CulpritFunction& one) { return one.audit.has_value(); });
    if (function != culprit.functions.end() && audits < most_audits) {
      steps.emplace_back(next_step(audits++ == 0
                                       ? fmt::format("If audit can make up inputs for {}, it shows "
                                                     "which build is nearer the exact value:",
                                                     function->name)
                                       : fmt::format("Likewise for {}:", function->name),
                                   *function->audit));
    }
  }
  Words options;
  for (const Variation& variation : record.varying) {
    if (!variation.option.empty()) {
      add_once(options, shell_words(variation.option));
    }
  }
  if (record.verdict == "not-repeatable") {
    steps.emplace_back(
        next_step("What varies may be a time or a speed that the program prints. If not, look for "
                  "a race between threads, or a random seed taken from the clock. If the "
                  "changes are small, a tolerance such as --rel 1e-9 lets bisect go on."));
  }
  if (!options.empty()) {
    steps.emplace_back(Section{
        "",
        {Card{"",
              {"If the numbers that vary are not results, run again with these options added:"},
              {},
              "",
              {join(options, " ")}}},
        record.verdict == "differs" ? Shown::detail : Shown::open});
  }
  return steps;
}

std::string difference_answer(const Record& record) {
  Words files;
  Words kinds;
  for (const Culprit& culprit : record.culprits) {
    add_once(files, file_text(culprit.file));
    kinds.insert(kinds.end(), culprit.causes.begin(), culprit.causes.end());
  }
  auto answer = fmt::format("The output with {} differs from that with {}", target_of(record, 1),
                            target_of(record, 0));
  if (!files.empty()) {
    answer += fmt::format(", because of {}{}", listed(files, 5),
                          record.found_all ? "" : " and perhaps other files");
  }
  const auto causes = plain_causes(kinds);
  answer += causes.empty() ? "." : fmt::format(". The difference comes from {}.", listed(causes));
  return answer + (record.fixes.empty() && !record.same_math ? "" : " A fix was found and tested.");
}

}  // namespace

std::string relative_text(double difference, bool is_of_several) {
  if (difference >= 1) {
    return is_of_several ? "by 100% or more in places" : "by 100% or more";
  }
  const char* const by = is_of_several ? "by up to" : "by";
  if (difference < 1e-4) {
    return fmt::format("{} a relative {:.2g}", by, difference);
  }
  return fmt::format("{} {:.{}g}%", by, 100 * difference, difference < 0.9 ? 2 : 3);
}

std::string causes_text(const Culprit& culprit) {
  Words parts;
  for (const auto& name : culprit.causes) {
    const auto causes = all_causes();
    const auto of_kind = std::ranges::find(causes, name, &CauseFacts::name);
    const bool is_vector_math = name == name_of(Kind::math_library);
    if (of_kind == causes.end()) {
      parts.push_back(name);
      continue;
    }
    parts.push_back(fmt::format(
        "{} ({})",
        is_vector_math ? "other routines of the math library are called" : of_kind->description,
        name));
  }
  return join(parts, "; ");
}

std::string answer_of(const Record& record) {
  if (record.verdict == "differs") {
    return difference_answer(record);
  }
  if (record.verdict == "not-repeatable") {
    return "The output changes from one run of the same program to the next. Until that is "
           "mended, no file can be blamed.";
  }
  const auto builds =
      fmt::format("builds with {} and {}", target_of(record, 0), target_of(record, 1));
  if (record.verdict == "same") {
    return fmt::format(
        "The {} give the same output in this run{}: {} compared. Another input may reach other "
        "code.",
        builds, record.request.limits.empty() ? "" : ", within " + join(record.request.limits, " "),
        record.compared == 0
            ? "it has no numbers, so only its text or bytes were"
            : counted(record.compared, "value") + (record.compared == 1 ? " was" : " were"));
  }
  return as_sentence(
      fmt::format("It could not be decided whether the {} give the same output{}", builds,
                  record.not_done.empty() ? "" : ": " + join(record.not_done, "; ")));
}

Document document_of(const Record& record) {
  Document document{"ulpscope bisect", machine_of(record.environment)};
  auto tone = record.verdict == "same" ? Tone::good : Tone::notable;
  tone = has_finding(record) ? Tone::bad : tone;
  document.verdict.push_back({tone, answer_of(record)});
  document.scope = {fmt::format(
      "Built {} in two ways, and made {} of '{}'{}.", counted(record.files, "file"),
      counted(record.runs, "run"), record.request.run,
      record.culprits.empty() ? ""
                              : fmt::format(" ({} to find the files)", record.runs_for_files))};

  if (record.difference && has_finding(record)) {
    document.findings.push_back({Tone::bad, as_sentence(record.difference->text)});
  }
  if (record.rounding) {
    document.findings.push_back({Tone::plain, record.rounding->text});
  }
  for (const auto& note : record.notes) {
    document.findings.push_back({Tone::quiet, as_sentence(note)});
  }

  Section picture = deferred("", Shown::page_only, [&record] { return effect_plot(record); });
  picture.is_picture = true;
  document.sections.push_back(std::move(picture));
  const bool are_few = record.culprits.size() <= most_culprits_in_full;
  if (!are_few) {
    document.sections.push_back(culprit_table(record));
  }
  Section culprits{"", {}, are_few ? Shown::open : Shown::detail, 8};
  for (const Culprit& culprit : record.culprits) {
    culprits.blocks.emplace_back(culprit_section(record, culprit));
  }
  document.sections.push_back(std::move(culprits));
  document.sections.push_back(variation_section(record));
  document.sections.push_back(machine_section(record.environment));
  document.next_steps = next_steps_of(record);
  return document;
}

}  // namespace ulpscope::bisect
