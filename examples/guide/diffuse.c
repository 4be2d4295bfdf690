// One step of heat conduction along a rod whose ends are held.
void diffuse(double* temperature, int n) {
  for (int i = 1; i < n - 1; ++i) {
    temperature[i] += (temperature[i - 1] - 2 * temperature[i] + temperature[i + 1]) / 10;
  }
}
