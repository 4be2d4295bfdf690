#include "src/commands/trace/trace.h"

#include <set>

#include "device/trace/signature.h"
#include "src/arrays/npz_writer.h"
#include "src/commands/trace/calls.h"
#include "src/commands/trace/culprits.h"
#include "src/commands/trace/explanation.h"
#include "src/commands/trace/overview.h"
#include "src/commands/trace/record/words.h"
#include "src/commands/trace/runner.h"
#include "src/commands/trace/stored_steps.h"
#include "src/output/read_record.h"
#include "src/targets/environment.h"
#include "support/add_once.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

/// As a float or an integer it is large, and any arithmetic changes it.
constexpr std::uint8_t other_filling = 0x5a;

constexpr const char* baseline_name = "the baseline";

Orders usual_orders(const Request& request) {
  Orders orders;
  orders.fills_shared = request.unset;
  for (const auto& text : request.types) {
    if (array_format(TypeRule(text).format) == nullptr || text.find('\n') != text.npos) {
      throw Error(
          "--type {}: write a format such as f32, f64, f16, bf16 or i32, alone or as in "
          "KERNEL=f32 or KERNEL:2=f32",
          excerpt(text));
    }
  }
  const auto types = join(request.types, "\n");
  if (types.copy(orders.types.data(), orders.types.size() - 1) < types.size()) {
    throw Error("--type: together they are longer than the limit of 4,095 characters");
  }
  return orders;
}

Recording baseline_in(const std::string& file) {
  const auto record = read_record<Record>(file);
  if (!record.recording || record.recording->steps.empty()) {
    throw Error("{} has no launches to compare with", file);
  }
  try {
    return restored(*record.recording);
  } catch (const Error& error) {
    throw Error("{}: {}", file, error.what());
  }
}

/// The same call in another run, as far as its name, its shape and its turn tell.
std::optional<std::size_t> counterpart_in(const Recording& recording, const Step& step) {
  const auto found = std::ranges::find_if(recording.steps, [&](const Step& other) {
    return other.work == step.work && other.entry.occurrence == step.entry.occurrence &&
           other.process == step.process;
  });
  if (found == recording.steps.end()) {
    return std::nullopt;
  }
  return found - recording.steps.begin();
}

/// A run that disagrees with the first.
struct Rival {
  std::string name;
  Recording recording;
  Comparison comparison;
};

class Investigation {
 public:
  Investigation(const Options& options, Record& record)
      : options_(options),
        record_(record),
        request_(record.request),
        orders_(usual_orders(request_)),
        baseline_(request_.baseline ? std::optional(baseline_in(*request_.baseline))
                                    : std::nullopt),
        runner_(request_.command, record.environment) {}

  void run() {
    if (!run_first()) {
      return;
    }
    compare_runs("");
    if (rival_ && !baseline_ && !interrupted() && orders_.watch == Watch::nothing_more &&
        explain(rival_->comparison, first_, rival_->recording, {}).cause == "unseen-write") {
      compare_all_memory();
    }
    if (!interrupted() && (request_.relaunch == "always" ||
                           ((rival_ || !blurred_.empty()) && request_.relaunch == "auto"))) {
      relaunch();
    }
    if (rival_) {
      describe_difference();
    } else if (!blurred_.empty() && record_.culprits.empty()) {
      judge_other_addresses();
    }
    if (request_.unset && !interrupted()) {
      look_for_unset_memory();
    }
    decide();
  }

 private:
  void note_shortfalls(const Recording& recording, const std::string& name) {
    for (const auto& failure : interrupted() ? Words{} : recording.failures) {
      if (said_.insert(failure).second) {
        record_.not_done.push_back(fmt::format("in {}, {}", name, failure));
      }
    }
    for (const auto& what : recording.unobserved) {
      add_once(record_.not_done, "trace cannot observe " + what);
    }
    if (recording.has_stray_write) {
      add_once(record_.not_done,
               "a launch wrote managed or pinned memory that its arguments do not lead to");
    }
  }

