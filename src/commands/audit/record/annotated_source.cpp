#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "src/commands/audit/record/sections.h"
#include "src/commands/audit/record/words.h"
#include "src/output/phrases.h"

namespace ulpscope::audit {

std::vector<Block> annotated_source(const Record& record, const FunctionReport& function) {
  std::map<std::string, std::map<std::size_t, SourceLine>> files;
  const auto line_at = [&](const SourcePlace& place) -> SourceLine& {
    return files[place.file]
        .try_emplace(place.line, SourceLine{place.line, place.text})
        .first->second;
  };
  const auto annotate = [&](const std::optional<SourcePlace>& place, Tone tone, std::string text) {
    if (place) {
      text += place->column > 0 ? fmt::format(" (column {})", place->column) : "";
      auto& notes = line_at(*place).notes;
      if (std::ranges::count(notes, text, &Statement::text) == 0) {
        notes.push_back({tone, text});
      }
    }
  };
  std::ranges::for_each(function.source, line_at);
  for (const AuditNote& note : function.notes) {
    annotate(note.place, Tone::notable, note.text);
  }
  std::vector<std::string> kinds_noted;
  for (const AuditWitness& witness : record.witnesses) {
    if (witness.function != function.name) {
      continue;
    }
    for (const CauseExplanation& cause : witness.explanations) {
      annotate(cause.place, Tone::bad,
               as_sentence("On " + listed(cause.targets) + ", " + cause.description));
    }
    // A note's figures vary from point to point, and one point's are enough here.
    for (const AuditNote& note : witness.notes) {
      const auto key = note.place ? fmt::format("{} {}", note.kind, note.place->line) : "";
      if (std::ranges::count(kinds_noted, key) == 0) {
        kinds_noted.push_back(key);
        annotate(note.place, Tone::notable, note.text);
      }
    }
  }
  std::vector<Block> listings;
  for (auto& [file, lines] : files) {
    Listing listing{file};
    for (auto& [number, line] : lines) {
      listing.lines.push_back(std::move(line));
    }
    listings.emplace_back(std::move(listing));
  }
  return listings;
}

}  // namespace ulpscope::audit
