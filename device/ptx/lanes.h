#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "device/ptx/instructions.h"

#ifdef __x86_64__
#define ULPSCOPE_WITH_VECTORS __attribute__((flatten, target("avx2,fma,bmi2")))
#else
#define ULPSCOPE_WITH_VECTORS __attribute__((flatten))
#endif

// Turns a function of one thread's values into an instruction over all lanes.
namespace ulpscope::ptx {

inline bool has_vectors() {
#ifdef __x86_64__
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return true;
#endif
}

/// Narrower values fill a 32-bit lane, and whoever reads one ignores the upper bits.
template <class T>
using Lane = std::conditional_t<(sizeof(T) < 4), std::uint32_t, T>;

template <class T>
T lane_of(const std::byte* values, std::size_t lane) {
  Lane<T> value;
  std::memcpy(&value, values + lane * sizeof value, sizeof value);
  return static_cast<T>(value);
}

template <class T>
void set_lane(std::byte* values, std::size_t lane, T value) {
  const auto stored = static_cast<Lane<T>>(value);
  std::memcpy(values + lane * sizeof stored, &stored, sizeof stored);
}

template <class Function, class Result, class... Arguments>
struct OverLanes {
  template <std::size_t... position>
  static void loop(const LaneOperands operands, LaneRange lanes,
                   std::index_sequence<position...> /*unused*/) {
    // Two registers are the same or apart.
#if !defined(__clang__)
#pragma GCC ivdep
#endif
    for (std::size_t lane = lanes.first; lane < lanes.end; ++lane) {
      set_lane<Result>(operands.out, lane,
                       Function{}(lane_of<Arguments>(operands.in[position], lane)...));
    }
  }

  static void plain(const LaneOperands& operands, LaneRange lanes) {
    loop(operands, lanes, std::index_sequence_for<Arguments...>{});
  }

  ULPSCOPE_WITH_VECTORS static void vectorised(const LaneOperands& operands, LaneRange lanes) {
    loop(operands, lanes, std::index_sequence_for<Arguments...>{});
  }
};

template <class Function, class Result, class... Arguments>
Instruction over_lanes(Result (Function::* /*call*/)(Arguments...) const) {
  using Loops = OverLanes<Function, Result, Arguments...>;
  return {has_vectors() ? Loops::vectorised : Loops::plain,
          sizeof(Result) == 8,
          {(sizeof(Arguments) == 8)...}};
}

/// `Function` is a lambda that captures nothing.
template <class Function>
Instruction over_lanes(Function /*function*/) {
  return over_lanes(&Function::operator());
}

template <class T>
std::string name_of_type() {
  return (std::is_floating_point_v<T> ? "f"
          : std::is_signed_v<T>       ? "s"
                                      : "u") +
         std::to_string(8 * sizeof(T));
}

}  // namespace ulpscope::ptx
