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
  machine.run(
      {.entry = "k",
       .grid = {3},
       .block = {100},
       .arguments = {argument::number(259), argument::input(operands), argument::output(results)},
       .shared_bytes = 256},
      {.most_work = 1 << 18});
}

const Registration ptx_fuzzer("ptx", load_and_run);

}  // namespace
}  // namespace ulpscope::fuzz
