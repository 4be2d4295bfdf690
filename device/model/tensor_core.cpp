#include "device/model/tensor_core.h"

#include <algorithm>
#include <map>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

using enum Instruction;
using enum Datapath::Scheme;

// The studies are Khattak and Mikaitis, "Accurate Models of NVIDIA Tensor Cores", arXiv:2512.07004,
// whose recordings these are, and Xie et al., "MMA-Sim", arXiv:2511.10909.
constexpr TensorEvidence measured{Backing::all_values, "matches an H100 on adversarial cases"};
constexpr TensorEvidence recorded{
    Backing::ordinary_values,
    "matches recordings of ordinary values; corners follow published studies and the H100"};
constexpr TensorEvidence published{Backing::none,
                                   "published studies only; checked against no recording"};
constexpr TensorEvidence specified{Backing::none, "the PTX ISA only; checked against no recording"};
constexpr TensorEvidence assumed_clamping{
    Backing::none, "the PTX ISA only, which does not say where in the sum it clamps"};

/// A floating-point unit, which serves each accumulator that its inputs have.
struct Unit {
  int capability;
  Instruction instruction;
  std::vector<const Format*> inputs;
  Datapath::Scheme scheme;
  std::size_t block;
  int aligned_bits;
  int f32_floor;
  int f16_floor;
  TensorEvidence evidence;
};

std::vector<Unit> floating_units() {
  constexpr int none = Datapath::no_floor;
  const std::vector halves{&f16, &bf16};
  const std::vector fp8{&e4m3, &e5m2};
  return {
      {70, mma_sync, {&f16}, aligned, 4, 23, none, -19, recorded},
      {75, mma_sync, {&f16}, aligned, 8, 24, none, -20, published},
      {80, mma_sync, halves, aligned, 8, 24, -132, -20, recorded},
      {80, mma_sync, {&tf32}, aligned, 4, 24, -132, none, recorded},
      {86, mma_sync, halves, aligned, 8, 24, -132, -20, recorded},
      {86, mma_sync, {&tf32}, aligned, 4, 24, -132, none, recorded},
      {89, mma_sync, halves, aligned, 8, 24, -132, -20, recorded},
      {89, mma_sync, {&tf32}, aligned, 4, 24, -132, none, recorded},
      {89, mma_sync, fp8, aligned, 16, 13, -132, -20, recorded},
      {90, mma_sync, halves, aligned, 16, 25, -133, -21, measured},
      {90, mma_sync, {&tf32}, aligned, 8, 25, -133, none, measured},
      {90, mma_sync, fp8, through_f16, 16, 25, -133, -21, measured},
      {90, wgmma, halves, aligned, 16, 25, -133, -21, measured},
      {90, wgmma, {&tf32}, aligned, 8, 25, -133, none, measured},
      {90, wgmma, fp8, aligned, 32, 13, -133, -21, measured},
      {100, mma_sync, halves, aligned, 16, 25, -133, -21, recorded},
      {100, mma_sync, {&tf32}, aligned, 8, 25, -133, none, recorded},
      {100, mma_sync, fp8, through_f16, 16, 25, -133, -21, recorded},
      {100, tcgen05, fp8, aligned, 32, 25, -133, -21, published},
      {120, mma_sync, halves, aligned, 16, 25, -133, -21, published},
      {120, mma_sync, {&tf32}, aligned, 8, 25, -133, none, published},
      {120, mma_sync, fp8, aligned, 32, 25, -133, -21, published},
  };
}

struct IntegerUnit {
  int capability;
  Instruction instruction;
  int width;
  std::size_t block;  // Products between two clampings.
};

constexpr std::array<IntegerUnit, 15> integer_units{{
    {75, mma_sync, 8, 16},
    {75, mma_sync, 4, 32},
    {80, mma_sync, 8, 32},
    {80, mma_sync, 4, 64},
    {86, mma_sync, 8, 32},
    {86, mma_sync, 4, 64},
    {89, mma_sync, 8, 32},
    {89, mma_sync, 4, 64},
    {90, mma_sync, 8, 32},
    {90, mma_sync, 4, 64},
    {90, wgmma, 8, 32},
    {100, mma_sync, 8, 32},
    {100, mma_sync, 4, 64},
    {120, mma_sync, 8, 32},
    {120, mma_sync, 4, 64},
}};

constexpr std::array binary64_capabilities{80, 86, 89, 90, 100, 120};

std::vector<TensorCore> make_rows() {
  std::multimap<int, TensorCore> by_capability;
  const auto add = [&](int capability, const MmaForm& form, const Datapath& path,
                       TensorEvidence evidence) {
    by_capability.emplace(capability, TensorCore{capability, capability_name(capability),
                                                 form.input, form, path, evidence});
  };
  for (const Unit& unit : floating_units()) {
    for (const Format* input : unit.inputs) {
      add(unit.capability, {unit.instruction, input, &f32},
          {unit.scheme, unit.block, unit.aligned_bits, unit.f32_floor,
           std::min(unit.aligned_bits, f32.fraction_bits), Rounding::zero},
          unit.evidence);
      if (input->exponent_bits <= f16.exponent_bits) {
        add(unit.capability, {unit.instruction, input, &f16},
            {unit.scheme, unit.block, unit.aligned_bits, unit.f16_floor, f16.fraction_bits,
             Rounding::nearest},
            unit.evidence);
      }
    }
  }
  for (const int capability : binary64_capabilities) {
    for (const Rounding rounding : required_roundings) {
      add(capability, {mma_sync, &f64, &f64, false, rounding},
          {.scheme = fma_chain, .result_bits = f64.fraction_bits, .rounding = rounding},
          capability == 90 ? measured : published);
    }
  }
  for (const auto& [capability, instruction, width, block] : integer_units) {
    for (const Format* input : width == 8 ? std::array{&i8, &u8} : std::array{&i4, &u4}) {
      add(capability, {instruction, input, &i32}, {integer, block},
          capability == 90 ? measured : specified);
      add(capability, {instruction, input, &i32, true}, {integer, block},
          capability == 90 ? measured : assumed_clamping);
    }
  }
  std::vector<TensorCore> rows;
  for (const auto& [capability, row] : by_capability) {
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

std::span<const TensorCore> all_tensor_cores() {
  static const auto rows = make_rows();
  return rows;
}

const TensorCore* find_tensor_core(int capability, const MmaForm& form) {
  const auto rows = all_tensor_cores();
  const auto found = std::ranges::find_if(rows, [&](const TensorCore& row) {
    return row.capability == capability && row.form == form;
  });
  return found == rows.end() ? nullptr : &*found;
}

bool lacks_tensor_cores(int capability, std::string_view device_name) {
  constexpr std::array names{"GTX 16", "MX4",  "MX5",   "T400",  "T500",
                             "T550",   "T600", "T1000", "T1200", "T2000"};
  return capability == 75 && std::ranges::any_of(names, [&](const char* name) {
           return device_name.find(name) != std::string_view::npos;
         });
}

std::span<const TensorCore> known_tensor_cores() {
  static const auto cores = [] {
    std::vector<TensorCore> distinct;
    for (const int capability : {90, 89}) {
      for (const Format* input : {&f16, &bf16, &tf32}) {
        distinct.push_back(*find_tensor_core(capability, {mma_sync, input, &f32}));
      }
    }
    return distinct;
  }();
  return cores;
}

Bits tensor_dot(const TensorCore& core, std::span<const Real> a, std::span<const Real> b, Real c) {
  return model_dot(core.form, core.path, a, b, c);
}

}  // namespace ulpscope
