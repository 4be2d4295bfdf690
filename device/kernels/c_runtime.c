// What compiled code asks of the libraries of C and C++, for the exact values alone. Every target
// links the real ones. src/program/rtl/program.cpp supplies what is only declared here.
typedef unsigned long Size;

extern char ulpscope_heap[32 << 20];
void ulpscope_out_of_memory(void);
void ulpscope_moves_memory(void);

void* memmove(void* to, const void* from, Size bytes) {
  const int is_backwards = (Size)to - (Size)from < bytes;
  if ((((Size)to | (Size)from | bytes) & 3) == 0) {
    for (Size done = 0, count = bytes / 4; done < count; ++done) {
      const Size index = is_backwards ? count - 1 - done : done;
      ((int*)to)[index] = ((const int*)from)[index];
    }
  } else {
    for (Size done = 0; done < bytes; ++done) {
      const Size index = is_backwards ? bytes - 1 - done : done;
      ((char*)to)[index] = ((const char*)from)[index];
    }
  }
  return to;
}

void* memcpy(void* to, const void* from, Size bytes) { return memmove(to, from, bytes); }

void* memset(void* to, int value, Size bytes) {
  const int has_words = (((Size)to | bytes) & 3) == 0;
  for (Size done = 0; done < bytes; done += has_words ? 4 : 1) {
    if (has_words) {
      ((unsigned*)to)[done / 4] = (value & 0xff) * 0x01010101U;
    } else {
      ((char*)to)[done] = (char)value;
    }
  }
  return to;
}

// Blocks are taken from the top of a stack, which shrinks once its top is free.
typedef struct Block {
  struct Block* below;
  Size bytes;
  Size is_free;
  Size padding;
} Block;

static Block* top;

void* malloc(Size bytes) {
  char* const start = top == 0 ? ulpscope_heap : (char*)(top + 1) + (top->bytes + 15) / 16 * 16;
  if (bytes > sizeof ulpscope_heap ||
      start + sizeof(Block) + bytes > ulpscope_heap + sizeof ulpscope_heap) {
    ulpscope_out_of_memory();
  }
  ((Block*)start)->below = top;
  top = (Block*)start;
  top->bytes = bytes;
  top->is_free = 0;
  return top + 1;
}

static Block* block_of(void* memory) {
  if ((Size)memory - (Size)ulpscope_heap >= sizeof ulpscope_heap) {
    ulpscope_moves_memory();
  }
  return (Block*)memory - 1;
}

void free(void* memory) {
  if (memory != 0) {
    block_of(memory)->is_free = 1;
  }
  while (top != 0 && top->is_free) {
    top = top->below;
  }
}

void* calloc(Size count, Size bytes) { return memset(malloc(count * bytes), 0, count * bytes); }

void* realloc(void* old, Size bytes) {
  const Size before = old == 0 ? 0 : block_of(old)->bytes;
  void* const memory = memmove(malloc(bytes), old, before < bytes ? before : bytes);
  free(old);
  return memory;
}

void* aligned_alloc(Size alignment, Size bytes) { return malloc(bytes); }

int memcmp(const void* a, const void* b, Size bytes) {
  for (Size index = 0; index < bytes; ++index) {
    const int gap = ((const unsigned char*)a)[index] - ((const unsigned char*)b)[index];
    if (gap != 0) {
      return gap;
    }
  }
  return 0;
}

Size strlen(const char* text) {
  Size length = 0;
  while (text[length] != 0) {
    ++length;
  }
  return length;
}

int strcmp(const char* a, const char* b) { return memcmp(a, b, strlen(a) + 1); }

// C++'s new and delete, for objects and for arrays.
void* _Znwm(Size bytes) { return malloc(bytes); }
void* _Znam(Size bytes) { return malloc(bytes); }
void _ZdlPv(void* memory) { free(memory); }
void _ZdlPvm(void* memory) { free(memory); }
void _ZdaPv(void* memory) { free(memory); }
void _ZdaPvm(void* memory) { free(memory); }

// For the static variables inside C++'s functions.
int __cxa_guard_acquire(const char* guard) { return *guard == 0; }
void __cxa_guard_release(char* guard) { *guard = 1; }
void __cxa_atexit(void) {}
void* const __dso_handle = 0;

