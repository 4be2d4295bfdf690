#include "device/ptx/assembler.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

void load_and_run(std::string_view bytes) {
  const ptx::Machine machine(
      ptx::assemble(ptx::lower(ptx::parse(bytes), "k"), ptx::Contraction::as_ptxas));
  std::vector<std::byte> operands(4096, std::byte{0x3f});
  std::vector<std::byte> results(4096);
  machine.run(ptx::lanes + 3, operands, results, std::chrono::seconds(0));
}

const Registration ptx_fuzzer("ptx", load_and_run);

}  // namespace
}  // namespace ulpscope::fuzz
