// What operations.h needs from an OpenCL device. It and the list of kernels are appended to this.
typedef long Index;
typedef uchar boolean;
typedef char i8;
typedef uchar u8;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;
typedef float f32;

#ifdef cl_khr_fp64
typedef double f64;
#endif

#ifdef ULPSCOPE_HAS_F16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
typedef half f16;
#else
typedef ushort f16;  // Every device converts it, with vload_half and vstore_half.
#endif

#define ULPSCOPE_FUNCTION static inline
#define ULPSCOPE_MEMORY __global
#define Operand(value) ((Operand)(value))
#define narrowed(value) (value)

// Each kernel is launched with at least one work-item a case.
#define ULPSCOPE_KERNEL(symbol, T, R, arity, ...)                               \
  __kernel void symbol(Index stride, __global const T* in, __global R* out) { \
    typedef T Operand;                                                          \
    typedef R Result;                                                           \
    const Index i = get_global_id(0);                                           \
    if (i < stride) {                                                           \
      ULPSCOPE_CASE(arity, __VA_ARGS__);                                        \
    }                                                                           \
  }

#define ULPSCOPE_PRODUCT(symbol, statement)                                         \
  __kernel void symbol(Index stride, __global const f32* in, __global f32* out) { \
    const Index i = get_global_id(0);                                               \
    if (i < stride) {                                                               \
      statement;                                                                    \
    }                                                                               \
  }
#define op_dot out[i] = dot_product(in + i, stride)
#define op_matmul if (i % tile_columns == 0) product_row(in + i, stride, out + i)

#define ULPSCOPE_USER_CASES(symbol) \
  __kernel void symbol(Index count, __global const u64* in, __global u64* out) { \
    const Index i = get_global_id(0); \
    if (i < count) { \
      ulpscope_user_case(count, in + i, out + i); \
    } \
  }
