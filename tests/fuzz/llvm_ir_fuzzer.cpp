#include <array>

#include "src/program/replay/exact.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

void read_and_run(std::string_view bytes) {
  constexpr std::array<Bits, 2> inputs{0x3fc00000, 0xc0490fdb};
  const Signature signature{
      {{"a", "float", &f32},
       {"b", "float", &f32},
       {"return", "float", &f32, Parameter::Passing::returned, 1, false, true}}};
  const auto result = exact_value(ir::read_program(bytes), signature, inputs, 2000);
  require(result.values.empty() == result.stop.has_value(), "a run has a value or says why not");
}

const Registration llvm_ir_fuzzer("llvm_ir", read_and_run);

}  // namespace
}  // namespace ulpscope::fuzz
