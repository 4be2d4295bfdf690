#pragma once

#include "src/commands/check/record/record.h"
#include "src/commands/common/record_fields.h"

namespace ulpscope::check {

template <class Visitor>
void fields(Visitor& field, StudyRequest& request) {
  field("accumulators", request.accumulators);
  field("instructions", request.instructions);
  field("cases", request.cases);
  field("size", request.size);
  field("methods", request.methods);
  field("conditions", request.conditions);
  field("terms", request.terms);
  field("repeat", request.repeat);
  field("matrices", request.matrices);
}

template <class Visitor>
void fields(Visitor& field, Agreement& agreement) {
  field("first", agreement.first);
  field("second", agreement.second);
  field("op", agreement.op);
  field("family", agreement.family);
  field("format", agreement.format);
  field("rounding", agreement.rounding);
  field("cases", agreement.cases);
  field("identical", agreement.identical);
  field("equal_in_value", agreement.equal_in_value);
  field("first_nearer", agreement.first_nearer);
  field("second_nearer", agreement.second_nearer);
  field("neither_nearer", agreement.neither_nearer);
  field("witness", agreement.witness);
}

template <class Visitor>
void fields(Visitor& field, Request& request) {
  field("targets", request.targets);
  field("ops", request.ops);
  field("formats", request.formats);
  field("roundings", request.roundings);
  field("vectors", request.vectors);
  field("level", request.level);
  field("max_ulp", request.max_ulp);
  field("config", request.config);
  field.flatten("accumulators", request.study);
}

template <class Visitor>
void fields(Visitor& field, Change& change) {
  field("target", change.target);
  field("op", change.op);
  field("format", change.format);
  field("rounding", change.rounding);
  field("variant", change.variant);
  field("differences", change.differences);
}

template <class Visitor>
void fields(Visitor& field, BaselineComparison& comparison) {
  field("file", comparison.file);
  field("compared", comparison.compared);
  field("not_in_baseline", comparison.not_in_baseline);
  field("environment_changes", comparison.environment_changes);
  field("changes", comparison.changes);
}

template <class Visitor>
void fields(Visitor& field, Record& record) {
  field("environment", record.environment);
  field("request", record.request);
  field("interrupted", record.interrupted);
  field("results", record.results);
  field("agreement", record.agreement);
  field("skipped", record.skipped);
  field("baseline", record.baseline);
}

}  // namespace ulpscope::check
