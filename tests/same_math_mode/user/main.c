// Succeeds only with the same math functions, which have one NaN where the C library keeps its operand.
#include <math.h>
#include <stdint.h>
#include <string.h>

int main(void) {
  volatile double operand = -NAN;
  const double result = exp(operand);
  uint64_t bits = 0;
  memcpy(&bits, &result, sizeof bits);
  return bits != 0x7ff8000000000000;
}
