#include "src/commands/audit/builds/build.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <set>
#include <thread>

#include "device/cuda_only.h"
#include "device/kernels/host_protocol.h"
#include "src/judge/bounds.h"
#include "src/judge/documentation.h"
#include "src/targets/target_runner.h"
#include "support/context.h"

namespace ulpscope::audit {
namespace {

constexpr std::chrono::seconds device_patience{10};
constexpr std::uint8_t case_too_slow = case_not_run - 1;
std::atomic<bool> is_device_stuck = false;

/// The time that the quickest CPU took for all the cases.
double seconds_on_cpu(std::span<const Answers* const> answers) {
  const auto quickest = std::ranges::min_element(answers, {}, &Answers::seconds);
  return quickest == answers.end() ? 0 : (*quickest)->seconds();
}

/// A model runs hundreds of cases side by side, and each about ten times as slowly as a CPU.
double patience_of_model(double patience, double seconds_per_case) {
  constexpr double least = 0.25;
  return std::min(std::max({least, 2 * patience, 4000 * seconds_per_case}),
                  static_cast<double>(device_patience.count()));
}

Cases cases_of(const Signature& signature, const Points& points,
               std::span<const std::size_t> indices, std::size_t arity) {
  Cases cases(u64, arity, indices.size());
  std::vector<Bits> operands(arity);
  for (std::size_t index = 0; index < indices.size(); ++index) {
    signature.pack_inputs(points[indices[index]], operands);
    cases.set(index, operands);
  }
  return cases;
}

/// What the canary saw in a build, less what the flags of its control forbid.
Traits traits_left(const Build& controlled, const TargetDescription& control) {
  const Subject subject{find_operation("mul_add"), &f32};
  const Causes forbidden = Documentation(controlled.description()).allowed_for(subject) -
                           Documentation(control).allowed_for(subject);
  Traits left;
  controlled.traits().for_each([&](Trait trait) {
    if ((causes_of({trait}) & forbidden).empty()) {
      left.insert(trait);
    }
  });
  return left;
}

}  // namespace

Answers::Answers(std::size_t count, std::size_t outputs)
    : words_(count * outputs), endings_(count, case_not_run), uncertain_(count) {}

Words Answers::words(std::size_t index) const {
  Words all(words_.size() / size());
  for (std::size_t output = 0; output < all.size(); ++output) {
    all[output] = word(index, output);
  }
  return all;
}

bool Answers::crashed(std::size_t index) const {
  return !finished(index) && ending(index) < case_too_slow;
}
bool Answers::timed_out(std::size_t index) const { return ending(index) == case_timed_out; }
bool Answers::is_too_slow(std::size_t index) const { return ending(index) == case_too_slow; }
void Answers::mark_too_slow(std::size_t index) { endings_[index] = case_too_slow; }
bool Answers::has_late_case() const {
  return std::ranges::any_of(endings_, [](std::uint8_t ending) {
    return ending == case_timed_out || ending == case_too_slow;
  });
}
bool Answers::was_run(std::size_t index) const {
  return ending(index) != case_not_run && !is_too_slow(index);
}

std::string Answers::failure(std::size_t index) const {
  if (ending(index) == case_exited) {
    return "called exit";
  }
  if (crashed(index)) {
    return fmt::format("crashed ({})", strsignal(ending(index)));
  }
  if (is_too_slow(index)) {
    return "no result in time; it may only be slow";
  }
  return was_run(index) ? fmt::format("did not end within {} s", full_patience) : "not run";
}

void Answers::take(const KernelOutput& output, std::span<const Output> outputs,
                   std::span<const std::size_t> indices) {
  for (std::size_t index = 0; index < indices.size(); ++index) {
    const auto place = indices[index];
    endings_[place] = output.endings.empty() ? std::uint8_t{case_finished} : output.endings[index];
    uncertain_[place] = output.is_uncertain(index) ? 1 : 0;
  }
  Bits* column = words_.data();
  for (const Output& one : outputs) {
    for (std::size_t index = 0; index < indices.size(); ++index) {
      const auto from = one.word * indices.size() + index;
      const Bits high = one.format->width > 64 ? output.results[from + indices.size()] : 0;
      column[indices[index]] = finished(indices[index]) ? high << 64 | output.results[from] : 0;
    }
    column += size();
  }
  seconds_ += output.seconds;
}

Build::Build(const AuditedFunction& function, TargetRecipe recipe, const Build* controlled)
    : function_(function),
      recipe_(std::move(recipe)),
      kernel_(kernel_for_function(recipe_.is_cpu() ? function.for_cpu : function.for_gpu)) {
  try {
    if (const auto obstacle = function.obstacles.find(name());
        obstacle != function.obstacles.end()) {
      throw Error("{}", obstacle->second);
    }
    auto target = recipe_.open();
    if (!target->supports(kernel_)) {
      throw Error("it cannot run a user's function");
    }
    target_ = std::move(target);
    if (!recipe_.is_cpu() && is_device_stuck) {
      throw Error("the GPU is still in a loop that never ended");
    }
    auto [module, traits] =
        controlled == nullptr
            ? compile_and_verify(*target_, {kernel_})
            : VerifiedModule{target_->compile({kernel_}), traits_left(*controlled, description())};
    module_ = std::move(module);
    traits_ = traits;
  } catch (const Unfaithful& error) {
    failure_ = error.what();
    is_unfit_ = true;
  } catch (const Error& error) {
    failure_ = error.what();
  }
}

Build::~Build() {
  if (!recipe_.is_cpu() && is_device_stuck) {  // Freeing anything would wait for the loop.
    static auto* const kept = new std::vector<std::shared_ptr<Module>>;
    kept->insert(kept->end(), {module_, std::move(library_)});
  }
}

std::vector<std::string> Build::vector_math() const {
  return module_ ? module_->vector_math() : std::vector<std::string>{};
}

std::string Build::c_library() const { return module_ ? module_->c_library() : ""; }

std::string Build::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

bool Build::is_unfit() const {
  const std::lock_guard lock(mutex_);
  return is_unfit_;
}

KernelOutput Build::run_watched(const Kernel& kernel, Cases cases) {
  if (recipe_.is_cpu() || description().origin != Origin::measured) {
    return module_->run(kernel, cases, false);
  }
  // Nothing stops a kernel but the end of its process, so the thread that waits for it is left.
  std::packaged_task task([module = module_, kernel, cases = std::move(cases)] {
    return module->run(kernel, cases, false);
  });
  auto answer = task.get_future();
  if (!is_device_stuck) {
    std::thread(std::move(task)).detach();
  }
  if (is_device_stuck || answer.wait_for(device_patience) != std::future_status::ready) {
    is_device_stuck = true;
    throw Error("it gave no answer in {} s; a loop that ends on the CPU may not end there",
                device_patience.count());
  }
  return answer.get();
}

Answers Build::run(const Points& points, double patience, std::span<const Answers* const> before) {
  if (points.count != 1 || patience < full_patience) {
    return run_anew(points, patience, before);
  }
  // A point that is being explained is run many times, and each wait for it would be as long.
  std::unique_lock lock(mutex_);
  if (const auto known = slow_points_.find(points.all); known != slow_points_.end()) {
    const auto& [waited, answers] = known->second;
    if (waited >= patience || answers.finished(0)) {
      return answers;
    }
  }
  lock.unlock();
  const auto began = std::chrono::steady_clock::now();
  auto answers = run_anew(points, patience, before);
  if (answers.was_run(0) &&
      std::chrono::steady_clock::now() - began > std::chrono::duration<double>(full_patience / 4)) {
    lock.lock();
    slow_points_[points.all] = {patience, answers};
  }
  return answers;
}

Answers Build::run_anew(const Points& points, double patience,
                        std::span<const Answers* const> before) {
  Answers answers(points.count, function_.outputs.size());
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < points.count; ++index) {
    if (recipe_.is_cpu() ||
        std::ranges::all_of(before, [&](const Answers* other) { return other->finished(index); })) {
      indices.push_back(index);
    }
  }
  Kernel kernel = kernel_;
  const bool is_model = is_open() && description().origin == Origin::modelled;
  const double cpu_seconds = seconds_on_cpu(before);
  kernel.patience_seconds =
      is_model ? patience_of_model(patience, cpu_seconds / static_cast<double>(points.count))
               : patience;
  try {
    for (std::span rest(indices); !rest.empty() && failure().empty();) {
      const auto part = rest.first(std::min(rest.size(), batch_limit(kernel)));
      answers.take(run_watched(kernel, cases_of(function_.signature(), points, part, kernel.arity)),
                   function_.outputs, part);
      rest = rest.subspan(part.size());
    }
  } catch (const Error& error) {
    throw_if_interrupted();
    const std::lock_guard lock(mutex_);
    failure_ = error.what();
    // What stops a model is a limit of ours. One thread of a GPU can be 200 times as slow as a CPU.
    const bool may_be_slow = std::min(cpu_seconds, 2 * patience) * 200 > device_patience.count();
    is_unfit_ = is_model || (!recipe_.is_cpu() && is_device_stuck && may_be_slow);
  }
  return answers;
}

