#include <algorithm>
#include <numeric>

#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/code/function_mixer.h"
#include "src/commands/bisect/runs/search.h"
#include "src/commands/bisect/suspect.h"
#include "src/targets/choice.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

enum class Inlining : std::uint8_t { none, only_small, as_built };

/// Clang changes how static functions are called and which static variables exist, and has no flag
/// against that. So they are made weak in its IR, before it optimises.
std::string clangs_assembly(const Suspect& suspect, Side side, const Words& flags) {
  auto compilation = suspect.unit().on[side];
  compilation.flags = changed(changed(compilation.flags, {flags}), {{"-fno-lto", "-g0", "-g1"}});
  auto to_ir = compilation;
  to_ir.flags = changed(to_ir.flags, {split("-emit-llvm -Xclang -disable-llvm-passes")});
  const auto ir = suspect.trials.compile(suspect.unit(), side, to_ir, "-S");
  static const Pattern hidden(R"(^(define |@[\w.$]+ = )\Kinternal (?!constant))");
  std::string text;
  std::set<std::string> locals;
  for (const auto view : lines_in(ir)) {
    std::string line(view);
    if (const auto word = hidden.find(view); word && line.find("startup") == line.npos) {
      locals.insert(split(line.substr(line.find('@') + 1), " (").front());
      line.replace(word->begin() - view.begin(), word->size(), "weak hidden ");
    }
    text += line + "\n";
  }
  const auto store = suspect.trials.project().workspace().store();
  compilation.source = stored_object(keep_object(text, store), store);
  compilation.language = "ir";
  compilation.flags.emplace_back("-w");
  std::string assembly;
  for (const auto& line :
       Assembly(suspect.trials.compile(suspect.unit(), side, compilation, "-S")).lines) {
    const bool unhides = (line.word == ".weak" || line.word == ".hidden") &&
                         locals.contains(split(line.operands).front());
    assembly += unhides ? "" : line.text + "\n";
  }
  return assembly;
}

FunctionMixer host_mixer(const Suspect& suspect, Inlining inlining) {
  std::array<std::string, 2> assemblies;
  std::array<Words, 2> compilers;
  for (const Side side : {baseline, variant}) {
    const Compilation& compilation = suspect.unit().on[side];
    compilers[side] = changed(compilation.program, {compilation.flags});
    Words flags =
        split(std::array{"-fno-inline", "-fno-inline-functions", ""}[static_cast<int>(inlining)]);
    if (toolchain_of(compilation.program[0]) == Toolchain::clang) {
      assemblies[side] = clangs_assembly(suspect, side, flags);
      continue;
    }
    if (inlining != Inlining::as_built) {
      flags = changed(flags, {split("-fno-inline-functions-called-once -fkeep-static-functions")});
    }
    if (inlining == Inlining::only_small) {
      flags.emplace_back("-fno-inline-small-functions");
    }
    // No function may rely on how another one was compiled.
    assemblies[side] = suspect.assembly(
        side, changed(flags, {split("-fno-ipa-ra -fno-ipa-sra -fno-ipa-cp -fno-ipa-cp-clone "
                                    "-fno-ipa-icf -fno-partial-inlining -fno-ipa-stack-alignment "
                                    "-fno-section-anchors")}));
  }
  return assembly_mixer(assemblies, compilers, suspect.unit().language());
}

/// Has nvcc compile the baseline's file, while a stand-in for ptxas exchanges its PTX.
FunctionMixer kernel_mixer(const Suspect& suspect) {
  const Workspace& workspace = suspect.trials.project().workspace();
  const auto compile = [&suspect, &workspace](Side side, const fs::path& folder) {
    return suspect.trials.compile(suspect.unit(), side, suspect.unit().on[side], "-c",
                                  workspace.standing_in("(^|/)ptxas$", folder));
  };
  const std::array folders{workspace.scratch(), workspace.scratch()};
  compile(baseline, folders[baseline]);
  compile(variant, folders[variant]);
  std::map<std::string, std::array<std::string, 2>> ptx;  // For each architecture.
  FunctionMixer mixer;
  for (const fs::path& file : fs::directory_iterator(folders[baseline])) {
    const auto& [first, second] =
        ptx[file.filename()] = {read_binary(file), read_binary(folders[variant] / file.filename())};
    for (const auto& symbol : differing_in_ptx(first, second)) {
      mixer.add(symbol, {function_name(symbol, Language::cuda)});
    }
  }
  mixer.object_with = [ptx, compile, &workspace](const std::set<std::string>& symbols) {
    const auto folder = workspace.scratch();
    for (const auto& [name, texts] : ptx) {
      write_file(folder / name, mixed_ptx(texts[0], texts[1], symbols));
    }
    return compile(baseline, folder);
  };
  return mixer;
}