// What is printed goes nowhere. The last three are std::cout, cerr and endl.
void* const stdout = 0;
void* const stderr = 0;
const char _ZSt4cout = 0;
const char _ZSt4cerr = 0;
const char _ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_ = 0;

#define LIBRARY(Real, f, mode)                                                               \
  Real _Complex __mul##mode##3(Real a, Real b, Real c, Real d) {                             \
    return __builtin_complex(a * c - b * d, a * d + b * c);                                  \
  }                                                                                          \
  Real _Complex __div##mode##3(Real a, Real b, Real c, Real d) {                             \
    const int is_flat = __builtin_fabs##f(c) >= __builtin_fabs##f(d);                        \
    const Real ratio = is_flat ? d / c : c / d;                                              \
    const Real size = is_flat ? d * ratio + c : c * ratio + d;                               \
    return __builtin_complex((is_flat ? b * ratio + a : a * ratio + b) / size,               \
                             (is_flat ? b - a * ratio : b * ratio - a) / size);              \
  }                                                                                          \
  Real round##f(Real), exp##f(Real), log##f(Real), sin##f(Real), cos##f(Real);               \
  Real hypot##f(Real, Real), atan2##f(Real, Real), ldexp##f(Real, Real);                     \
  Real trunc##f(Real), rint##f(Real), fmod##f(Real, Real), remainder##f(Real, Real);         \
  Real nearbyint##f(Real x) { return rint##f(x); }                                           \
  long lrint##f(Real x) { return (long)rint##f(x); }                                         \
  long llrint##f(Real x) { return (long)rint##f(x); }                                        \
  long llround##f(Real x) { return (long)round##f(x); }                                      \
  Real modf##f(Real x, Real* whole) { return x - (*whole = trunc##f(x)); }                   \
  void sincos##f(Real x, Real* sine, Real* cosine) {                                         \
    *sine = sin##f(x);                                                                       \
    *cosine = cos##f(x);                                                                     \
  }                                                                                          \
  Real remquo##f(Real x, Real y, int* quotient) {                                            \
    *quotient = (int)fmod##f(rint##f((x - remainder##f(x, y)) / y), 8);                      \
    return remainder##f(x, y);                                                               \
  }                                                                                          \
  Real frexp##f(Real x, int* power) {                                                        \
    const int is_ordinary = x != 0 && x - x == 0;                                            \
    for (*power = 0; is_ordinary && __builtin_fabs##f(x) >= 1; ++*power) {                   \
      x /= 2;                                                                                \
    }                                                                                        \
    for (; is_ordinary && 2 * __builtin_fabs##f(x) < 1; --*power) {                          \
      x *= 2;                                                                                \
    }                                                                                        \
    return x;                                                                                \
  }                                                                                          \
  long lround##f(Real x) { return (long)round##f(x); }                                       \
  Real scalbn##f(Real x, int n) { return ldexp##f(x, (Real)n); }                             \
  Real cabs##f(Real _Complex z) { return hypot##f(__real__ z, __imag__ z); }                 \
  Real _Complex cexp##f(Real _Complex z) {                                                   \
    const Real size = exp##f(__real__ z);                                                    \
    return __builtin_complex(size * cos##f(__imag__ z), size * sin##f(__imag__ z));          \
  }                                                                                          \
  Real _Complex clog##f(Real _Complex z) {                                                   \
    return __builtin_complex(log##f(cabs##f(z)), atan2##f(__imag__ z, __real__ z));          \
  }                                                                                          \
  Real _Complex csqrt##f(Real _Complex z) {                                                  \
    const Real larger = __builtin_sqrt##f((cabs##f(z) + __builtin_fabs##f(__real__ z)) / 2); \
    const Real smaller = larger == 0 ? 0 : __builtin_fabs##f(__imag__ z) / (2 * larger);     \
    return __builtin_complex(                                                                \
        __real__ z < 0 ? smaller : larger,                                                   \
        __builtin_copysign##f(__real__ z < 0 ? larger : smaller, __imag__ z));               \
  }

LIBRARY(float, f, sc)
LIBRARY(double, , dc)
