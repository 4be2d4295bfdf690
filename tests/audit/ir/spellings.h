// Constants and calls that LLVM's versions spell in different ways. ir_reader_test.cpp compiles
// this itself, and holds each clang-N.ll against the result. Those were written by:
//   clang -S -emit-llvm -O0 -ffp-model=strict -g -fno-discard-value-names
//     -fdebug-compilation-dir=. -x c++ spellings.h
#pragma once

#ifndef SPELLING
#define SPELLING extern "C"
#endif

using FourInts = int __attribute__((vector_size(16)));

SPELLING const double doubles[] = {3.14159265358979323846,
                                   -0.0,
                                   1e-320,
                                   0.1,
                                   __builtin_inf(),
                                   -__builtin_inf(),
                                   __builtin_nan(""),
                                   __builtin_nan("0x123"),
                                   -__builtin_nans("0x45")};
SPELLING const float floats[] = {0.1F,
                                 1e-45F,
                                 3.4028235e38F,
                                 16777216.0F,
                                 -__builtin_nanf(""),
                                 __builtin_nanf("0x123"),
                                 __builtin_nansf("0x45"),
                                 __builtin_inff()};
SPELLING const FourInts sevens = {7, 7, 7, 7};
SPELLING const char text[] = "a\\b\n\"";
#ifdef __x86_64__
SPELLING const long double extended = 3.14159265358979323846L;
SPELLING const __float128 quadruple = 0.1L;
#endif

struct Large {
  double parts[3];
};

SPELLING double first_of(Large large) { return large.parts[0]; }

SPELLING double circle(double x, float y, unsigned n) {
  if (__builtin_isnan(x) != 0 || n > 3) {
    return -__builtin_inf();
  }
  const Large large = {{x * 3.14159265358979323846, doubles[3], doubles[n]}};
  return first_of(large) + static_cast<double>(y * 0.1F);
}
