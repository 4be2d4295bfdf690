#include <algorithm>
#include <numeric>

#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/code/plain_arithmetic.h"
#include "src/commands/bisect/runs/search.h"
#include "src/commands/bisect/suspect.h"
#include "src/commands/diff/record/words.h"
#include "src/targets/choice.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

/// The instructions of one source line that fuse or call a vector routine.
struct LineOfCode {
  SourcePlace place;
  FunctionInSource function;
  std::set<std::size_t> instructions{};
};

std::vector<LineOfCode> lines_to_try(const Suspect& suspect, const Remedy& remedy, Side side,
                                     const Assembly& assembly) {
  // A line that is fused even without contraction calls fma itself.
  std::set<SourcePlace> asks_for_fma;
  const bool fuses = remedy.fuses == side;
  for (const auto& line :
       Assembly(fuses ? suspect.assembly(side, {"-ffp-contract=off", "-fno-tree-vectorize"}) : "")
           .lines) {
    if (is_fused(line)) {
      asks_for_fma.insert(line.place);
    }
  }
  // Without optimisation, each line stays in its own function.
  std::optional<Assembly> unoptimised;
  obstacle_in([&] { unoptimised.emplace(suspect.assembly(side, {"-O0"})); });
  const auto owner_of = [&](const AssemblyLine& fused) {
    const auto is_there = [&](const AssemblyLine& line) {
      return line.place == fused.place && !line.function.empty();
    };
    const Assembly& code =
        unoptimised && std::ranges::any_of(unoptimised->lines, is_there) ? *unoptimised : assembly;
    const auto& symbol = std::ranges::find_if(code.lines, is_there)->function;
    const auto language = suspect.unit().language();
    const auto& start = code.symbols.at(symbol).start;
    return FunctionInSource{function_name(symbol, language),
                            start.file == fused.place.file ? start : SourcePlace{fused.place.file},
                            can_be_named(code, symbol, language)};
  };
  std::map<SourcePlace, LineOfCode> found;
  for (std::size_t index = 0; index < assembly.lines.size(); ++index) {
    const AssemblyLine& line = assembly.lines[index];
    if (line.function.empty()) {
      continue;
    }
    if ((fuses && is_fused(line) && !asks_for_fma.contains(line.place)) ||
        (remedy.calls_vector_math == side && calls_vector_math(line))) {
      if (!found.contains(line.place)) {
        found.emplace(line.place, LineOfCode{line.place, owner_of(line)});
      }
      found.at(line.place).instructions.insert(index);
    }
  }
  std::vector<LineOfCode> lines;
  std::ranges::transform(found, std::back_inserter(lines), [](auto& item) { return item.second; });
  return lines;
}

std::string source_line(const Suspect& suspect, Side side, const SourcePlace& place) {
  const Project& project = suspect.trials.project();
  const auto seen = std::filesystem::path(suspect.unit().folder) / place.file;
  const auto copied = project.build(side).copy / project.workspace().in_copy(seen);
  std::string text;
  obstacle_in([&] { text = read_file(std::filesystem::exists(copied) ? copied : seen); });
  const auto lines = lines_in(text);
  return place.line - 1 < lines.size()
             ? diff::printable(join(split(lines[place.line - 1]), " ").substr(0, 200))
             : "";
}

}  // namespace

bool find_lines(const Suspect& suspect, const Remedy& remedy, Culprit& culprit) {
  if (!remedy.fuses && !remedy.calls_vector_math) {
    return false;
  }
  if (language_of_compiler(suspect.unit().on[baseline].program[0]) == Language::cuda) {
    culprit.notes.emplace_back("lines are not shown for what nvcc compiles; audit shows them");
    return false;
  }
  const Side side = remedy.fuses ? *remedy.fuses : *remedy.calls_vector_math;
  const Assembly assembly(suspect.assembly(side, {}));
  const auto lines = lines_to_try(suspect, remedy, side, assembly);
  const Compilation& compilation = suspect.unit().on[side];
  const auto outcome_keeping = [&](const Items& kept) {
    std::set<std::size_t> undone;
    for (std::size_t index = 0; index < lines.size(); ++index) {
      if (!std::ranges::binary_search(kept, index)) {
        undone.insert(lines[index].instructions.begin(), lines[index].instructions.end());
      }
    }
    const TemporaryDirectory scratch;
    assemble(with_plain_arithmetic(assembly, undone),
             changed(compilation.program, {compilation.flags}), scratch.path() / "lines.o");
    return suspect.outcome_of(read_binary(scratch.path() / "lines.o"));
  };
  suspect.trials.expect_more(lines.size());
  Items all(lines.size());
  std::iota(all.begin(), all.end(), 0);
  const Outcome as_built = suspect.outcome(side);
  if (lines.empty() || !suspect.comparer.are_same(as_built, outcome_keeping(all))) {
    culprit.notes.emplace_back(
        lines.empty()
            ? "the lines are not shown, since its own assembly has no such instruction of x86-64"
            : "the lines are not shown, since the file's own assembly gives another output");
    return false;
  }
  const Outcome plain = outcome_keeping({});
  const auto matters = [&](const Items& kept) {
    return suspect.comparer.effect(plain, outcome_keeping(kept)).has_value();
  };
  const auto add_lines = [&](const Items& set) {
    for (const auto index : set) {
      const auto& [place, function, instructions] = lines[index];
      auto& entry = entry_for(suspect, function, culprit);
      const auto at = std::ranges::lower_bound(entry.lines, place.line);
      if (at == entry.lines.end() || *at != place.line) {
        entry.source.insert(entry.source.begin() + (at - entry.lines.begin()),
                            source_line(suspect, side, place));
        entry.lines.insert(at, place.line);
      }
    }
  };
  if (plain.crashed() > as_built.crashed() || !matters(all) ||
      !find_sets(suspect.search_within(lines.size(), matters), add_lines)) {
    culprit.notes.emplace_back(
        "the lines are not shown, since undoing them does not restore the output");
    return false;
  }
  return !suspect.comparer.effect(suspect.outcome(side == variant ? baseline : variant), plain);
}

}  // namespace ulpscope::bisect
