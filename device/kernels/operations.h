// The source under test, the same for every platform. An operation that is not here is a call of
// the C function of its name. The platform's header comes first, and supplies the types named after
// formats, ULPSCOPE_FUNCTION, `convert` and overloads of the C functions used below.
#pragma once

#define ULPSCOPE_OPERATION    \
  template <class R, class T> \
  ULPSCOPE_FUNCTION R

ULPSCOPE_OPERATION op_add(T a, T b) { return a + b; }
ULPSCOPE_OPERATION op_sub(T a, T b) { return a - b; }
ULPSCOPE_OPERATION op_mul(T a, T b) { return a * b; }
ULPSCOPE_OPERATION op_div(T a, T b) { return a / b; }
ULPSCOPE_OPERATION op_sqrt(T a) { return sqrt(a); }
ULPSCOPE_OPERATION op_fma(T a, T b, T c) { return fma(a, b, c); }
ULPSCOPE_OPERATION op_rcp(T a) { return T(1.0F) / a; }
ULPSCOPE_OPERATION op_neg(T a) { return -a; }
ULPSCOPE_OPERATION op_abs(T a) { return fabs(a); }

ULPSCOPE_OPERATION op_equal(T a, T b) { return a == b; }
ULPSCOPE_OPERATION op_not_equal(T a, T b) { return a != b; }
ULPSCOPE_OPERATION op_less(T a, T b) { return a < b; }
ULPSCOPE_OPERATION op_less_equal(T a, T b) { return a <= b; }
ULPSCOPE_OPERATION op_greater(T a, T b) { return a > b; }
ULPSCOPE_OPERATION op_greater_equal(T a, T b) { return a >= b; }

ULPSCOPE_OPERATION op_to(T a) { return convert(As<R>(), a); }
ULPSCOPE_OPERATION op_rint_to(T a) { return convert(As<R>(), rint(a)); }

ULPSCOPE_OPERATION op_mul_add(T a, T b, T c) { return a * b + c; }
ULPSCOPE_OPERATION op_mul_sub_mul(T a, T b, T c, T d) { return a * b - c * d; }
ULPSCOPE_OPERATION op_add_sub(T a, T b) { return (a + b) - a; }
ULPSCOPE_OPERATION op_div_const(T a) { return a / T(3.0F); }
ULPSCOPE_OPERATION op_self_compare(T a) { return a != a; }
ULPSCOPE_OPERATION op_add_zero(T a) { return a + T(0.0F); }

ULPSCOPE_OPERATION op_two_sum(T a, T b) {
  const T sum = a + b;
  const T b_part = sum - a;
  return (a - (sum - b_part)) + (b - b_part);
}

// Operands share one format, so the power arrives as a number.
ULPSCOPE_OPERATION op_ldexp(T a, T power) {
  const T limit = 40000;
  return ldexp(a, power != power   ? 0
                  : power > limit  ? static_cast<int>(limit)
                  : power < -limit ? static_cast<int>(-limit)
                                   : static_cast<int>(power));
}

ULPSCOPE_OPERATION op_frexp(T a) {
  int exponent = 0;
  return frexp(a, &exponent);
}

ULPSCOPE_OPERATION op_modf(T a) {
  T whole = 0;
  return modf(a, &whole);
}

// A case of dot or matmul is 16 values of a, then 16 of b. Operand k of case i is in[k * stride +
// i]. Each 128 matmul cases are a 16 x 8 result, row by row, so their rows and columns repeat.
enum : int { dot_length = 16, tile_rows = 16, tile_columns = 8, tile_size = 128 };

template <class Narrow>
ULPSCOPE_FUNCTION f32 dot_product(const f32* in, Index stride, Narrow narrow) {
  f32 sum = 0;
  for (int k = 0; k < dot_length; ++k) {
    sum += narrow(in[k * stride]) * narrow(in[(dot_length + k) * stride]);
  }
  return sum;
}

// One row of a matrix product, in the i-k-j order that needs no reassociation to vectorise.
template <class Narrow>
ULPSCOPE_FUNCTION void product_row(const f32* in, Index stride, f32* out, Narrow narrow) {
  f32 row[tile_columns] = {};
  for (int k = 0; k < dot_length; ++k) {
    const f32 a = narrow(in[k * stride]);
    for (int j = 0; j < tile_columns; ++j) {
      row[j] += a * narrow(in[(dot_length + k) * stride + j]);
    }
  }
  for (int j = 0; j < tile_columns; ++j) {
    out[j] = row[j];
  }
}
