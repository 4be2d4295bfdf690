#ifndef __CUDACC_RTC__
#pragma GCC system_header /* Whatever warnings and standard the including source is under. */
#endif

// Force-include this (-include ulpscope/use_same_math.h), and a program's own calls of exp, pow and
// the others reach the functions of same_math.h. Code for a CPU also needs the library and the
// flags of docs/same-math.md.
#ifndef ULPSCOPE_USE_SAME_MATH_H
#define ULPSCOPE_USE_SAME_MATH_H
#ifndef __ASSEMBLER__

#ifdef __CUDACC__
#include "detail/same_math_in_cuda.h"
#else
#include "detail/same_math_on_cpu.h"
#endif

// Each of CUDA's approximate intrinsics stands for the function that it approximates, on both
// sides.
#define __cosf cosf
#define __exp10f exp10f
#define __expf expf
#define __fdividef ulpscope_same_fdividef
#define __log10f log10f
#define __log2f log2f
#define __logf logf
#define __powf powf
#define __sincosf sincosf
#define __sinf sinf
#define __tanf tanf
#define __tanhf tanhf

#endif
#endif
