#include "src/commands/devices/meter.h"

#include <algorithm>
#include <chrono>
#include <thread>

#include "support/context.h"

namespace ulpscope::devices {

Measurement Meter::measure(Measurement blank, const Step& step) const {
  blank.verified = true;
  std::vector<double> rates;
  std::vector<Reading> readings;
  // The warm-up loads the code, raises the clock and lets a paced step find its length.
  for (const auto& [duration, least] : {std::pair{seconds / 4, 4U}, {seconds, 5U}}) {
    rates.clear();
    readings.clear();
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(duration);
    while (rates.size() < least || std::chrono::steady_clock::now() < end) {
      throw_if_interrupted();
      std::this_thread::sleep_for(std::chrono::duration<double>(rest));
      const Work work = step();
      blank.verified = blank.verified && work.log.errors == 0;
      rates.push_back(work.amount / work.seconds);
      readings.push_back(tested.read_sensors());
    }
  }
  std::ranges::sort(rates);
  blank.samples = rates.size();
  blank.rate = rates[rates.size() / 2];
  blank.best = rates.back();
  blank.noise = (rates[rates.size() * 3 / 4] - rates[rates.size() / 4]) / blank.rate;
  blank.conditions = conditions_in(readings);
  return blank;
}

void Meter::add_peak(Measurement& measurement, std::string_view unit) const {
  const Device& device = tested.device();
  for (const Peak& peak : device.peaks) {
    if (peak.unit == unit && peak.format == measurement.format) {
      measurement.peak = static_cast<double>(device.compute_units * peak.per_clock) *
                         measurement.conditions.mhz.value_or(device.mhz) * 1e6;
    }
  }
}

}  // namespace ulpscope::devices