  /// Returns whether there is anything to compare.
  bool run_first() {
    RunPlan plan{"1", "run 1", orders_, options_.program_output};
    plan.orders.counts_nans = true;
    plan.orders.launch_to_save = request_.save_launch;
    first_ = runner_.run(plan);
    if (first_.has_stray_write && !interrupted()) {
      orders_.watch = plan.orders.watch = Watch::everything;
      first_ = runner_.run({"all-1", "watching all memory", plan.orders});
    }
    record_.runs = 1;
    note_shortfalls(first_, "run 1");
    add_overview(record_, first_);
    if (record_.launches == 0) {
      const auto& no_gpu = runner_.why_no_gpu();
      record_.not_done.push_back("no launch of a CUDA kernel was observed" +
                                 (no_gpu.empty() ? "" : ", and " + no_gpu));
      return false;
    }
    add_non_finite_values(record_, first_);
    if (const auto file =
            request_.save_launch != 0 ? saved_launch(record_, first_) : std::nullopt) {
      record_.saved_in = options_.save(*file);
    }
    if (options_.keeps_steps && !(record_.recording = stored(first_))) {
      record_.notes.emplace_back(
          "the record cannot serve as a baseline, since the run is too long");
    }
    return true;
  }

  /// Another GPU or library has other kernels and shapes, and the user wants to know which matter.
  void look_past_other_launches(Comparison& comparison, const Recording& baseline) {
    auto further = compare(first_, baseline, Likeness::any_launch);
    if (!further.parting) {
      record_.notes.emplace_back("every launch wrote the same bits as the baseline's all the same");
    } else if (further.agreeing > comparison.agreeing) {
      record_.notes.emplace_back(
          "some earlier launches have other kernels or shapes than the baseline's, but wrote the "
          "same bits");
      comparison = std::move(further);
    }
  }

  void compare_with(std::string name, Recording other) {
    auto comparison = compare(first_, other);
    if (comparison.parting && name == baseline_name) {
      look_past_other_launches(comparison, other);
    }
    if (comparison.parting) {
      if (!rival_ || comparison.agreeing < rival_->comparison.agreeing) {
        rival_ = {std::move(name), std::move(other), std::move(comparison)};
      }
      return;
    }
    blurred_.merge(comparison.blurred);
    if (comparison.changed_threads) {
      add_once(record_.not_done,
               "the same work went to other threads in another run, and trace cannot tell whether "
               "that matters; it does if the threads share a random generator");
    } else if (comparison.was_reordered) {
      add_once(harmless_,
               "threads, streams or processes took turns in another order, to no effect");
    }
    if (!comparison.host_data.empty()) {
      add_once(harmless_,
               "some bytes from the host differed, as padding does, but no launch wrote "
               "anything else for that");
    }
    if (!comparison.unseen_data.empty()) {
      add_once(record_.not_done,
               "memory differed between the runs, and trace did not see what wrote it");
    }
  }

  void compare_runs(const std::string& prefix) {
    for (std::uint64_t number = 2; number <= request_.repeat && !interrupted(); ++number) {
      const auto name = fmt::format("run {}", number);
      auto other = runner_.run({prefix + std::to_string(number), name, orders_});
      record_.runs = number;
      note_shortfalls(other, name);
      compare_with(name, std::move(other));
    }
    if (baseline_) {
      note_shortfalls(*baseline_, baseline_name);
      compare_with(baseline_name, std::move(*baseline_));
    }
  }

  /// For kernels that get at memory in ways that were not followed, as by a pointer before an
  /// array.
  void compare_all_memory() {
    auto earlier = std::pair(std::move(first_), std::exchange(rival_, {}));
    orders_.watch = Watch::gpu_memory;
    first_ = runner_.run({"all-1", "watching all memory", orders_});
    note_shortfalls(first_, "a further run");
    compare_runs("all-");
    if (!rival_) {
      std::tie(first_, rival_) = std::move(earlier);
    }
  }

  Suspect as_suspect(std::optional<std::size_t> index) const {
    if (!index) {
      return {};
    }
    const StepEntry& entry = first_.steps[*index].entry;
    return {hash_of_name(first_.texts[entry.name]), entry.occurrence};
  }