enum class Likeness : std::uint8_t { none, differs_too, same_output };

class FunctionSearch {
 public:
  FunctionSearch(const Suspect& suspect, FunctionMixer mixer)
      : suspect_(suspect), mixer_(std::move(mixer)) {
    Items all(mixer_.functions.size());
    std::iota(all.begin(), all.end(), 0);
    const Outcome as_built = suspect.outcome(variant);
    const Outcome with_all = all.empty() ? as_built : outcome_with(all);
    if (!all.empty() && suspect.is_changed(with_all) && with_all.crashed() <= as_built.crashed() &&
        !suspect.is_changed(outcome_with({}))) {
      likeness_ = suspect.comparer.are_same(as_built, with_all) ? Likeness::same_output
                                                                : Likeness::differs_too;
    }
  }

  /// Of the mixed objects to the real ones.
  Likeness likeness() const { return likeness_; }

  void add_to(Culprit& culprit) const {
    suspect_.trials.expect_more(mixer_.functions.size() / 2);
    const bool crashes = suspect_.outcome(variant).crashed();
    const auto matters = [&](const Items& items) {
      const Outcome outcome = outcome_with(items);
      if (outcome.crashed() && !crashes) {
        throw Error("a program with functions of both builds crashes");
      }
      return suspect_.is_changed(outcome);
    };
    find_sets(suspect_.search_within(mixer_.functions.size(), matters), [&](const Items& set) {
      for (const auto index : set) {
        const auto& function = mixer_.functions[index];
        auto& entry = entry_for(suspect_, function.source, culprit);
        for (const auto other : set) {
          if (other != index) {
            add_once(entry.together_with, mixer_.functions[other].source.name);
          }
        }
      }
    });
  }

 private:
  Outcome outcome_with(const Items& items) const {
    std::set<std::string> symbols;
    for (const auto index : items) {
      symbols.insert(mixer_.functions[index].symbols.begin(),
                     mixer_.functions[index].symbols.end());
    }
    return suspect_.outcome_of(mixer_.object_with(symbols));
  }

  const Suspect& suspect_;
  FunctionMixer mixer_;
  Likeness likeness_ = Likeness::none;
};

}  // namespace

void find_functions(const Suspect& suspect, Culprit& culprit) {
  const bool is_cuda =
      language_of_compiler(suspect.unit().on[baseline].program[0]) == Language::cuda;
  std::optional<FunctionSearch> best;
  Inlining chosen = Inlining::as_built;
  std::string obstacle;
  for (const Inlining inlining : {Inlining::none, Inlining::only_small, Inlining::as_built}) {
    const bool is_last = inlining == Inlining::as_built;
    if ((is_cuda && !is_last) || (best && (is_last || best->likeness() == Likeness::same_output))) {
      continue;
    }
    obstacle = obstacle_in([&] {
      FunctionSearch search(suspect,
                            is_cuda ? kernel_mixer(suspect) : host_mixer(suspect, inlining));
      if (search.likeness() != Likeness::none) {
        best.emplace(std::move(search));
        chosen = inlining;
      }
    });
  }
  if (!best) {
    culprit.notes.push_back(
        "the functions are not shown, since " +
        (!obstacle.empty() ? obstacle
         : is_cuda
             ? "exchanging its kernels does not give the difference, which may be in its host code"
             : "exchanging them does not give the difference, which may be in its constants or "
               "come from optimising across functions"));
    return;
  }
  best->add_to(culprit);
  if (best->likeness() != Likeness::same_output) {
    culprit.notes.emplace_back(
        "to tell the functions apart they were compiled with less inlining. That gives other "
        "digits than the real build, so some may be missing");
  } else if (chosen != Inlining::none) {
    culprit.notes.emplace_back(
        chosen == Inlining::only_small
            ? "each function includes the small ones that are inlined into it"
            : "each function includes those that are inlined into it");
  }
}

}  // namespace ulpscope::bisect
