#include "src/commands/common/record_fields.h"
#include "src/commands/devices/devices_record.h"

namespace ulpscope::devices {

template <class Visitor>
void fields(Visitor& field, Peak& peak) {
  field("unit", peak.unit);
  field("format", peak.format);
  field("per_clock", peak.per_clock);
  field("dense_tera_ops", peak.dense_tera_ops);
  field("sparse_tera_ops", peak.sparse_tera_ops);
}

template <class Visitor>
void fields(Visitor& field, Claim& claim) {
  field("format", claim.format);
  field("claim", claim.claim);
  field("claimed", claim.claimed);
  field("observed", claim.observed);
  field("op", claim.op);
  field("witness", claim.witness);
}

template <class Visitor>
void fields(Visitor& field, Conditions& conditions) {
  field("mhz", conditions.mhz);
  field("lowest_mhz", conditions.lowest_mhz);
  field("highest_celsius", conditions.highest_celsius);
  field("highest_watts", conditions.highest_watts);
  field("throttling", conditions.throttling);
  field("throttled_share", conditions.throttled_share);
  field("ecc_corrected", conditions.ecc_corrected);
  field("ecc_uncorrected", conditions.ecc_uncorrected);
}

template <class Visitor>
void fields(Visitor& field, Measurement& measurement) {
  field("test", measurement.test);
  field("format", measurement.format);
  field("mode", measurement.mode);
  field("counts", measurement.counts);
  field("rate", measurement.rate);
  field("best", measurement.best);
  field("sustained", measurement.sustained);
  field("noise", measurement.noise);
  field("samples", measurement.samples);
  field("peak", measurement.peak);
  field("verified", measurement.verified);
  field("relative_error", measurement.relative_error);
  field("max_ulp_error", measurement.max_ulp_error);
  field("conditions", measurement.conditions);
}

template <class Visitor>
void fields(Visitor& field, WrongResult& wrong) {
  field("unit", wrong.unit);
  field("place", wrong.place);
  field("got", wrong.got);
  field("expected", wrong.expected);
}

template <class Visitor>
void fields(Visitor& field, UnitErrors& unit) {
  field("unit", unit.unit);
  field("errors", unit.errors);
}

template <class Visitor>
void fields(Visitor& field, LoadReport& report) {
  field("load", report.load);
  field("format", report.format);
  field("seconds", report.seconds);
  field("work", report.work);
  field("errors", report.errors);
  field("by_unit", report.by_unit);
  field("first", report.first);
}

template <class Visitor>
void fields(Visitor& field, Burn& burn) {
  field("seconds", burn.seconds);
  field("memory_bytes", burn.memory_bytes);
  field("loads", burn.loads);
  field("conditions", burn.conditions);
  field("failure", burn.failure);
}

template <class Visitor>
void fields(Visitor& field, Device& device) {
  field("target", device.target);
  field("kind", device.kind);
  field("origin", device.origin);
  field("name", device.name);
  field("type", device.type);
  field("platform", device.platform);
  field("capability", device.capability);
  field("driver", device.driver);
  field("memory_bytes", device.memory_bytes);
  field("memory_bytes_per_second", device.memory_bytes_per_second);
  field("ecc", device.ecc);
  field("formats", device.formats);
  field("compute_units", device.compute_units);
  field("mhz", device.mhz);
  field("lanes", device.lanes);
  field("warp_size", device.warp_size);
  field("resident_threads", device.resident_threads);
  field("peaks", device.peaks);
  field("notes", device.notes);
  field("claims", device.claims);
  field("measurements", device.measurements);
  field("burn", device.burn);
}

template <class Visitor>
void fields(Visitor& field, DevicesRecord& record) {
  field("command", record.full_command);
  field("environment", record.environment);
  field("injected", record.injected);
  field("interrupted", record.interrupted);
  field("devices", record.devices);
  field("skipped", record.skipped);
}

}  // namespace ulpscope::devices

namespace ulpscope {

template std::string record_as_json(const devices::DevicesRecord&);
template devices::DevicesRecord record_from_json(const std::string&);

}  // namespace ulpscope
