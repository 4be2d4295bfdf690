#include "src/commands/audit/survey/survey_build.h"

#include <algorithm>
#include <csignal>

#include "device/embedded_file.h"
#include "device/kernels/host_protocol.h"
#include "src/commands/audit/builds/declarations.h"
#include "support/error.h"
#include "support/text.h"

// A case is its mode, and then for each parameter a length, a count and that many values.
// Its results are the parameter that was overrun, counted from 1, and the index; a bit for each
// block; a digest for each parameter; and two words for each element of a global that the mode asks
// for.
namespace ulpscope::audit {
namespace {

using Strings = std::vector<std::string>;
using enum Parameter::Passing;

// As in survey_runtime.h.
enum CaseMode : std::uint64_t {
  at_start = 1,
  with_changes = 2,
  without_call = 4,
  shown_variable = 8
};

constexpr std::size_t largest_global = 1 << 22;

std::size_t room_of(const Parameter& parameter) {
  if (parameter.passing == global && parameter.elements > largest_global) {
    throw Error("the global {} holds more than the limit of {} values", parameter.name,
                with_commas(largest_global));
  }
  return parameter.passing == pointer ? longest_trial_array : parameter.elements;
}

/// The two functions through which the runtime reaches the user's.
std::string entry_source(UserFunction user, const CDeclaration& declaration) {
  std::string assignment;
  Strings arguments;
  std::string copies;
  auto signature = std::make_shared<Signature>();
  for (const auto& declared : declaration.parameters) {
    const Parameter& one = declared.parameter;
    const auto values =
        fmt::format("(({}*)ulpscope_values[{}])", one.type, signature->parameters.size());
    signature->parameters.push_back(one);
    if (one.passing == returned) {
      assignment = "*" + values + " = ";
    } else if (one.passing == global) {
      copies += fmt::format(
          "  for (ulpscope_k = 0; ulpscope_k < {0}; ++ulpscope_k) {{\n"
          "    if (ulpscope_sets) {1} = {2}[ulpscope_k]; else {2}[ulpscope_k] = {1};\n  }}\n",
          one.elements, one.access, values);
    } else {
      arguments.push_back((one.passing == value ? "*" : "") + values);
    }
  }
  user.name = declaration.callee;
  user.signature = signature;
  return fmt::format(
      "#include \"user_case.h\"\n{}"
      "ULPSCOPE_ENTRY void ulpscope_survey_call(void** ulpscope_values) {{ {}ulpscope_call({}); "
      "}}\n"
      "ULPSCOPE_ENTRY void ulpscope_survey_globals(void** ulpscope_values, int ulpscope_sets) {{\n"
      "  long ulpscope_k;\n{}}}\n",
      call_source(user), assignment, join(arguments, ", "), copies);
}

Strings marking_flags(const HostCompiler& compiler) {
  auto flags = unoptimised(compiler);
  std::ranges::move(split("-S -g1 -gno-split-dwarf -fplt -fdata-sections -fno-sanitize=all"),
                    std::back_inserter(flags));
  std::ranges::move(split(compiler.toolchain() == Toolchain::clang
                              ? "-fsanitize-coverage=bb,no-prune,trace-pc -fsanitize=array-bounds "
                                "-fsanitize-trap=array-bounds -fdebug-compilation-dir=."
                              : "-fsanitize-coverage=trace-pc -fsanitize=bounds "
                                "-fsanitize-undefined-trap-on-error"),
                    std::back_inserter(flags));
  if (compiler.defines("_OPENMP")) {  // The same lines, on one thread.
    flags.insert(flags.end(), {"-fno-openmp", "-D_OPENMP=" + compiler.value_of("_OPENMP")});
  }
  if (compiler.defines("__x86_64__")) {
    flags.emplace_back("-masm=att");
  }
  return flags;
}

std::string runtime_source(const MarkedAssembly& marked, const CDeclaration& declaration) {
  std::string text =
      fmt::format("#define ULPSCOPE_BLOCKS {}\n#define ULPSCOPE_VARIABLES ", marked.blocks.size());
  for (const auto& one : declaration.parameters) {
    text += fmt::format("{{{}, {}, {}}}, ", one.bytes,
                        one.parameter.format == &f80 ? 10 : one.bytes, room_of(one.parameter));
  }
  text += "\n__asm__(\".pushsection .text\\n";
  for (const char byte : marked.text) {
    if (byte == '\n') {
      text += "\\n\"\n\"";
    } else {
      text += byte == '"' || byte == '\\' || byte == '?' ? "\\" : "";
      text += byte;
    }
  }
  return text + ".popsection\");\n" + embedded_file("survey_runtime.h").text;
}

}  // namespace

TrialCall trial_at(const CDeclaration& declaration, const InputDomain& domain, WordSpan point) {
  TrialCall trial;
  auto input = domain.inputs.begin();
  for (const auto& declared : declaration.parameters) {
    if (declared.parameter.is_input) {
      const auto values = point.subspan(input->first, input->length(point));
      trial.values.emplace_back(values.begin(), values.end());
      trial.lengths.push_back(values.size());
      ++input;
    } else {
      trial.values.emplace_back();
      trial.lengths.push_back(declared.parameter.elements);
    }
  }
  return trial;
}

SurveyBuild::SurveyBuild(const UserFunction& user, const CDeclaration& declaration,
                         const TargetRecipe& recipe, const OwnSource& own)
    : parameters_(declaration.parameters), has_statics_(declaration.has_statics) {
  const HostCompiler compiler = compiler_of(recipe);
  const bool is_x86 = compiler.defines("__x86_64__");
  if (!is_x86 && !compiler.defines("__aarch64__")) {
    throw Error("audit can follow only the code of x86-64 and AArch64");
  }
  const auto marked = mark_arithmetic(
      translate_with(compiler, user, entry_source(user, declaration), marking_flags(compiler)),
      is_x86 ? InstructionSet::x86_64 : InstructionSet::aarch64, compiler.toolchain(),
      declaration.symbols, own);
  blocks_ = marked.blocks;
  printing_ = marked.printing;
  kernel_ = kernel_for_function(std::make_shared<UserFunction>(UserFunction{
      "", "survey.cpp", runtime_source(marked, declaration), {}, std::make_shared<Signature>()}));
  FlagChange change{split("-O1 -w -g0 -fno-lto")};
  if (is_x86) {
    change.added.emplace_back("-masm=att");
  }
  module_ = recipe.changed(compiler.toolchain(), change).open()->compile({kernel_});
}

std::size_t SurveyBuild::usual_results() const {
  return 2 + (blocks_.size() + 63) / 64 + parameters_.size();
}

KernelOutput SurveyBuild::run_cases(std::span<const TrialCall> trials, std::uint64_t mode,
                                    std::size_t results, double patience) const {
  std::vector<Words> rows;
  Kernel kernel = kernel_;
  for (const TrialCall& trial : trials) {
    auto& row = rows.emplace_back(1, mode);
    for (std::size_t index = 0; index < parameters_.size(); ++index) {
      const auto count = std::min(trial.values[index].size(), trial.lengths[index]);
      row.insert(row.end(), {trial.lengths[index], count});
      for (const Bits value : std::span(trial.values[index]).first(count)) {
        row.push_back(value);
        row.resize(row.size() + parameters_[index].parameter.words() - 1, value >> 64);
      }
    }
    kernel.arity = std::max(kernel.arity, row.size());
  }
  kernel.results = results;
  kernel.patience_seconds = patience;
  Cases cases(u64, kernel.arity, rows.size());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows[index].resize(kernel.arity);
    cases.set(index, rows[index]);
  }
  return module_->run(kernel, cases, false);
}