Build& Build::control(const FlagChange& change) {
  if (change.empty()) {
    return *this;
  }
  std::unique_lock lock(mutex_);
  Control& control = controls_[change];
  lock.unlock();
  control.once.run([&] {
    control.build =
        std::make_unique<Build>(function_, recipe_.changed(description().toolchain, change), this);
  });
  return *control.build;
}

const MacroValues& Build::macros() {
  const std::lock_guard lock(sources_mutex_);
  if (!macros_) {
    macros_ = macros_of(function_, recipe_, description());
  }
  return *macros_;
}

const AuditedFunction& Build::source_under(const MacroValues& macros) {
  const std::lock_guard lock(sources_mutex_);
  if (!sources_.contains(macros)) {
    AuditedFunction source = function_;
    source.points = std::vector<Words>{};
    read_program_under(source, macros);
    sources_.emplace(macros, std::move(source));
  }
  return sources_.at(macros);
}

namespace {

/// What a CPU runs in place of one of CUDA's intrinsics, as user_function.h has it.
const Operation& ordinary_form(const Operation& operation) {
  const auto& name = operation.name;
  const Operation* plain = operation.family != Family::intrinsic ? nullptr
                           : name == "__fdividef"                ? find_operation("div")
                                                  : find_operation(name.substr(2, name.size() - 3));
  return plain != nullptr ? *plain : operation;
}

}  // namespace

