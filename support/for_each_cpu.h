#pragma once

// Builds a function once for each width of vector, and chooses among them at run time. That choice
// is made before ThreadSanitizer has started, and crashes under it. Clang 19 leaves out the inline
// constructors that such a function calls, and so cannot link it.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define ULPSCOPE_FOR_EACH_CPU __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define ULPSCOPE_FOR_EACH_CPU
#endif
