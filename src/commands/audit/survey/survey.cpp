#include "src/commands/audit/survey/survey.h"

#include <algorithm>

#include "src/commands/audit/builds/declarations.h"
#include "src/commands/audit/search/edges.h"
#include "src/commands/audit/search/realistic_points.h"
#include "src/commands/audit/survey/lengths.h"
#include "src/commands/audit/survey/widening.h"
#include "src/program/source/c_tokens.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"

namespace ulpscope::audit {
namespace {

using enum Parameter::Passing;

constexpr Effort first_effort{8192, 0.5};
constexpr Effort last_effort{1 << 18, 3};
constexpr double least_patience = 0.01;
/// A global of up to this many values is compared even if no trial changed it.
constexpr std::size_t small_global = 64;
constexpr std::size_t realistic_trials = 128;
constexpr int most_rounds = 8;  // Of making arrays longer.

/// A CPU that compiles the same lines as `target`.
TargetRecipe stand_in_for(const TargetRecipe& target) {
  auto cpu = cpu_in_place_of(target);
  if (const auto description = target.is_cpu() ? TargetDescription{} : target.open()->description();
      description.toolchain == Toolchain::nvrtc) {
    auto digits = description.capability;
    std::erase(digits, '.');
    cpu.spec.raw_flags.push_back(fmt::format("-D__CUDA_ARCH__={}0", digits));
  }
  return cpu;
}

/// Adds the numbers in the preprocessed source, which include those of macros and pragmas.
void add_constants(const OwnSource& source, std::vector<double>& constants) {
  for (const auto& [file, lines] : source) {
    for (const auto& [number, line] : lines) {
      add_numbers(line.substr(line.starts_with('#') ? 1 : 0), constants);
    }
  }
}

std::string text_at(const OwnSource& source, const FileLine& place) {
  const auto file = source.find(place.file);
  return file != source.end() && file->second.contains(place.line) ? file->second.at(place.line)
                                                                   : "";
}

}  // namespace

FunctionSurvey::FunctionSurvey(AuditedFunction& function, const std::vector<TargetRecipe>& targets,
                               unsigned threads, Integers integers)
    : function_(function) {
  const bool has_only_values =
      std::ranges::all_of(function.shape.declaration.parameters, [](const auto& one) {
        return one.parameter.passing == value || one.parameter.passing == returned;
      });
  if (function.given.empty() || !has_only_values || function.shape.declaration.file_prints) {
    compile(targets, threads);
  }
  if (builds_.empty()) {
    guess_lengths();
    function.domain = function.shape.lay_out();
    for (const auto& point : function.given) {
      function.points.push_back(words_of(point, function.domain));
    }
    return;
  }
  choose_globals();
  const double patience = find_patience();
  find_set_up_flags(patience);
  exploration_.emplace(builds_, function.shape, patience);
  if (function.given.empty()) {
    exploration_->settle(first_effort);
    exploration_ = widened(std::move(*exploration_));
    if (integers == Integers::large) {
      exploration_ = enlarged(std::move(*exploration_));
    } else if (exploration_->misses_arithmetic()) {
      exploration_->settle(last_effort);
    }
    try_realistic_points();
    exploration_->find_directions();
  } else {
    exploration_->settle({0, 0});
    take_given_points();
  }
  function.shape = exploration_->shape();
  function.domain = exploration_->domain();
}

void FunctionSurvey::compile(const std::vector<TargetRecipe>& targets, unsigned threads) {
  struct Version {
    TargetRecipe cpu;
    OwnSource source{};
    std::unique_ptr<SurveyBuild> build{};
    std::string failure{};
  };
  const auto& declaration = function_.shape.declaration;
  const auto& user = *function_.for_cpu;
  if (!function_.why_not_on_cpu.empty()) {
    omissions_.push_back(
        {Omission::Kind::not_followed, declaration.place, function_.why_not_on_cpu});
    return;
  }
  // The first is the one whose declaration was read.
  std::vector<Version> versions;
  versions.push_back({cpu_in_place_of(targets[function_.first_target])});
  for (const auto& target : targets) {
    if (function_.given.empty() && !function_.obstacles.contains(target.spec.text) &&
        (&target != &targets[function_.first_target] || !target.is_cpu())) {
      versions.push_back({stand_in_for(target)});
    }
  }
  const auto attempt = [&](const auto& step) {
    run_in_parallel(versions.size(), threads, [&](std::size_t index) {
      try {
        step(versions[index]);
      } catch (const Error& error) {
        throw_if_interrupted();
        versions[index].failure = error.what();
      }
    });
    throw_if_interrupted();
  };
  attempt([&](Version& version) {
    version.source = own_source(translate_with(compiler_of(version.cpu), user, "", {"-E"}));
  });
  for (auto index = versions.size(); index-- > 1;) {
    const auto version = versions.begin() + static_cast<std::ptrdiff_t>(index);
    // A source that a target cannot even read shows as that target's failure.
    if (!version->failure.empty() ||
        std::ranges::count(versions.begin(), version, version->source, &Version::source) != 0) {
      versions.erase(version);
    }
  }
  attempt([&](Version& version) {
    auto own = &version == versions.data() ? declaration
                                           : read_declaration(user, compiler_of(version.cpu));
    own.parameters = declaration.parameters;
    version.build = std::make_unique<SurveyBuild>(user, own, version.cpu, version.source);
  });
  for (Version& version : versions) {
    add_constants(version.source, function_.shape.constants);
    if (version.build) {
      builds_.push_back(std::move(version.build));
      sources_.push_back(std::move(version.source));
    } else {
      omissions_.push_back({Omission::Kind::not_followed, declaration.place, version.failure});
    }
  }
}

void FunctionSurvey::choose_globals() {
  auto& all = function_.shape.declaration.parameters;
  const auto is_set = builds_.front()->set_globals();
  for (std::size_t index = 0; index < all.size(); ++index) {
    // A global that starts at 0 is an input, since code that is not run would set it.
    if (Parameter& one = all[index].parameter; one.passing == global) {
      one.is_input = one.is_input || !is_set[index];
      one.is_output = one.elements <= small_global;
    }
  }
}

std::vector<TrialCall> FunctionSurvey::first_trials() const {
  auto shape = function_.shape;
  for (auto& declared : shape.declaration.parameters) {
    if (declared.parameter.passing == pointer && declared.length.empty()) {
      declared.length = {"32"};
    }
  }
  const auto domain = shape.lay_out();
  const auto points = draw_points(domain, Style::ordinary, 0, 0, 4);
  std::vector<TrialCall> trials;
  for (std::size_t index = 0; index < points.count; ++index) {
    trials.push_back(trial_at(shape.declaration, domain, points[index]));
  }
  return trials;
}

/// Code such as `if (!ready) set_up();` can meet no other values in its globals than those that it
/// sets. Such code is recognised by a first call that writes the same globals whatever its input,
/// and later calls that write none.
void FunctionSurvey::find_set_up_flags(double patience) {
  const auto& all = function_.shape.declaration.parameters;
  std::vector<std::size_t> globals;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (all[index].parameter.passing == global) {
      globals.push_back(index);
    }
  }
  if (globals.empty() || !function_.given.empty()) {
    return;
  }
  auto trials = first_trials();
  for (TrialCall& trial : trials) {
    std::ranges::for_each(globals, [&](std::size_t index) { trial.values[index].clear(); });
  }
  const auto first = builds_.front()->run(trials, {}, patience);
  const auto all_write = [&](const std::vector<TrialResult>& results, const auto& digest_of) {
    return results.size() > 1 && std::ranges::all_of(results, [&](const TrialResult& one) {
             return one.finished() && std::ranges::all_of(globals, [&](std::size_t index) {
                      return one.changes[index] == digest_of(index);
                    });
           });
  };
  if (!all_write(first, [&](std::size_t index) { return first.front().changes[index]; })) {
    return;
  }
  const auto is_set = builds_.front()->set_globals();
  std::set<std::string> flags;
  for (const auto index : globals) {
    const Parameter& one = all[index].parameter;
    if (one.format->is_integer() && !is_set[index] && first.front().changes[index] != 0) {
      flags.insert(one.name);
      std::ranges::for_each(trials, [&](TrialCall& trial) { trial.values[index] = {1}; });
    }
  }
  if (all_write(builds_.front()->run(trials, {}, patience), [](std::size_t) { return 0U; })) {
    function_.shape.request.zeros = flags;
  }
}

