// What compiled Fortran asks of gfortran's library, for the exact values alone. It follows
// c_runtime.c and fortran_descriptor.h.

void _gfortran_reshape_with_pad_or_order(void);

int _gfortran_compare_string(Size a_length, const unsigned char* a, Size b_length,
                             const unsigned char* b) {
  for (Size index = 0; index < a_length || index < b_length; ++index) {
    const int gap = (index < a_length ? a[index] : ' ') - (index < b_length ? b[index] : ' ');
    if (gap != 0) {
      return gap < 0 ? -1 : 1;
    }
  }
  return 0;
}

Size _gfortran_string_len_trim(Size length, const char* text) {
  while (length > 0 && text[length - 1] == ' ') {
    --length;
  }
  return length;
}

void _gfortran_string_trim(Size* length, char** trimmed, Size text_length, const char* text) {
  *length = _gfortran_string_len_trim(text_length, text);
  *trimmed = *length == 0 ? 0 : memmove(malloc(*length), text, *length);
}

void _gfortran_concat_string(Size length, char* both, Size a_length, const char* a, Size b_length,
                             const char* b) {
  for (Size index = 0; index < length; ++index) {
    both[index] = index < a_length              ? a[index]
                  : index - a_length < b_length ? b[index - a_length]
                                                : ' ';
  }
}

typedef struct {
  const unsigned char* low;
  Size low_length;
  const unsigned char* high;
  Size high_length;
  int number;
} Case;

int _gfortran_select_string(const Case* cases, int count, const unsigned char* text, Size length) {
  int otherwise = -1;
  for (const Case* one = cases; one < cases + count; ++one) {
    if (one->low == 0 && one->high == 0) {
      otherwise = one->number;
    } else if ((one->low == 0 ||
                _gfortran_compare_string(one->low_length, one->low, length, text) <= 0) &&
               (one->high == 0 ||
                _gfortran_compare_string(length, text, one->high_length, one->high) <= 0)) {
      return one->number;
    }
  }
  return otherwise;
}

static long length_of(const Descriptor* array) {
  long length = 1;
  for (int axis = 0; axis < array->rank; ++axis) {
    length *= extent_of(array, axis);
  }
  return length;
}

// By its place in the order of the elements.
static char* element_of(const Descriptor* array, long index) {
  long offset = 0;
  for (int axis = 0; axis < array->rank; ++axis) {
    offset += index % extent_of(array, axis) * array->dimension[axis].stride;
    index /= extent_of(array, axis);
  }
  return array->data + offset * array->element_bytes;
}

// Gives a result its shape and memory, unless it has them.
static void prepare(Descriptor* result, const Descriptor* like, int rank, const long* extents) {
  if (result->data == 0) {
    for (int axis = 0; axis < rank; ++axis) {
      result->dimension[axis].lower = 0;
      result->dimension[axis].upper = extents[axis] - 1;
    }
    result->data =
        malloc(describe(result, rank, like->element_bytes, like->type) * like->element_bytes);
  }
}

void* _gfortran_internal_pack(const Descriptor* array) {
  const long length = length_of(array);
  const long bytes = array->element_bytes;
  int has_gaps = 0;
  for (long axis = 0, stride = 1; axis < array->rank; stride *= extent_of(array, (int)axis++)) {
    has_gaps |= array->dimension[axis].stride != stride;
  }
  if (array->data == 0 || !has_gaps) {
    return array->data;
  }
  char* const packed = malloc(length * bytes);
  for (long index = 0; index < length; ++index) {
    memmove(packed + index * bytes, element_of(array, index), bytes);
  }
  return packed;
}

void _gfortran_internal_unpack(const Descriptor* array, const char* packed) {
  for (long index = 0, length = length_of(array); index < length; ++index) {
    memmove(element_of(array, index), packed + index * array->element_bytes, array->element_bytes);
  }
}

void _gfortran_spread(Descriptor* result, const Descriptor* source, const long* along,
                      const long* copies) {
  long extents[16];
  long inner = 1;
  for (int axis = 0; axis <= source->rank; ++axis) {
    extents[axis] = axis == *along - 1 ? *copies : extent_of(source, axis - (axis >= *along));
    inner *= axis < *along - 1 ? extents[axis] : 1;
  }
  prepare(result, source, source->rank + 1, extents);
  for (long index = 0, length = length_of(result); index < length; ++index) {
    memmove(element_of(result, index),
            element_of(source, index % inner + index / inner / *copies * inner),
            source->element_bytes);
  }
}

