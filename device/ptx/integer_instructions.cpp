#include <algorithm>
#include <bit>
#include <limits>

#include "device/kernels/bit_operations.h"
#include "device/ptx/lanes.h"

// After the PTX ISA, 9.7.1 (integer arithmetic) and 9.7.8 (logic and shifts).
namespace ulpscope::ptx {
namespace {

using std::uint32_t;
using std::uint64_t;
using namespace ulpscope_bits;

/// What is the same for signed and unsigned operands.
template <class T>
void add_modular(InstructionTable& table) {
  using Word = Lane<T>;  // Unlike a promoted 16-bit value, it may wrap.
  const auto add = [&](const std::string& op, auto function) {
    const auto width = std::to_string(width_of<T>);
    table[op + ".u" + width] = table[op + ".s" + width] = over_lanes(function);
  };
  add("add", [](Word a, Word b) { return a + b; });
  add("sub", [](Word a, Word b) { return a - b; });
  add("mul.lo", [](Word a, Word b) { return a * b; });
  add("neg", [](Word a) { return -a; });
  add("and", [](Word a, Word b) { return a & b; });
  add("or", [](Word a, Word b) { return a | b; });
  add("xor", [](Word a, Word b) { return a ^ b; });
  add("not", [](Word a) { return ~a; });
  add("shl", [](Word a, uint32_t count) { return count < width_of<T> ? a << count : 0; });
  add("setp.eq", [](T a, T b) { return a == b; });
  add("setp.ne", [](T a, T b) { return a != b; });
  add("setp.lo", [](T a, T b) { return a < b; });
  if constexpr (sizeof(T) >= 4) {
    add("mov", [](T a) { return a; });
    add("selp", [](T a, T b, bool choice) { return choice ? a : b; });
    add("clz", [](T a) { return std::countl_zero(a); });
    add("popc", [](T a) { return std::popcount(a); });
    add("brev", [](T a) { return reversed(a); });
    add("bfi", [](T field, T base, uint32_t first, uint32_t count) {
      return inserted(field, base, first, count);
    });
  }
}

template <class T, class Double>
void add_ordered(InstructionTable& table) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto add = [&](const std::string& op, auto function) {
    table[op + "." + name_of_type<T>()] = over_lanes(function);
  };
  add("mul.hi", [](T a, T b) { return static_cast<T>(Double{a} * b >> width_of<T>); });
  // A zero divisor gives all ones, which the ISA leaves open.
  add("div", [](T a, T b) { return static_cast<T>(b == 0 ? -1 : Double{a} / b); });
  add("rem", [](T a, T b) { return static_cast<T>(b == 0 ? -1 : Double{a} % b); });
  add("min", [](T a, T b) { return a < b ? a : b; });
  add("max", [](T a, T b) { return a > b ? a : b; });
  add("shr", [](T a, uint32_t count) { return shifted_right(a, count); });
  add("setp.lt", [](T a, T b) { return a < b; });
  add("setp.le", [](T a, T b) { return a <= b; });
  add("setp.gt", [](T a, T b) { return a > b; });
  add("setp.ge", [](T a, T b) { return a >= b; });
  if constexpr (std::is_signed_v<T>) {
    add("abs", [](T a) { return static_cast<T>(a < 0 ? Unsigned{0} - a : a); });
  }
  if constexpr (sizeof(T) < 8) {
    add("mul.wide", [](T a, T b) { return static_cast<Double>(Double{a} * b); });
  }
  if constexpr (sizeof(T) >= 4) {
    add("bfe", [](T a, uint32_t first, uint32_t count) { return extracted(a, first, count); });
    add("bfind", [](T a) { return highest_bit(a); });
  }
}

void add_funnel_shifts(InstructionTable& table) {
  table["shf.l.wrap.u32"] =
      over_lanes([](uint32_t a, uint32_t b, uint32_t n) { return funnel_left(a, b, n % 32); });
  table["shf.r.wrap.u32"] =
      over_lanes([](uint32_t a, uint32_t b, uint32_t n) { return funnel_right(a, b, n % 32); });
  table["shf.l.clamp.u32"] = over_lanes(
      [](uint32_t a, uint32_t b, uint32_t n) { return funnel_left(a, b, std::min(n, 32U)); });
  table["shf.r.clamp.u32"] = over_lanes(
      [](uint32_t a, uint32_t b, uint32_t n) { return funnel_right(a, b, std::min(n, 32U)); });
}

}  // namespace

void add_integer_instructions(InstructionTable& table) {
  add_modular<std::uint16_t>(table);
  add_modular<uint32_t>(table);
  add_modular<uint64_t>(table);
  add_ordered<std::uint16_t, uint32_t>(table);
  add_ordered<std::int16_t, std::int32_t>(table);
  add_ordered<uint32_t, uint64_t>(table);
  add_ordered<std::int32_t, std::int64_t>(table);
  add_ordered<uint64_t, __uint128_t>(table);
  add_ordered<std::int64_t, __int128_t>(table);
  add_funnel_shifts(table);
  table["prmt.u32"] =
      over_lanes([](uint32_t a, uint32_t b, uint32_t c) { return permuted(a, b, c); });
  table["lop3.u32"] = over_lanes(
      [](uint32_t a, uint32_t b, uint32_t c, uint32_t rows) { return looked_up(a, b, c, rows); });
  table["and.pred"] = over_lanes([](bool a, bool b) { return a && b; });
  table["or.pred"] = over_lanes([](bool a, bool b) { return a || b; });
  table["xor.pred"] = over_lanes([](bool a, bool b) { return a != b; });
  table["not.pred"] = over_lanes([](bool a) { return !a; });
}

}  // namespace ulpscope::ptx