double FunctionSurvey::find_patience() const {
  const auto trials = first_trials();
  for (double patience = least_patience; patience < 2 * full_patience && function_.given.empty();
       patience *= 10) {
    const auto results = builds_.front()->run(trials, {}, patience);
    if (!std::ranges::all_of(results, &TrialResult::is_unfinished)) {
      return patience == least_patience ? patience : 2 * patience;
    }
  }
  return least_patience;
}

/// A path that only these points reach may need longer arrays, after which the points are drawn
/// anew.
void FunctionSurvey::try_realistic_points() {
  for (int round = 0; round < most_rounds && exploration_->misses_arithmetic(); ++round) {
    const Points drawn = draw_realistic_points(exploration_->domain(), 0, realistic_trials);
    std::vector<Words> points;
    for (std::size_t index = 0; index < drawn.count; ++index) {
      points.emplace_back(drawn[index].begin(), drawn[index].end());
    }
    if (points.empty() || !exploration_->adapt_to(points)) {
      return;
    }
  }
}

void FunctionSurvey::take_given_points() {
  for (int round = 0; round < most_rounds; ++round) {
    exploration_->find_directions();
    function_.points.clear();
    for (const auto& point : function_.given) {
      function_.points.push_back(words_of(point, exploration_->domain()));
    }
    if (!exploration_->adapt_to(function_.points)) {
      return;
    }
  }
  throw Error("the lengths of its arrays cannot be told; give each with --length");
}

