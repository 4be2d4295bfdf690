#include "device/ptx/heap.h"

namespace ulpscope::ptx {

Heap::Heap(OperandReader& reader, std::size_t bytes)
    : reader_(reader),
      build_(reader.build),
      bytes_(bytes),
      used_(build_.temporary(word64)),
      blocks_(build_.temporary(word64)) {
  build_.assign(used_, number(0));
  build_.assign(blocks_, number(0));
}

Register Heap::parameter(const std::vector<Symbol>& actuals) {
  require(!actuals.empty());
  return build_.result_of({.op = "load", .type = word64, .in = {number(actuals.back().number)}});
}

void Heap::allocate(const std::vector<Symbol>& actuals) {
  start_ = start_ != 0 ? start_ : reader_.symbols.add_object({Space::heap, "the heap", bytes_});
  const Register wanted = build_.compute("min", word64, {parameter(actuals), number(bytes_)});
  const Register address = build_.compute("add", word64, {number(start_), used_});
  build_.append({.op = "store", .type = word64, .in = {number(actuals.front().number), address}});
  const Register end =
      build_.compute("add", word64, {build_.compute("add", word64, {used_, wanted}), number(15)});
  build_.compute("and", word64, {end, number(~std::uint64_t{15})}, used_);
  build_.compute("add", word64, {blocks_, number(1)}, blocks_);
  const auto fits = build_.new_label();
  build_.branch(fits, build_.compute("setp.lt", word64, {used_, number(bytes_)}));
  build_.append({.op = "trap", .number = 1});
  build_.place(fits);
}

void Heap::release(const std::vector<Symbol>& actuals) {
  const Register count = build_.compute("min", word64, {parameter(actuals), number(1)});
  build_.compute("sub", word64, {blocks_, count}, blocks_);
  build_.compute("selp", word64,
                 {used_, number(0), build_.compute("setp.ne", word64, {blocks_, number(0)})},
                 used_);
}

}  // namespace ulpscope::ptx
