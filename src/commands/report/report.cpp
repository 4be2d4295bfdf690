#include "src/commands/report/report.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "src/commands/sweep/shard_merge.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::report {
namespace {

namespace fs = std::filesystem;

/// The files' stems, or else their folders' names, or else their paths.
void name_runs(std::vector<SavedRun>& runs) {
  for (const auto name_of : {+[](const fs::path& file) { return file.stem(); },
                             +[](const fs::path& file) { return file.parent_path().filename(); },
                             +[](const fs::path& file) { return file; }}) {
    std::set<std::string> names{""};
    for (SavedRun& run : runs) {
      names.insert(run.name = name_of(run.file));
    }
    if (names.size() > runs.size()) {
      return;
    }
  }
}

/// Lets the terminal show what a page shows unfolded, so that each record is seen in full.
void open_details(Section& section) {
  section.shown = section.shown == Shown::detail ? Shown::open : section.shown;
  if (section.shown != Shown::open) {
    return;
  }
  section.blocks = section.all_blocks();
  section.make_blocks = nullptr;
  for (Block& block : section.blocks) {
    if (auto* inner = std::get_if<Section>(&block)) {
      open_details(*inner);
    } else if (auto* sheet = std::get_if<Sheet>(&block)) {
      sheet->page_columns.clear();
    }
  }
}

/// Lets the terminal show the sentences with which a page sums up its tables.
void open_summaries(Document& document) {
  for (auto* statements : {&document.verdict, &document.findings}) {
    for (Statement& statement : *statements) {
      statement.shown = statement.shown == Shown::page_only ? Shown::open : statement.shown;
    }
  }
}

void append(Document& whole, Document part, const std::string& name) {
  for (const auto& line : part.scope) {
    whole.scope.push_back(name + ": " + line);
  }
  for (Statement& statement : part.verdict) {
    statement.text.insert(0, name + ": ");
    whole.verdict.push_back(std::move(statement));
  }
  whole.sections.push_back(
      {name + ": " + findings_title, {part.findings.begin(), part.findings.end()}});
  std::ranges::move(part.next_steps, std::back_inserter(whole.next_steps));
  for (Section& section : part.sections) {
    section.title = section.title.empty() ? name : name + ": " + section.title;
    section.is_picture = false;
    whole.sections.push_back(std::move(section));
  }
  whole.subtitle += fmt::format("{}{}: {}", whole.subtitle.empty() ? "" : " ", name, part.subtitle);
}

}  // namespace

Report run(const Request& request, Context& context) {
  const UsingContext using_context(context);
  Report report;
  std::vector<sweep::NamedRecord> shards;
  for (const auto& file : request.files) {
    auto run = read_run(file);
    if (auto* sweep = std::get_if<sweep::Record>(&run.record); sweep != nullptr && sweep->shard) {
      shards.push_back({file, std::move(*sweep)});
    } else if (std::ranges::count(report.runs, file, &SavedRun::file) != 0) {
      throw Error("{} is given twice", file);
    } else {
      report.runs.push_back(std::move(run));
    }
  }
  if (!shards.empty()) {
    const auto first = shards.front().name;
    report.runs.push_back(
        {first, merge_shards(std::move(shards), request.threads, context.progress)});
  }
  name_runs(report.runs);
  return report;
}

std::vector<std::string> shortfalls_of(const Report& report) {
  std::vector<std::string> all;
  for (const SavedRun& run : report.runs) {
    for (const auto& shortfall : not_done_in(run.record)) {
      all.push_back(report.runs.size() == 1 ? shortfall : run.name + ": " + shortfall);
    }
  }
  return all;
}

Document document_of(const Report& report) {
  std::vector<std::pair<std::string, Document>> parts;
  const auto add_compared = [&](const char* command, const auto& runs) {
    if (runs.size() > 1) {
      parts.emplace_back(command, document_of(runs));
    }
    return runs.size() > 1;
  };
  const bool checks_are_compared = add_compared("check", runs_of<check::Record>(report));
  const bool sweeps_are_compared = add_compared("sweep", runs_of<sweep::Record>(report));
  for (const auto& [file, record, name] : report.runs) {
    if (!(checks_are_compared && std::holds_alternative<check::Record>(record)) &&
        !(sweeps_are_compared && std::holds_alternative<sweep::Record>(record))) {
      parts.emplace_back(name,
                         std::visit([](const auto& one) { return document_of(one); }, record));
      if (report.runs.size() > 1) {
        std::ranges::for_each(parts.back().second.sections, open_details);
      }
    }
  }
  if (report.runs.size() > 1) {
    for (auto& [name, part] : parts) {
      open_summaries(part);
    }
  }
  if (parts.size() == 1) {
    return std::move(parts.front().second);
  }
  Document whole{"ulpscope report"};
  for (auto& [name, part] : parts) {
    append(whole, std::move(part), name);
  }
  return whole;
}

}  // namespace ulpscope::report