void FunctionSurvey::guess_lengths() {
  auto& shape = function_.shape;
  auto& all = shape.declaration.parameters;
  for (std::size_t index = 0; index < all.size(); ++index) {
    Parameter& one = all[index].parameter;
    one.is_output = one.is_output || one.passing == global;
    if (one.passing != pointer || !all[index].length.empty()) {
      continue;
    }
    if (const auto integers = possible_lengths(shape.declaration, index); !integers.empty()) {
      all[index].length = {all[integers.front()].parameter.name};
    } else if (const auto given = shape.request.given_length(one.name); given != 0) {
      all[index].length = {std::to_string(given)};
    } else {
      throw Error("how long {0} is cannot be tried out, since {1}; add --length {0}=N", one.name,
                  omissions_.front().detail);
    }
  }
}

bool FunctionSurvey::has_run_elsewhere(const Exploration::Block& block) const {
  const auto& place = builds_[block.first]->blocks()[block.second].front();
  for (std::size_t build = 0; build < builds_.size(); ++build) {
    const auto& blocks = builds_[build]->blocks();
    std::size_t on_the_line = 0;
    std::size_t reached = 0;
    for (std::size_t other = 0; other < blocks.size(); ++other) {
      if (std::ranges::count(blocks[other], place) != 0) {
        ++on_the_line;
        reached += exploration_->unreached().contains({build, other}) ? 0 : 1;
      }
    }
    if (reached != 0 && reached == on_the_line &&
        text_at(sources_[build], place) == text_at(sources_[block.first], place)) {
      return true;
    }
  }
  return false;
}

std::vector<Omission> FunctionSurvey::finish(std::uint64_t seed) {
  for (const auto& [name, place] : function_.shape.declaration.opaque_globals) {
    omissions_.push_back({Omission::Kind::opaque_global, place, name});
  }
  std::set<FileLine> printing;
  for (const auto& build : builds_) {
    printing.insert(build->printing().begin(), build->printing().end());
  }
  for (const FileLine& place : printing) {
    omissions_.push_back({Omission::Kind::printed, place});
  }
  if (!exploration_ || !function_.given.empty()) {
    return omissions_;
  }
  if (exploration_->misses_arithmetic()) {
    exploration_->try_points(points_at_edges(function_, seed));
  }
  function_.covering_points = exploration_->covering_points();
  if (!exploration_->misses_arithmetic()) {
    return omissions_;
  }
  const auto anywhere = unreached_without_ranges(*exploration_);
  std::map<FileLine, Omission::Kind> lines;
  for (const auto& block : exploration_->unreached()) {
    const auto kind =
        anywhere.contains(block) ? Omission::Kind::unreached : Omission::Kind::outside_range;
    const auto& places = builds_[block.first]->blocks()[block.second];
    if (places.empty() || has_run_elsewhere(block)) {
      continue;
    }
    for (const auto& place : places) {
      auto& kept = lines.emplace(place, kind).first->second;
      kept = std::min(kept, kind);
    }
  }
  for (const auto& [place, kind] : lines) {
    omissions_.push_back({kind, place});
  }
  return omissions_;
}

}  // namespace ulpscope::audit
