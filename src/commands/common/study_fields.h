#pragma once

#include "src/commands/common/study.h"
#include "src/output/json_fields.h"

namespace ulpscope {

template <class Visitor>
void fields(Visitor& field, Probe& probe) {
  field("name", probe.name);
  field("finding", probe.finding);
  field("value", probe.value);
  field("witnesses", probe.witnesses);
}

template <class Visitor>
void fields(Visitor& field, TensorFacts& facts) {
  field("instruction", facts.instruction);
  field("accumulator", facts.accumulator);
  field("model", facts.model);
  field("evidence", facts.evidence);
  field("model_mismatches", facts.model_mismatches);
  field("probes", facts.probes);
}

template <class Visitor>
void fields(Visitor& field, ProductFacts& facts) {
  field("size", facts.size);
  field("operands", facts.operands);
  field("operand_error", facts.operand_error);
  field("accumulation_error", facts.accumulation_error);
  field("accumulation", facts.accumulation);
  field("replayed", facts.replayed);
}

template <class Visitor>
void fields(Visitor& field, ReductionFacts& facts) {
  field("method", facts.method);
  field("terms", facts.terms);
  field("condition", facts.condition);
  field("launches", facts.launches);
  field("repeat", facts.repeat);
  field("reproducibility", facts.reproducibility);
  field("distinct_results", facts.distinct_results);
  field("spread_ulps", facts.spread_ulps);
  field("depends_on_order", facts.depends_on_order);
  field("flushes_subnormals", facts.flushes_subnormals);
  field("seconds", facts.seconds);
  field("same_bits_as", facts.same_bits_as);
}

template <class Visitor>
void fields(Visitor& field, Study& study) {
  field("variant", study.variant);
  field("max_scaled_error", study.max_scaled_error);
  field.flatten("instruction", study.tensor);
  field.flatten("size", study.product);
  field.flatten("method", study.reduction);
}

}  // namespace ulpscope