  void relaunch() {
    RunPlan plan{"relaunch", "launching kernels again", orders_};
    plan.orders.relaunches = true;
    plan.limit = 20 * runner_.time_of_first() + std::chrono::minutes(10);
    if (rival_) {
      plan.orders.suspects = {
          as_suspect(rival_->comparison.parting->first),
          as_suspect(explain(rival_->comparison, first_, rival_->recording, {}).source)};
    } else if (!blurred_.empty()) {
      plan.orders.suspects = {as_suspect(*blurred_.begin())};
    }
    relaunched_ = runner_.run(plan);
    Relaunches found(relaunched_);
    record_.relaunched_kernels = found.kernels;
    steady_ = std::move(found.steady);
    for (auto& [index, culprit] : found.culprits) {
      // With several threads, each run numbers its launches in its own way.
      if (const auto same = counterpart_in(first_, relaunched_.steps[index])) {
        culprit.at.launch = first_.steps[*same].entry.launch;
      }
      record_.culprits.push_back(std::move(culprit));
      for (Step& step : first_.steps) {
        step.has_varied |= step.work == relaunched_.steps[index].work;
      }
    }
    if (rival_ && !rival_->comparison.blurred.empty() && rival_->name != baseline_name) {
      rival_->comparison = compare(first_, rival_->recording);
    }
    for (const auto& failure : relaunched_.failures) {
      if (!said_.contains(failure)) {
        found.missed.push_back("when kernels were launched again, " + failure);
      }
    }
    const bool has_difference = rival_ || !record_.culprits.empty();
    Words& list = has_difference || request_.relaunch == "auto" ? record_.notes : record_.not_done;
    list.insert(list.end(), found.missed.begin(), found.missed.end());
    if (found.doubt) {
      (has_difference ? record_.notes : record_.not_done).push_back(*found.doubt);
    }
  }

  Call call_with_stack(std::size_t index) const {
    Call call = call_at(first_, index);
    if (const auto same = counterpart_in(relaunched_, first_.steps[index]);
        same && first_.steps[index].entry.stack == 0 && relaunched_.steps[*same].entry.stack != 0) {
      call.stack = call_at(relaunched_, *same).stack;
      call.stack_is_of_first = false;
    }
    return call;
  }

  /// The first such launch must have repeated itself, and each other one in a launch of its kernel
  /// and shape.
  void judge_other_addresses() {
    const auto first = blurred_.begin();
    const auto same = counterpart_in(relaunched_, first_.steps[*first]);
    const auto untried =
        same && equal_relaunches(relaunched_, relaunched_.steps[*same]) > 0
            ? std::ranges::find_if(
                  blurred_,
                  [&](std::size_t index) { return !steady_.contains(first_.steps[index].work); })
            : first;
    if (untried == blurred_.end()) {
      harmless_.push_back(
          fmt::format("{} left other bytes only in what look like stale addresses, and did not "
                      "vary when it was launched again",
                      call_text(call_at(first_, *first))));
    } else {
      record_.not_done.push_back(
          fmt::format("{} left other addresses in memory, and was not launched again to see "
                      "whether they are only stale",
                      call_text(call_at(first_, *untried))));
    }
  }

  void describe_difference() {
    const auto& [name, other, comparison] = *rival_;
    const auto& parting = *comparison.parting;
    Difference& difference = record_.first_difference.emplace();
    Evidence evidence{name == baseline_name};
    if (const auto same = parting.first ? counterpart_in(relaunched_, first_.steps[*parting.first])
                                        : std::nullopt) {
      evidence.third = &relaunched_.steps[*same];
      evidence.has_varied = has_varied(relaunched_, *evidence.third);
    }
    const auto [cause, source] = explain(comparison, first_, other, evidence);
    difference.cause = cause;
    difference.against = name;
    difference.copies_to_host_differ = comparison.copies_to_host_differ;
    if (cause == "other-launches" && parting.other) {
      difference.other = call_at(other, *parting.other);
    } else if (evidence.third != nullptr) {
      difference.equal_relaunches = equal_relaunches(relaunched_, *evidence.third);
    }
    if (cause == "other-launches" && !evidence.is_against_baseline && !relaunched_.steps.empty() &&
        relaunched_.is_whole() && other.is_whole() && !compare(other, relaunched_).parting) {
      record_.notes.push_back(
          fmt::format("a further run agreed with {}, so run 1 may only have filled a cache, as "
                      "torch.compile and Triton do, unless a tuner chose alike by chance; trace it "
                      "again to see",
                      name));
    }
    if (parting.first && parting.other) {
      difference.code_differs =
          first_.steps[*parting.first].entry.code != other.steps[*parting.other].entry.code;
    }
    if (parting.first) {
      difference.at = call_with_stack(*parting.first);
    } else {
      difference.at = {difference.other->launch, difference.other->kernel, difference.other->call};
    }
    if (source) {
      difference.source = call_with_stack(*source);
    }
  }

