#include "src/commands/common/record_fields.h"
#include "src/commands/explain/explain_record.h"

namespace ulpscope::explain {

template <class Visitor>
void fields(Visitor& field, Digits& digits) {
  field("decimal", digits.decimal);
  field("complete", digits.complete);
}

template <class Visitor>
void fields(Visitor& field, Cut& cut) {
  field("kept", cut.kept);
  field("exponent", cut.exponent);
  field("guard", cut.guard);
  field("round", cut.round);
  field("sticky", cut.sticky);
}

template <class Visitor>
void fields(Visitor& field, Delivery& delivery) {
  field("format", delivery.format);
  field("bits", delivery.bits);
  field("unrounded", delivery.unrounded);
  field("cut", delivery.cut);
  field("decision", delivery.decision);
  field("flags", delivery.flags);
  field("ulp_error", delivery.ulp_error);
}

template <class Visitor>
void fields(Visitor& field, StoredValue& value) {
  field("name", value.name);
  fields(field, value.delivery);
  field("class", value.category);
  field("decimal", value.decimal);
  field("error", value.error);
  field("relative_error", value.relative_error);
  field("ulp_exponent", value.ulp_exponent);
  field("below", value.below);
  field("above", value.above);
}

template <class Visitor>
void fields(Visitor& field, Edge& edge) {
  field("input", edge.input);
  field("truncated", edge.truncated);
  field("saturated", edge.saturated);
  field("wrapped", edge.wrapped);
  field("flags", edge.flags);
  field("results", edge.results);
}

template <class Visitor>
void fields(Visitor& field, FormatFacts& facts) {
  field("format", facts.format);
  field("lowest", facts.lowest);
  field("largest", facts.largest);
  field("least_normal", facts.least_normal);
  field("least_subnormal", facts.least_subnormal);
  field("edges", facts.edges);
}

template <class Visitor>
void fields(Visitor& field, Step& step) {
  field("op", step.op);
  field("text", step.text);
  fields(field, step.delivery);
  field("cancelled_bits", step.cancelled_bits);
  field("absorbed", step.absorbed);
}

template <class Visitor>
void fields(Visitor& field, Evaluation& outcome) {
  field("target", outcome.target);
  field("origin", outcome.origin);
  field("got", outcome.got);
  field("flags", outcome.flags);
  field("ulp_error", outcome.ulp_error);
  field("steps", outcome.steps);
  field("parts_at", outcome.parts_at);
  field("causes", outcome.causes);
  field("notes", outcome.notes);
  field("documented", outcome.documented);
  field("uncertain", outcome.uncertain);
}

template <class Visitor>
void fields(Visitor& field, ExplainRequest& request) {
  field("subject", request.subject);
  field("assignments", request.assignments);
  field("targets", request.targets);
  field("formats", request.formats);
  field("rounding", request.rounding);
  field("accumulator", request.accumulator);
  field("instruction", request.instruction);
  field("source", request.source);
  field("function", request.function);
  field("config", request.config);
}

template <class Visitor>
void fields(Visitor& field, ExplainRecord& record) {
  field("environment", record.environment);
  field("request", record.request);
  field("expression", record.expression);
  field("format", record.format);
  field("result_format", record.result_format);
  field("exact", record.exact);
  field("exact_value", record.exact_value);
  field("as_written", record.as_written);
  field("as_written_ulp_error", record.as_written_ulp_error);
  field("flags", record.flags);
  field("values", record.values);
  field("formats", record.formats);
  field("steps", record.steps);
  field("fused", record.fused);
  field("results", record.results);
  field("skipped", record.skipped);
}

}  // namespace ulpscope::explain

namespace ulpscope {

template std::string record_as_json(const explain::ExplainRecord&);

}  // namespace ulpscope
