#include <map>

#include "device/kernels/model_addresses.h"
#include "device/ptx/assembler.h"

namespace ulpscope::ptx {
namespace {

/// How a local variable is used at one offset.
struct LocalCell {
  int stored_width = 0;
  int widest = 0;
  Register value = no_register;
};

struct LocalUse {
  std::map<std::uint64_t, LocalCell> cells;
  bool must_stay = false;

  /// Whether each cell is stored whole, inside the variable, and apart from the others.
  bool fits_registers(std::size_t bytes) const {
    std::uint64_t end = 0;
    for (const auto& [offset, cell] : cells) {
      if (offset < end || offset > bytes || cell.stored_width != cell.widest) {
        return false;
      }
      end = offset + cell.widest / 8;
    }
    return !must_stay && end <= bytes;
  }
};

bool is_plain_load_or_store(const Step& step) {
  return (step.op == "load" || step.op == "store") && step.atomicity == Atomicity::none;
}

}  // namespace

bool keep_locals_in_registers(Program& program) {
  using namespace ulpscope_addresses;
  const auto local_address = [&](Register value) -> std::optional<std::uint64_t> {
    const auto bits = program.registers[value].constant;
    const bool is_local =
        bits && (*bits & local_mark) != 0 && number_at(*bits) < program.objects.size();
    return is_local ? bits : std::nullopt;
  };
  std::map<std::uint64_t, LocalUse> uses;
  for (const Step& step : program.steps) {
    for (std::size_t position = 0; position < step.in.size(); ++position) {
      const auto address = local_address(step.in[position]);
      if (!address) {
        continue;
      }
      LocalUse& use = uses[number_at(*address)];
      if (position != 0 || !is_plain_load_or_store(step)) {
        use.must_stay = true;
        continue;
      }
      LocalCell& cell = use.cells[offset_at(*address + step.number)];
      cell.widest = std::max(cell.widest, step.type.width);
      if (step.op == "store") {
        use.must_stay |= cell.stored_width != 0 && cell.stored_width != step.type.width;
        cell.stored_width = step.type.width;
      }
    }
  }
  std::erase_if(uses, [&](const auto& one) {
    return !one.second.fits_registers(program.objects[one.first].bytes);
  });
  for (Step& step : program.steps) {
    const auto address = is_plain_load_or_store(step) ? local_address(step.in[0]) : std::nullopt;
    if (!address || !uses.contains(number_at(*address))) {
      continue;
    }
    LocalCell& cell = uses[number_at(*address)].cells[offset_at(*address + step.number)];
    const Type word = cell.widest == 64 ? word64 : word32;
    if (cell.value == no_register) {
      cell.value = program.add_register(word.is_wide());
    }
    Step copy{.op = "mov", .type = word, .out = step.out, .in = {cell.value}, .line = step.line};
    if (step.op == "store") {
      copy.out = cell.value;
      copy.in = {step.in[1]};
    } else if (step.type.width < word.width) {
      copy.op = "cvt";
      copy.type = step.type;
      copy.from = word;
    }
    step = copy;
  }
  return !uses.empty();
}

}  // namespace ulpscope::ptx
