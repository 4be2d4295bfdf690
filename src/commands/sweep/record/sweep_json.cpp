#include "src/commands/common/record_fields.h"
#include "src/commands/sweep/checkpoint.h"
#include "src/commands/sweep/record/sweep_record.h"
#include "support/hash.h"

namespace ulpscope::sweep {

template <class Visitor>
void fields(Visitor& field, Maximum& maximum) {
  field("value", maximum.value);
  field("witness", maximum.witness);
  field("at_most", maximum.at_most);
}

template <class Visitor>
void fields(Visitor& field, ResultClass& part) {
  field("cases", part.cases);
  field("misrounded", part.misrounded);
  field("max_ulp_error", part.max_ulp_error);
}

template <class Visitor>
void fields(Visitor& field, HistogramBin& bin) {
  field("ulp_distance", bin.ulp_distance);
  field("count", bin.count);
}

template <class Visitor>
void fields(Visitor& field, Binade& binade) {
  field("first", binade.first);
  field("input", binade.input);
  field("max_ulp_error", binade.max_ulp_error);
}

template <class Visitor>
void fields(Visitor& field, Profile& profile) {
  field("bin_size", profile.bin_size);
  field("inputs", profile.inputs);
  field("errors", profile.errors);
  field("allowed", profile.allowed);
}

template <class Visitor>
void fields(Visitor& field, Monotonicity& monotonicity) {
  field("faults", monotonicity.faults);
  field("inputs", monotonicity.inputs);
  field("results", monotonicity.results);
}

template <class Visitor>
void fields(Visitor& field, BoundVerdict& verdict) {
  field("bound", verdict.bound);
  field("bound_source", verdict.source);
  field("bound_verdict", verdict.verdict);
  field("bound_witness", verdict.witness);
}

template <class Visitor>
void fields(Visitor& field, ToleranceVerdict& verdict) {
  field("max_ulp", verdict.max_ulp);
  field("holds", verdict.holds);
  field("low", verdict.low);
  field("high", verdict.high);
}

template <class Visitor>
void fields(Visitor& field, Census& census) {
  field("misrounded", census.misrounded);
  field("bit_sum", census.bit_sum);
  field("normal", census.normal);
  field("subnormal", census.subnormal);
  field("flushed", census.flushed);
  field("special_value_faults", census.special_value_faults);
  field("max_absolute_error", census.max_absolute_error);
  field("max_relative_error", census.max_relative_error);
  field("monotonicity", census.monotonicity);
  field("histogram", census.histogram);
  field("binades", census.binades);
  field("profile", census.profile);
  field("audited", census.audited);
}

template <class Visitor>
void fields(Visitor& field, SweepResult& result) {
  field("target", result.target);
  field("origin", result.origin);
  field("op", result.op);
  field("format", result.format);
  field("result_format", result.result_format);
  field("rounding", result.rounding);
  field("function", result.function);
  field("cases", result.cases);
  field("exhaustive", result.exhaustive);
  field("may_be_uncertain", result.may_be_uncertain);
  field("lower_bound", result.lower_bound);
  field("max_ulp_error", result.max_ulp_error);
  field("max_ulp_distance", WholeNumber{result.max_ulp_distance});
  field("worst", result.worst);
  field("deviations", result.deviations);
  field.flatten("bound", result.bound);
  field("tolerance", result.tolerance);
  field.flatten("bit_sum", result.census);
  field("failure", result.failure);
  field("differs_from_twins", result.differs_from_twins);
}

template <class Visitor>
void fields(Visitor& field, Disagreement& disagreement) {
  field("first", disagreement.first);
  field("second", disagreement.second);
  field("op", disagreement.op);
  field("format", disagreement.format);
  field("cases", disagreement.cases);
  field("differing", disagreement.differing);
  field("witness", disagreement.witness);
}

template <class Visitor>
void fields(Visitor& field, FunctionOutcome& outcome) {
  field("results", outcome.results);
  field("agreement", outcome.agreement);
}

template <class Visitor>
void fields(Visitor& field, SweepRequest& request) {
  field("ops", request.ops);
  field("targets", request.targets);
  field("format", request.format);
  field("rounding", request.rounding);
  field("range", request.range);
  field("source", request.source);
  field("function", request.function);
  field("max_ulp", request.max_ulp);
  field("seconds", request.seconds);
  field("cases", request.cases);
  field("config", request.config);
}

template <class Visitor>
void fields(Visitor& field, WorkShare& share) {
  field("target", share.target);
  field("part", share.part);
  field("platform", share.platform);
  field("device", share.device);
  field("inputs", share.inputs);
  field("left_out", share.left_out);
}

template <class Visitor>
void fields(Visitor& field, RunCondition& condition) {
  field("name", condition.name);
  field("value", condition.value);
}

template <class Visitor>
void fields(Visitor& field, TaskOutcome& task) {
  field("place", task.place);
  field("outcome", task.outcome);
  field("blocks", task.blocks);
}

template <class Visitor>
void fields(Visitor& field, Shard& shard) {
  field("index", shard.index);
  field("count", shard.count);
  field("all", shard.all);
  field("against", shard.against);
  field("filter", shard.filter);
  field("conditions", shard.conditions);
  field("tasks", shard.tasks);
  field("checksum", shard.checksum);
  field("outcomes", shard.outcomes);
}

template <class Visitor>
void fields(Visitor& field, SweepRecord& record) {
  field("environment", record.environment);
  field("request", record.request);
  field("interrupted", record.interrupted);
  field("results", record.results);
  field("agreement", record.agreement);
  field("skipped", record.skipped);
  field("shares", record.shares);
  field("shard", record.shard);
}

template <class Visitor>
void fields(Visitor& field, CheckpointEntry& entry) {
  field("function", entry.function);
  field("outcome", entry.outcome);
  field("blocks", entry.blocks);
}

template <class Visitor>
void fields(Visitor& field, CheckpointHeader& header) {
  field("schema", header.schema);
  field("command", header.command);
  field("run", header.run);
  field("checksum", header.checksum);
  field("entries", header.entries);
  field("code", header.code);
}

std::string checksum_of(const Shard& shard) {
  auto text = fmt::format("{}/{}", shard.index, shard.count);
  for (const auto& [place, outcome, blocks] : shard.outcomes) {
    text += fmt::format(
        " {} {}", place,
        JsonWriter::write(outcome).dump(-1, ' ', false, Json::error_handler_t::replace));
    for (const auto& words : blocks) {
      text += fmt::format(" {}", hash64(std::as_bytes(std::span(words))));
    }
  }
  return fingerprint(text);
}

std::string header_as_line(const CheckpointHeader& header) {
  return JsonWriter::write(header).dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

CheckpointHeader header_from_line(const std::string& line) {
  CheckpointHeader header;
  JsonReader::read(parse_json(line), "checkpoint", header);
  return header;
}

}  // namespace ulpscope::sweep

namespace ulpscope {

template std::string record_as_json(const sweep::SweepRecord&);
template sweep::SweepRecord record_from_json(const std::string&);

}  // namespace ulpscope