std::vector<TrialResult> SurveyBuild::run(std::span<const TrialCall> trials, Watch watch,
                                          double patience) const {
  const auto first = has_statics_ ? run_once(trials, watch, patience) : std::vector<TrialResult>{};
  auto results = run_once(trials, watch, patience);
  for (std::size_t index = 0; index < first.size(); ++index) {
    if (results[index].finished()) {
      std::ranges::set_difference(first[index].reached, results[index].reached,
                                  std::inserter(setting_up_, setting_up_.end()));
    }
  }
  for (TrialResult& result : results) {
    result.reached.insert(result.reached.end(), setting_up_.begin(), setting_up_.end());
  }
  return results;
}

std::vector<TrialResult> SurveyBuild::run_once(std::span<const TrialCall> trials, Watch watch,
                                               double patience) const {
  Kernel largest = kernel_;
  largest.results = usual_results();
  for (const TrialCall& trial : trials) {
    std::size_t words = 1;
    for (const Words& values : trial.values) {
      words += 2 + 2 * values.size();
    }
    largest.arity = std::max(largest.arity, words);
  }
  for (const auto& declared : parameters_) {  // Each trial copies every global four times.
    patience += declared.parameter.passing == global
                    ? 1e-7 * static_cast<double>(declared.parameter.elements)
                    : 0;
  }
  const auto mode = (watch.starts ? std::uint64_t{at_start} : 0) |
                    (watch.changes ? std::uint64_t{with_changes} : 0);
  std::vector<TrialResult> results;
  while (!trials.empty()) {
    const auto count = std::min(trials.size(), batch_limit(largest));
    const auto output = run_cases(trials.first(count), mode, largest.results, patience);
    trials = trials.subspan(count);
    for (std::size_t index = 0; index < count; ++index) {
      const auto word = [&](std::size_t place) {
        return static_cast<std::uint64_t>(output.results[place * count + index]);
      };
      const auto ending = output.endings[index];
      if (ending == case_timed_out || ending == case_not_run) {
        results.emplace_back();
      } else if (ending == SIGABRT) {
        results.push_back({TrialResult::Ending::aborted});
      } else if (ending != case_finished) {
        results.push_back({ending == SIGILL || ending == SIGTRAP ? TrialResult::Ending::trapped
                                                                 : TrialResult::Ending::crashed});
      } else if (word(0) != 0) {
        results.push_back(
            {TrialResult::Ending::overran, word(0) - 1, static_cast<std::int64_t>(word(1))});
      } else {
        auto& result = results.emplace_back(TrialResult{TrialResult::Ending::finished});
        for (std::size_t block = 0; block < blocks_.size(); ++block) {
          if ((word(2 + block / 64) >> block % 64 & 1) != 0) {
            result.reached.push_back(block);
          }
        }
        for (auto place = largest.results - parameters_.size(); place < largest.results; ++place) {
          result.changes.push_back(word(place));
        }
      }
    }
  }
  return results;
}

KernelOutput SurveyBuild::run_without_call(std::size_t shown, std::size_t results) const {
  TrialCall trial{std::vector<Words>(parameters_.size()), {}};
  for (const auto& declared : parameters_) {
    trial.lengths.push_back(declared.parameter.passing == global ? declared.parameter.elements : 1);
  }
  constexpr double patience = 10;
  return run_cases(std::span(&trial, 1), with_changes | without_call | shown * shown_variable,
                   results, patience);
}

std::vector<bool> SurveyBuild::set_globals() const {
  const auto output = run_without_call(0, usual_results());
  std::vector<bool> is_set;
  for (auto place = usual_results() - parameters_.size(); place < usual_results(); ++place) {
    is_set.push_back(output.results[place] != 0);
  }
  return is_set;
}

Words SurveyBuild::initial_values(std::size_t global) const {
  const auto& declared = parameters_[global];
  Words values(declared.parameter.elements);
  const auto output = run_without_call(global + 1, usual_results() + 2 * values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto place = usual_results() + 2 * index;
    values[index] = output.results[place + 1] << 64 | output.results[place];
  }
  return values;
}

}  // namespace ulpscope::audit
