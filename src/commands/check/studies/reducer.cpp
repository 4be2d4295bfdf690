#include "src/commands/check/studies/reducer.h"

#include <algorithm>

#include "device/cuda/cuda_context.h"
#include "device/cuda/gpu_description.h"
#include "device/cuda/nvrtc.h"
#include "device/embedded_file.h"
#include "device/host/compiler.h"
#include "device/pacing.h"
#include "src/targets/platforms.h"

namespace ulpscope::check {
namespace {

// These follow kernels/reduction_methods.h.
constexpr std::uint64_t pairwise_group = 16;
constexpr std::size_t long_sum_bytes = 2048;

std::unique_ptr<Reducer> open_cpu_reducer(const TargetRecipe& recipe, const Format& format,
                                          TargetDescription description) {
  description.flags.emplace_back("-pthread");
  const HostCompiler compiler(recipe.compiler, description.flags);
  auto sources = host_main_sources();
  sources.insert(sources.begin(),
                 {embedded_file("host_reductions.cpp"), embedded_file("reduction_methods.h")});
  description.command = compiler.command(sources.front().name, "reductions");
  description.has_exception_flags = false;
  return std::make_unique<Reducer>(std::move(description), format,
                                   load_on_host(compiler.build(sources, nullptr), recipe.launcher));
}

std::unique_ptr<Reducer> open_gpu_reducer(int number, const Format& format,
                                          const std::vector<std::string>& options) {
  const Gpu& gpu = Gpu::open(number);
  auto command = options;
  command.insert(command.begin(), {"nvrtc", "cuda_reductions.cu"});
  auto description = gpu_description(gpu, nvrtc::version(), command);
  description.flags = options;
  const auto cubin = compile_reductions(options);
  auto context = open_cuda_here(number);
  auto code = context->load(cubin);
  return std::make_unique<Reducer>(std::move(description), format, std::move(code),
                                   std::move(context), gpu.has_watchdog());
}

}  // namespace

Reducer::Reducer(TargetDescription description, const Format& format,
                 std::unique_ptr<Executable> code, std::unique_ptr<DeviceContext> gpu,
                 bool has_watchdog)
    : description_(std::move(description)),
      format_(&format),
      gpu_(std::move(gpu)),
      has_watchdog_(has_watchdog),
      code_(std::move(code)) {}

std::vector<LaunchShape> Reducer::launches() const {
  if (gpu_) {
    return {{1024, 256}, {256, 1024}, {264, 128}, {31, 96}};
  }
  return {{1, 1}, {1, 2}, {1, 3}, {1, 8}};
}

void Reducer::load(const Terms& terms) {
  terms_ = &terms;
  if (!gpu_) {
    return;
  }
  a_ = gpu_->allocate(terms.a.bytes().size());
  b_ = gpu_->allocate(terms.a.bytes().size());
  a_->write(terms.a.bytes());
  b_->write(terms.b.bytes());
  constexpr std::size_t most_threads = std::size_t{1024} * 256;
  const auto most_partials = std::max(2 * most_threads, terms.a.size() / pairwise_group + 1);
  for (auto& memory : partials_) {
    memory = gpu_->allocate(most_partials * format_->storage_bytes());
  }
}

std::vector<Reduced> Reducer::run(Method method, LaunchShape shape, std::uint64_t repeat) {
  if (!gpu_) {
    return run_on_cpu(method, shape, repeat);
  }
  std::vector<Reduced> runs(repeat);
  for (Reduced& one : runs) {
    Stage stage{a_.get(), terms_->a.size()};
    partials_[0]->write(std::array<std::byte, long_sum_bytes>{});
    reduce_on_gpu(method, shape, stage);
    one = {0, stage.seconds};
    stage.values->read(
        std::as_writable_bytes(std::span(&one.bits, 1)).first(format_->storage_bytes()));
  }
  return runs;
}

std::vector<Reduced> Reducer::run_on_cpu(Method method, LaunchShape shape, std::uint64_t repeat) {
  constexpr std::chrono::seconds limit_per_run{60};
  std::vector<std::array<std::uint64_t, 2>> written(repeat);
  try {
    code_->run({.entry = std::string(name_of(method)),
                .block = {shape.threads},
                .arguments = {argument::input(terms_->a.bytes(), format_),
                              argument::input(terms_->b.bytes(), format_),
                              argument::number(terms_->a.size()), argument::number(repeat),
                              argument::output(std::as_writable_bytes(std::span(written)), &u64)},
                .limit = limit_per_run * repeat});
  } catch (const Error& error) {
    throw Error("the {} sum failed: {}", name_of(method), error.what());
  }
  std::vector<Reduced> runs;
  for (const auto& [bits, nanoseconds] : written) {
    runs.push_back({bits, static_cast<double>(nanoseconds) * 1e-9});
  }
  return runs;
}

void Reducer::pass(const char* entry, LaunchShape shape, Stage& stage, std::uint64_t sums_left) {
  DeviceMemory& out = *partials_[stage.values == partials_[0].get() ? 1 : 0];
  const auto result = code_->run({entry,
                                  {shape.blocks},
                                  {shape.threads},
                                  {argument::resident(*stage.values), argument::resident(*b_),
                                   argument::number(stage.count), argument::resident(out)}});
  stage = {&out, sums_left, stage.seconds + result.seconds};
}

/// One thread takes seconds over the longest sums, which a display's watchdog would not allow.
void Reducer::add_in_order(Stage& stage) {
  const std::size_t least = has_watchdog_ ? 16384 : stage.count;
  const double seconds =
      launch_in_pieces(stage.count, least, [&](std::size_t first, std::size_t count) {
        const std::size_t offset = first * format_->storage_bytes();
        return code_
            ->run({.entry = "sequential",
                   .arguments = {argument::resident(*a_, offset), argument::resident(*b_, offset),
                                 argument::number(count), argument::resident(*partials_[0])}})
            .seconds;
      });
  stage = {partials_[0].get(), 1, seconds};
}

void Reducer::reduce_on_gpu(Method method, LaunchShape shape, Stage& stage) {
  constexpr LaunchShape one_thread{1, 1};
  constexpr LaunchShape one_block{1, 512};
  constexpr LaunchShape one_warp{1, 32};
  const auto threads_in = [](LaunchShape one) { return std::uint64_t{one.blocks} * one.threads; };
  const auto groups = [&] { return (stage.count + pairwise_group - 1) / pairwise_group; };
  switch (method) {
    case Method::sequential:
      return add_in_order(stage);
    case Method::atomic:
      return pass("atomic", shape, stage, 1);
    case Method::compensated:
      pass("compensated", shape, stage, 2 * threads_in(shape));
      pass("compensated_sums", one_block, stage, 2 * threads_in(one_block));
      pass("compensated_sums", one_warp, stage, 2 * threads_in(one_warp));
      return pass("compensated_total", one_thread, stage, 1);
    case Method::exact:
      pass("exact", shape, stage, 1);
      return pass("exact_total", one_thread, stage, 1);
    case Method::pairwise:
      pass("pairwise", shape, stage, groups());
      break;
    case Method::vectorised:
      pass("vectorised", shape, stage, threads_in(shape));
      break;
    case Method::warp_tree:
      pass("warp_tree", shape, stage, threads_in(shape) / one_warp.threads);
      break;
    case Method::atomic_shared:
      pass("atomic_shared", shape, stage, shape.blocks);
      break;
  }
  while (stage.count > 1) {
    pass("pairwise_sums", shape, stage, groups());
  }
}

std::unique_ptr<Reducer> open_reducer(const TargetRecipe& recipe, const Format& format,
                                      bool is_dot) {
  const auto gpu = device_number(recipe.spec.platform, "cuda");
  if (!recipe.is_cpu() && !gpu) {
    return nullptr;
  }
  auto description = recipe.open()->description();
  description.flags.push_back(fmt::format("-DREDUCTION_BITS={}", format.width));
  description.flags.push_back(fmt::format("-DREDUCTION_DOT={:d}", is_dot));
  return gpu ? open_gpu_reducer(*gpu, format, description.flags)
             : open_cpu_reducer(recipe, format, description);
}

std::string compile_reductions(const std::vector<std::string>& options) {
  return nvrtc::compile({embedded_file("cuda_reductions.cu"), embedded_file("reduction_methods.h")},
                        options);
}

}  // namespace ulpscope::check