void Build::compile_library() {
  std::set<std::string> names{"div", "sqrt"};
  for (const auto& function : function_.program->functions) {
    for (const auto& instruction : function.instructions) {
      if (instruction.operation != nullptr && (is_approximated(instruction.operation->family) ||
                                               instruction.operation->name == "sqrt")) {
        const auto& name =
            (recipe_.is_cpu() ? ordinary_form(*instruction.operation) : *instruction.operation)
                .name;
        names.insert(name == "sqrt" ? "rsqrt" : name);
      }
    }
  }
  for (const auto& name : recipe_.is_cpu() ? std::set<std::string>{} : std::set(names)) {
    if (const Operation* fast = fast_substitute({find_operation(name), &f32})) {
      names.emplace(fast->name);
    }
  }
  std::vector<Kernel> kernels;
  for (const auto& name : names) {
    for (const Format* format : {&f32, &f64, &f80}) {
      if (const auto kernel = kernel_for({find_operation(name), format});
          target_->supports(kernel)) {
        kernels.push_back(kernel);
      }
    }
  }
  try {
    // The kernels' own loops must not call vector routines where the user's code does not.
    library_ = recipe_.is_cpu() ? target_->with_flags({"-fno-tree-vectorize"})->compile(kernels)
                                : target_->compile(kernels);
  } catch (const Error&) {
    library_.reset();  // Its calls then stay unexplained.
  }
}

std::optional<Real> Build::own_result(const Operation& operation, const Format& format,
                                      std::span<const Real> operands) {
  if (recipe_.is_cpu() && &ordinary_form(operation) != &operation) {
    return own_result(ordinary_form(operation), format, operands);
  }
  if (recipe_.is_cpu() && operation.name == "rsqrt") {
    const auto root = own_result(*find_operation("sqrt"), format, operands);
    return root ? own_result(*find_operation("div"), format, std::array{from_double(1), *root})
                : root;
  }
  library_once_.run([&] { compile_library(); });
  const auto kernel = kernel_for({&operation, &format});
  if (!library_ || !target_->supports(kernel) || (!recipe_.is_cpu() && is_device_stuck)) {
    return std::nullopt;
  }
  std::vector<Bits> bits;
  std::ranges::transform(operands, std::back_inserter(bits),
                         [&](const Real& one) { return encode(format, one); });
  const std::lock_guard lock(mutex_);
  const auto [known, is_new] = own_results_.try_emplace({&operation, &format, bits});
  if (is_new) {
    Cases one(format, bits.size(), 1);
    one.set(0, bits);
    known->second = library_->run(kernel, one, false).results[0];
  }
  return decode(format, known->second);
}

bool has_stuck_device() { return is_device_stuck; }

}  // namespace ulpscope::audit
