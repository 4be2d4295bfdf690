// A rod cools from one end, and one of its thermometers is broken.
#include <math.h>
#include <stdio.h>

enum { points = 64, steps = 2000 };

double mean(const double* x, int n);
void diffuse(double* temperature, int n);

int main(void) {
  double temperature[points] = {0};
  for (int i = 1; i < points; ++i) {
    temperature[i] = 300;
  }
  for (int step = 0; step < steps; ++step) {
    diffuse(temperature, points);
  }
  temperature[7] = NAN;
  printf("mean temperature %.15g\n", mean(temperature, points));
}
