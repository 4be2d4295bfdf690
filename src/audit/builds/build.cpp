#include "src/audit/builds/build.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <set>
#include <thread>

#include "device/kernels/host_protocol.h"
#include "src/targets/target_runner.h"
#include "support/interrupt.h"

namespace ulpscope {
namespace {

constexpr std::chrono::seconds device_patience{10};
std::atomic<bool> is_device_stuck = false;

Cases cases_of(const Points& points, std::span<const std::size_t> indices, std::size_t arity) {
  Cases cases(u64, arity, indices.size());
  std::vector<Bits> operands(arity);
  for (std::size_t index = 0; index < indices.size(); ++index) {
    std::ranges::copy(points[indices[index]], operands.begin());
    cases.set(index, operands);
  }
  return cases;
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
  return !finished(index) && ending(index) < case_not_run;
}
bool Answers::was_run(std::size_t index) const { return ending(index) != case_not_run; }

std::string Answers::failure(std::size_t index) const {
  return crashed(index)   ? fmt::format("crashed ({})", strsignal(ending(index)))
         : was_run(index) ? fmt::format("did not end within {} s", full_patience)
                          : "not run";
}

void Answers::take(const KernelOutput& output, std::span<const std::size_t> indices) {
  for (std::size_t index = 0; index < indices.size(); ++index) {
    const auto place = indices[index];
    endings_[place] = output.endings.empty() ? std::uint8_t{case_finished} : output.endings[index];
    uncertain_[place] = output.is_uncertain(index) ? 1 : 0;
    for (std::size_t from = index, to = place; finished(place) && to < words_.size();
         from += indices.size(), to += size()) {
      words_[to] = static_cast<std::uint64_t>(output.results[from]);
    }
  }
  seconds_ += output.seconds;
}

Build::Build(const AuditedFunction& function, TargetRecipe recipe, const Build* controlled)
    : function_(function),
      recipe_(std::move(recipe)),
      kernel_(kernel_for_function(recipe_.is_cpu() ? function.for_cpu : function.for_gpu)) {
  try {
    auto target = recipe_.open();
    if (!target->supports(kernel_)) {
      throw Error("it cannot run a user's function");
    }
    target_ = std::move(target);
    if (!recipe_.is_cpu() && is_device_stuck) {
      throw Error("the GPU is still in a loop that never ended");
    }
    auto [module, traits] = controlled == nullptr
                                ? compile_and_verify(*target_, {kernel_})
                                : VerifiedModule{target_->compile({kernel_}), controlled->traits_};
    module_ = std::move(module);
    traits_ = traits;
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

std::string Build::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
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
  Answers answers(points.count, function_.outputs.size());
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < points.count; ++index) {
    if (recipe_.is_cpu() ||
        std::ranges::all_of(before, [&](const Answers* other) { return other->finished(index); })) {
      indices.push_back(index);
    }
  }
  Kernel kernel = kernel_;
  kernel.patience_seconds = patience;
  try {
    for (std::span rest(indices); !rest.empty() && failure().empty();) {
      const auto part = rest.first(std::min(rest.size(), batch_limit(kernel)));
      answers.take(run_watched(kernel, cases_of(points, part, kernel.arity)), part);
      rest = rest.subspan(part.size());
    }
  } catch (const Error& error) {
    throw_if_interrupted();
    const std::lock_guard lock(mutex_);
    failure_ = error.what();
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
    library_ = target_->compile(kernels);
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

}  // namespace ulpscope
