// How gfortran 8 and later describes an array whose shape is known only at run time.
typedef struct {
  long stride, lower, upper;
} Dimension;

typedef struct {
  char* data;
  long offset;
  long element_bytes;
  int version;
  signed char rank, type;
  short attribute;
  long span;
  Dimension dimension[];
} Descriptor;

static inline long extent_of(const Descriptor* array, int axis) {
  const long extent = array->dimension[axis].upper - array->dimension[axis].lower + 1;
  return extent < 0 ? 0 : extent;
}

// Fills in all that follows from the bounds, for an array without gaps. Returns its length.
static inline long describe(Descriptor* array, int rank, long element_bytes, int type) {
  long length = 1;
  array->offset = 0;
  array->element_bytes = array->span = element_bytes;
  array->version = array->attribute = 0;
  array->rank = (signed char)rank;
  array->type = (signed char)type;
  for (int axis = 0; axis < rank; ++axis) {
    array->dimension[axis].stride = length;
    array->offset -= length * array->dimension[axis].lower;
    length *= extent_of(array, axis);
  }
  return length;
}
