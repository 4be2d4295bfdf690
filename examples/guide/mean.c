// The mean of a series with gaps, which are NaN, for docs/guide.md.
#include <math.h>

double mean(const double* x, int n) {
  double sum = 0;
  double lost = 0;
  int count = 0;
  for (int i = 0; i < n; ++i) {
    if (!isnan(x[i])) {
      const double term = x[i] - lost;
      const double next = sum + term;
      lost = (next - sum) - term;
      sum = next;
      ++count;
    }
  }
  return count > 0 ? sum / count : 0;
}
