// Sabotages a host target's conversion from binary64 to binary32, as in
//   -t 'host:-include tests/device/faults.h -DFAULT=crash'
// The overload below is a better match than the worker's own template.
#pragma once

#include <signal.h>
#include <unistd.h>

template <class T>
struct As;

inline float wrong_bit(float result) { return result == 3 ? 3.0000002F : result; }

inline float crash(float /*result*/) { __builtin_trap(); }

inline float hang(float result) {
  for (volatile bool forever = true; forever;) {
  }
  return result;
}

inline float interrupt(float result) {
  static const int sent = kill(getppid(), SIGINT);
  return sent == 0 ? result : 0;
}

inline float convert(const As<float>& /*result*/, double a) { return FAULT(static_cast<float>(a)); }
