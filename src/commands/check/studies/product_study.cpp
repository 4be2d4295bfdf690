#include "src/commands/check/studies/product_study.h"

#include <algorithm>

#include "device/cuda/cublas.h"
#include "device/cuda/gpu_description.h"
#include "src/commands/check/studies/product_judge.h"
#include "src/commands/check/studies/user_matrices.h"
#include "src/targets/environment.h"
#include "src/targets/platforms.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "vectors/sampler.h"

namespace ulpscope::check {
namespace {

struct ProductMode {
  std::string_view name;
  cublas::ComputeType compute_type;
  Narrowing narrowing;  // Of a model: as the conversion instructions do it.
};

constexpr std::array product_modes{
    ProductMode{"default", cublas::plain, {&f32}},
    ProductMode{"strict", cublas::pedantic, {&f32}},
    ProductMode{"tf32", cublas::fast_tf32, {&tf32, Rounding::away}},
    ProductMode{"fp16", cublas::from_f16, {&f16}},
    ProductMode{"bf16", cublas::from_bf16, {&bf16}},
};

/// Null if the target has other modes or flags.
const ProductMode* product_mode(const TargetSpec& spec) {
  const auto name = spec.modes.empty() ? "default" : spec.modes.front()->name;
  const auto* found = std::ranges::find(product_modes, name, &ProductMode::name);
  return spec.modes.size() > 1 || !spec.raw_flags.empty() || found == product_modes.end() ? nullptr
                                                                                          : found;
}

/// Uniform in (-1, 1), with full significands.
Matrix random_matrix(std::size_t size, Random random) {
  Matrix matrix(size, size);
  for (std::uint32_t& bits : matrix.bits) {
    const Bits magnitude = random.bits(48);
    bits = static_cast<std::uint32_t>(encode(f32, Real::scaled(random.coin(), magnitude, -48)));
  }
  return matrix;
}

/// Each element is one chain of instructions over the whole inner dimension.
Multiplier modelled_multiplier(const TensorCore& core, Narrowing narrow, unsigned threads) {
  return [&core, narrow, threads](const Matrix& a, const Matrix& b) {
    const std::size_t inner = a.columns;
    std::vector<Real> rows(a.bits.size());
    std::vector<Real> columns(b.bits.size());
    std::ranges::transform(a.bits, rows.begin(), narrow);
    for (std::size_t index = 0; index < columns.size(); ++index) {
      columns[index] = narrow(b.at(index % inner, index / inner));
    }
    Matrix product(a.rows, b.columns);
    run_in_parallel(a.rows, threads, [&](std::size_t row) {
      for (std::size_t column = 0; column < b.columns; ++column) {
        product.at(row, column) = static_cast<std::uint32_t>(
            tensor_dot(core, std::span(rows).subspan(row * inner, inner),
                       std::span(columns).subspan(column * inner, inner), Real::zero()));
      }
    });
    throw_if_interrupted();
    return product;
  };
}

void study_products_on(StudyRun& run, const TargetSpec& spec,
                       const std::optional<std::array<Matrix, 2>>& given) {
  const ProductMode* mode = product_mode(spec);
  const bool narrows = mode != nullptr && *mode->narrowing.format != f32;
  Multiplier multiply;
  TargetDescription description;
  int capability = 0;
  if (const auto device = device_number(spec.platform, "cublas")) {
    if (mode == nullptr) {
      throw Error("cuBLAS takes one of the modes default, pedantic, tf32, fp16 and bf16");
    }
    const Gpu& gpu = Gpu::open(*device);
    capability = gpu.capability();
    multiply = cublas::open(gpu, mode->compute_type);
    description =
        gpu_description(gpu, cublas::version(), {"cublasGemmEx", mode->compute_type.name});
  } else if (const auto modelled = modelled_capability(spec.platform); modelled && narrows) {
    capability = *modelled;
    const Format& format = *mode->narrowing.format;
    const TensorCore* core = find_tensor_core(capability, {Instruction::mma_sync, &format, &f32});
    if (core == nullptr) {
      throw Error("compute capability {} has no mma for {}, which begins with {}",
                  capability_name(capability), format.name, format == f16 ? "7.0" : "8.0");
    }
    multiply = modelled_multiplier(*core, mode->narrowing, run.threads);
    description = model_description(capability);
  } else {
    if (given) {
      throw Error(
          "--matrices needs cublas, or a model in one of the modes tf32, fp16 and bf16, such as "
          "sm_90:tf32");
    }
    return;
  }
  const std::size_t size = run.options().size.value_or(256);
  const auto [a, b] = given ? *given
                            : std::array{random_matrix(size, {run.seed(), 0}),
                                         random_matrix(size, {run.seed(), 1})};
  run.progress.begin("matmul on " + spec.text, a.rows);
  auto result = examine_multiplier(run, multiply, a, b, narrows, capability);
  result.target = spec.text;
  result.origin = name_of(description.origin);
  add_target(run.record.environment, spec.text, description);
  run.record.results.push_back(std::move(result));
}

}  // namespace

void study_products(StudyRun& run) {
  std::vector<std::string> by_default{"cublas:pedantic", "cublas", "cublas:tf32", "cublas:fp16",
                                      "cublas:bf16"};
  std::optional<std::array<Matrix, 2>> given;
  if (const auto matrices = run.options().matrices) {
    given = read_factors(*matrices);
    by_default.insert(by_default.end(), {"sm_90:tf32", "sm_90:fp16", "sm_90:bf16"});
  }
  for (const auto& recipe : run.targets(by_default)) {
    try {
      study_products_on(run, recipe.spec, given);
    } catch (const Error& error) {
      run.skip(recipe.spec.text, error.what());
    }
  }
}

}  // namespace ulpscope::check
