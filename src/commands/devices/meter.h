#pragma once

#include "reference/format.h"
#include "src/commands/devices/device_under_test.h"

namespace ulpscope::devices {

/// Times work on a device.
struct Meter {
  DeviceUnderTest& tested;
  double seconds;
  double rest = 0;  // Seconds of idling before each step.

  /// Warms up, then takes samples for `seconds`, five at least. Fills in the rates and conditions
  /// of `blank`, which is verified unless a step logs an error. Throws `Interrupted` after Ctrl-C.
  Measurement measure(Measurement blank, const Step& step) const;

  /// Adds that unit's peak at the clock that was seen.
  void add_peak(Measurement& measurement, std::string_view unit) const;
};

/// A large matrix product through cuBLASLt, with its error against the product of the binary32
/// matrices that were rounded to `format`.
Measurement measure_product(const Meter& meter, const Format& format);

/// The speed and error of some binary32 functions, as built in that mode.
std::vector<Measurement> measure_mode(const Meter& meter, const std::string& mode);

}  // namespace ulpscope::devices
