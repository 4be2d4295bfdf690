#include "src/commands/audit/patches/patching.h"

#include <algorithm>

#include "src/commands/audit/patches/lines.h"
#include "src/commands/audit/patches/rewriting.h"
#include "src/commands/audit/way_of_audit.h"
#include "src/targets/user_function.h"
#include "support/add_once.h"
#include "support/context.h"
#include "support/files.h"

namespace ulpscope::audit {
namespace {

namespace fs = std::filesystem;

constexpr int most_patched_audits = 12;
constexpr std::uint64_t most_search_cases = 1 << 16;

struct PlacedCause {
  CauseExplanation cause;
  std::string format;
};

std::set<std::string> kinds_in(const Record& record) {
  std::set<std::string> kinds;
  for (const AuditWitness& witness : record.witnesses) {
    kinds.insert(witness.causes.begin(), witness.causes.end());
  }
  return kinds;
}

/// Then a change has only moved the trouble.
bool has_new_cause(const Record& before, const Record& after) {
  return !std::ranges::includes(kinds_in(before), kinds_in(after));
}

class Patching {
 public:
  Patching(const FunctionJob& job, Progress& progress)
      : job_(job), progress_(progress), original_(read_source(*job.request.file)) {}

  std::optional<AuditPatch> run(const Record& record) {
    targets_ = record.functions.back().targets.size();
    AuditPatch patch{job_.source.name};
    std::string source = original_;
    Record latest = record;
    std::set<std::string> removed;
    for (fs::path file = *job_.request.file;; file = copy()) {
      const auto step = next_step(latest, file, source);
      if (!step) {
        break;
      }
      std::tie(source, latest) = std::tie(step->proposal.source, step->record);
      add_once(patch.advice, step->proposal.advice);
      removed.insert(step->kind);
      if (step->kind == "reassociation" ||
          step->kind == "order-dependent") {  // One sum shows as either.
        removed.insert({"reassociation", "order-dependent"});
      }
      may_change_formula_ = may_change_formula_ || step->proposal.may_change_formula;
    }
    for (const AuditWitness& witness : latest.witnesses) {
      std::ranges::for_each(witness.causes,
                            [&](const auto& one) { add_once(patch.remaining, one); });
    }
    if (patch.advice.empty() ||
        std::ranges::find_first_of(patch.remaining, removed) != patch.remaining.end() ||
        (may_change_formula_ && !keeps_formula(source))) {
      return std::nullopt;
    }
    for (const AuditedTarget& target : std::span(latest.functions.back().targets).subspan(1)) {
      if (target.differing >= patch.differing) {
        std::tie(patch.cases, patch.differing) = std::tie(target.cases, target.differing);
      }
    }
    patch.diff = unified_diff(*job_.request.file, original_, source);
    return patch;
  }

 private:
  struct Step {
    Proposal proposal;
    std::string kind;
    Record record;
  };

  fs::path copy() const { return scratch_.path() / fs::path(*job_.request.file).filename(); }

  std::vector<PlacedCause> causes_in(const Record& record, const fs::path& file) const {
    std::vector<PlacedCause> all;
    for (const AuditWitness& witness : record.witnesses) {
      for (const CauseExplanation& cause : witness.explanations) {
        const bool is_wanted = !job_.options.patch.empty() || cause.integer || is_of_openmp(cause);
        if (std::error_code missing; witness.function == job_.source.name && is_wanted &&
                                     cause.place &&
                                     fs::equivalent(cause.place->file, file, missing)) {
          all.push_back({cause, witness.format});
        }
      }
    }
    return all;
  }

  /// The first change after which its cause no longer shows at its place.
  std::optional<Step> next_step(const Record& record, const fs::path& file,
                                const std::string& source) {
    for (const auto& [cause, format] : causes_in(record, file)) {
      for (Proposal& proposal : proposals_for(cause, *job_.request.file, source, format)) {
        if (!tried_.insert(proposal.source).second || tried_.size() > most_patched_audits) {
          continue;
        }
        auto changed = audit_of(proposal.source, job_.request);
        const auto shift =
            std::ranges::count(proposal.source, '\n') - std::ranges::count(source, '\n');
        if (changed && !has_new_cause(record, *changed) &&
            std::ranges::none_of(causes_in(*changed, copy()), [&, &old = cause](
                                                                  const PlacedCause& one) {
              return one.cause.kind == old.kind && one.cause.place->line == old.place->line + shift;
            })) {
          return Step{std::move(proposal), cause.kind, std::move(*changed)};
        }
      }
    }
    return std::nullopt;
  }

  /// Empty unless every target built that source and ran it.
  std::optional<Record> audit_of(const std::string& source, FunctionRequest request) const {
    write_file(copy(), source);
    request.includes.insert(request.includes.begin(), fs::absolute(*request.file).parent_path());
    request.file = copy();
    request.functions = {job_.source.selector};
    Options options = job_.options;
    options.reproducer.clear();
    ++options.seed;
    if (options.request.cases.value_or(0) > most_search_cases) {
      options.request.cases = most_search_cases;
    }
    Record record;
    try {
      auto function = sources_for(request).front();
      function.name = job_.source.name;
      audit_in_the_best_way({function, request, job_.targets, options}, record, progress_);
    } catch (const Error&) {
      throw_if_interrupted();
      return std::nullopt;
    }
    const bool has_run =
        std::ranges::all_of(record.functions.back().targets, [](const AuditedTarget& one) {
          return one.cases != 0 && !one.failure && one.crashes + one.timeouts == 0;
        });
    return has_run && (request.against || record.functions.back().targets.size() == targets_)
               ? std::optional(record)
               : std::nullopt;
  }

  bool keeps_formula(const std::string& source) const {
    FunctionRequest request = job_.request;
    request.against = *request.file + ":" + job_.source.selector;
    request.targets.clear();
    request.spec.reset();
    request.ignore_lines = "1-99999999";
    const auto record = audit_of(source, request);
    const auto verdict = record ? record->functions.back().verdict : std::nullopt;
    return verdict == "rounding" || verdict == "same-bits";
  }

  const FunctionJob& job_;
  Progress& progress_;
  const std::string original_;
  const TemporaryDirectory scratch_;
  std::set<std::string> tried_;
  bool may_change_formula_ = false;
  std::size_t targets_ = 0;
};

}  // namespace

void add_patches(const FunctionJob& job, Record& record, Progress& progress) {
  const auto has_work = [&](const AuditWitness& witness) {
    return witness.function == job.source.name && witness.is_finding;
  };
  if (!job.request.file || is_fpcore_file(*job.request.file) || job.request.against ||
      job.options.request.study || std::ranges::none_of(record.witnesses, has_work)) {
    return;
  }
  if (auto patch = Patching(job, progress).run(record)) {
    record.patches.push_back(std::move(*patch));
  } else if (!job.options.patch.empty()) {
    record.functions.back().notes.push_back(
        {"no-patch",
         "No change to the source that ulpscope tried removes a cause of the difference.",
         {}});
  }
}

}  // namespace ulpscope::audit