  /// The run with zeros comes last, so that the program's files are left as an ordinary run has
  /// them.
  void look_for_unset_memory() {
    if (rival_ || !record_.culprits.empty()) {
      record_.notes.emplace_back(
          "the use of unset memory can be sought only once the program repeats");
      return;
    }
    Orders orders = orders_;
    orders.passed_over = other_filling;
    RunPlan plan{"filled", "filling new memory", orders};
    plan.orders.filling = other_filling;
    plan.limit = 20 * runner_.time_of_first() + std::chrono::minutes(1);
    Recording filled = runner_.run(plan);
    if (interrupted()) {
      record_.notes.emplace_back(
          "the last run had other bytes in new memory, so do not use its files");
      return;
    }
    const Recording zeroed = runner_.run({"zeroed", "zeroing new memory", orders});
    note_shortfalls(zeroed, "a further run");
    auto failures = zeroed.is_whole() ? std::exchange(filled.failures, {}) : Words{};
    std::ranges::copy_if(filled.unobserved, std::back_inserter(failures), [&](const auto& what) {
      return std::ranges::count(zeroed.unobserved, what) == 0;
    });
    const auto comparison = compare(zeroed, filled);  // The first step that it lacks now counts.
    if (comparison.parting && !zeroed.steps.empty()) {
      const auto index = std::min(comparison.agreeing, zeroed.steps.size() - 1);
      record_.first_difference = {call_at(zeroed, index), "unset-memory",
                                  "a run with another filling"};
      record_.first_difference->copies_to_host_differ = comparison.copies_to_host_differ;
    }
    for (const auto& failure : failures) {
      (comparison.parting ? record_.notes : record_.not_done)
          .push_back("with other bytes in new memory, " + failure);
    }
  }

  void decide() {
    const auto& difference = record_.first_difference;
    if (difference && difference->may_be_harmless() && record_.culprits.empty() &&
        !difference->copies_to_host_differ.value_or(false)) {
      record_.not_done.emplace_back("the runs cannot be compared launch by launch");
    } else if (difference || !record_.culprits.empty()) {
      record_.verdict = "differs";
    } else if (record_.not_done.empty() && !interrupted()) {
      record_.verdict = record_.runs > 1 || baseline_ ? "repeats" : "recorded";
      add_limits(record_, first_);
      record_.notes.insert(record_.notes.end(), harmless_.begin(), harmless_.end());
    }
  }

  const Options& options_;
  Record& record_;
  const Request& request_;
  Orders orders_;
  std::optional<Recording> baseline_;
  Runner runner_;
  Recording first_;
  std::optional<Rival> rival_;      // The one that disagrees soonest.
  std::set<std::size_t> blurred_;   // In the runs that agree with the first.
  std::set<std::uint64_t> steady_;  // As `Relaunches` has them.
  Recording relaunched_;
  std::set<std::string> said_;
  Words harmless_;
};

}  // namespace

Record run(const Options& options, Context& context) {
  const UsingContext using_context(context);
  Record record{describe_machine(0), options.request};
  if (record.request.repeat == 0) {
    record.request.repeat = record.request.baseline ? 1 : 2;
  }
  if (record.request.unset && record.request.repeat == 1 && !record.request.baseline) {
    throw Error("--unset needs a program that is known to repeat, so leave out --repeat 1");
  }
  Investigation(options, record).run();
  record.interrupted = interrupted();
  if (record.interrupted) {
    record.not_done.emplace_back("interrupted");
  }
  return record;
}

}  // namespace ulpscope::trace
