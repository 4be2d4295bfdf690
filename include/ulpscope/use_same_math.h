#ifndef __CUDACC_RTC__
#pragma GCC system_header /* Whatever warnings and standard the including source is under. */
#endif

// Force-include this (-include ulpscope/use_same_math.h), and a program's own calls of exp, pow and
// the others reach the functions of same_math.h. Code for a CPU also needs the library and the
// flags of docs/same-math.md. On both sides, each of CUDA's approximate intrinsics stands for the
// function that it approximates.
#ifndef ULPSCOPE_USE_SAME_MATH_H
#define ULPSCOPE_USE_SAME_MATH_H
#ifndef __ASSEMBLER__

#ifdef __CUDACC__
#include "detail/same_math_in_cuda.h"
#else
#include "detail/same_math_on_cpu.h"
#endif

#define __fdividef ulpscope_same_fdividef

#endif
#endif
