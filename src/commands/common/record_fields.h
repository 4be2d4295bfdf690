#pragma once

#include "src/commands/common/result.h"
#include "src/commands/common/study_fields.h"
#include "src/output/json_fields.h"

namespace ulpscope {

template <class Visitor>
void fields(Visitor& field, Witness& witness) {
  field("inputs", witness.inputs);
  field("got", witness.got);
  field("expected", witness.expected);
  field("got_flags", witness.got_flags);
  field("expected_flags", witness.expected_flags);
  field("line", witness.line);
}

template <class Visitor>
void fields(Visitor& field, Variant& variant) {
  field("name", variant.name);
  field("count", variant.count);
  field("undocumented", variant.undocumented);
  field("source", variant.source);
  field("witness", variant.witness);
}

template <class Visitor>
void fields(Visitor& field, Deviation& deviation) {
  field("kind", deviation.kind);
  field("count", deviation.count);
  field("documented", deviation.documented);
  field("standard", deviation.standard);
  field("clause", deviation.clause);
  field("witness", deviation.witness);
  field("variants", deviation.variants);
}

template <class Visitor>
void fields(Visitor& field, FileMatch& match) {
  field("file", match.file);
  field("file_mismatches", match.file_mismatches);
  field("file_errors", match.file_errors);
  field("file_flag_mismatches", match.file_flag_mismatches);
  field("file_not_compared", match.file_not_compared);
  field("file_witness", match.file_witness);
}

template <class Visitor>
void fields(Visitor& field, ModelMatch& match) {
  field("platform", match.platform);
  field("cases", match.cases);
  field("differing", match.differing);
  field("witness", match.witness);
}

/// What ran, and where.
template <class Visitor>
void subject_fields(Visitor& field, Result& result) {
  field("target", result.target);
  field("origin", result.origin);
  field("op", result.op);
  field("family", result.family);
  field("format", result.format);
  field("result_format", result.result_format);
  field("rounding", result.rounding);
}

template <class Visitor>
void fields(Visitor& field, Result& result) {
  subject_fields(field, result);
  field("cases", result.cases);
  field("exhaustive", result.exhaustive);
  field("misrounded", result.misrounded);
  field("max_ulp_error", result.max_ulp_error);
  field("max_ulp_distance", WholeNumber{result.max_ulp_distance});
  field("worst", result.worst);
  field("bound", result.bound);
  field("bound_source", result.bound_source);
  field("deviations", result.deviations);
  field("inputs_digest", result.inputs_digest);
  field("results_digest", result.results_digest);
  field("failure", result.failure);
  field("differs_from_twins", result.differs_from_twins);
  field("uncertain", result.uncertain);
  field("model_match", result.model_match);
  field.flatten("file", result.file);
  field.flatten("variant", result.study);
}

template <class Visitor>
void fields(Visitor& field, Skipped& skipped) {
  field("target", skipped.target);
  field("reason", skipped.reason);
}

template <class Visitor>
void fields(Visitor& field, Compiler& compiler) {
  field("target", compiler.target);
  field("origin", compiler.origin);
  field("device", compiler.device);
  field("capability", compiler.capability);
  field("driver", compiler.driver);
  field("version", compiler.version);
  field("command", compiler.command);
  field("canary", compiler.canary);
  field("vector_math", compiler.vector_math);
  field("evidence", compiler.evidence);
  field("tininess", compiler.tininess);
  field("libm", compiler.libm);
}

template <class Visitor>
void fields(Visitor& field, Environment& environment) {
  field("ulpscope", environment.ulpscope);
  field("reference", environment.reference);
  field("cpu", environment.cpu);
  field("cpu_features", environment.cpu_features);
  field("libm", environment.libm);
  field("gpu", environment.gpu);
  field("capability", environment.capability);
  field("driver", environment.driver);
  field("toolkit", environment.toolkit);
  field("seed", environment.seed);
  field("compilers", environment.compilers);
}

}  // namespace ulpscope