// Without `pad` and `order`, which ulpscope cannot follow.
void _gfortran_reshape(Descriptor* result, const Descriptor* source, const Descriptor* shape,
                       const Descriptor* pad, const Descriptor* order) {
  if (pad != 0 || order != 0) {
    _gfortran_reshape_with_pad_or_order();
  }
  long extents[16];
  for (int axis = 0; axis < extent_of(shape, 0); ++axis) {
    extents[axis] = *(long*)element_of(shape, axis);
  }
  prepare(result, source, (int)extent_of(shape, 0), extents);
  for (long index = 0, length = length_of(result); index < length; ++index) {
    memmove(element_of(result, index), element_of(source, index), source->element_bytes);
  }
}

void _gfortran_cshift0_4(Descriptor* result, const Descriptor* source, const int* shift,
                         const int* along) {
  const int shifted = along == 0 ? 0 : *along - 1;
  long extents[16];
  long inner = 1;
  for (int axis = 0; axis < source->rank; ++axis) {
    extents[axis] = extent_of(source, axis);
    inner *= axis < shifted ? extents[axis] : 1;
  }
  prepare(result, source, source->rank, extents);
  for (long index = 0, length = length_of(source), n = extents[shifted]; index < length; ++index) {
    const long place = index / inner % n;
    memmove(element_of(result, index),
            element_of(source, index + (((place + *shift) % n + n) % n - place) * inner),
            source->element_bytes);
  }
}

void _gfortran_ieee_procedure_entry(void) {}
void _gfortran_ieee_procedure_exit(void) {}

// As libgcc and gfortran's library raise to a whole power.
#define POWER(name, Base, Exponent, before, after)      \
  Base name(Base x, Exponent n) {                       \
    x = n < 0 ? before : x;                             \
    Base y = n % 2 != 0 ? x : 1;                        \
    for (Exponent rest = n / 2; rest != 0; rest /= 2) { \
      x *= x;                                           \
      if (rest % 2 != 0) {                              \
        y *= x;                                         \
      }                                                 \
    }                                                   \
    return n < 0 ? after : y;                           \
  }

POWER(_gfortran_pow_i4_i4, int, int, 1 / x, y)
POWER(_gfortran_pow_i8_i8, long, long, 1 / x, y)
POWER(_gfortran_pow_i8_i4, long, int, 1 / x, y)

// An optimising GCC makes the nth power of the powers `part[n]` and n - `part[n]`.
static const int part[] = {0, 1, 1, 2, 2, 3, 3, 4, 4, 6, 5, 6, 6, 10, 7, 9, 8};

#define FOR_REAL(Real, f, kind, mode)                                                       \
  POWER(__powi##mode##2, Real, int, x, 1 / y)                                               \
  POWER(_gfortran_pow_r##kind##_i8, Real, long, 1 / x, y)                                   \
  POWER(_gfortran_pow_c##kind##_i4, Real _Complex, int, 1 / x, y)                           \
  Real ulpscope_known_powi##mode##2(Real x, int n) {                                        \
    const int size = n < 0 ? -n : n;                                                        \
    if (size == 0 || size > 16) {                                                           \
      return __powi##mode##2(x, n);                                                         \
    }                                                                                       \
    Real powers[17];                                                                        \
    powers[1] = x;                                                                          \
    for (int next = 2; next <= size; ++next) {                                              \
      powers[next] = powers[next - part[next]] * powers[part[next]];                        \
    }                                                                                       \
    return n < 0 ? 1 / powers[size] : powers[size];                                         \
  }                                                                                         \
  void _gfortran_matmul_r##kind(Descriptor* c, const Descriptor* a, const Descriptor* b) {  \
    const long inner = extent_of(b, 0);                                                     \
    const long rows = a->rank == 1 ? 1 : extent_of(a, 0);                                   \
    const long extents[] = {rows, b->rank == 1 ? 1 : extent_of(b, 1)};                      \
    prepare(c, a, a->rank + b->rank - 2, extents + (a->rank == 1));                         \
    for (long index = 0; index < rows * extents[1]; ++index) {                              \
      Real sum = 0;                                                                         \
      const Real* x = (Real*)element_of(a, index % rows);                                   \
      const Real* y = (Real*)element_of(b, index / rows * inner);                           \
      for (long k = 0; k < inner; ++k) {                                                    \
        sum += x[k * a->dimension[a->rank - 1].stride] * y[k * b->dimension[0].stride];     \
      }                                                                                     \
      *(Real*)element_of(c, index) = sum;                                                   \
    }                                                                                       \
  }                                                                                         \
  void _gfortran_reshape_r##kind(Descriptor* result, Descriptor* source, Descriptor* shape, \
                                 Descriptor* pad, Descriptor* order) {                      \
    _gfortran_reshape(result, source, shape, pad, order);                                   \
  }

FOR_REAL(float, f, 4, sf)
FOR_REAL(double, , 8, df)
