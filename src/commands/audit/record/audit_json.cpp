#include "src/commands/audit/record/audit_record.h"
#include "src/commands/common/record_fields.h"

namespace ulpscope::audit {

void to_json(Json& json, const BitsByName& values) {
  json = Json::object();
  for (const auto& [name, bits, is_array] : values.all) {
    json[name] = is_array ? Json(bits) : Json(bits.front());
  }
}

void from_json(const Json& json, BitsByName& values) {
  for (const auto& [name, bits] : json.items()) {
    values.all.push_back({name,
                          bits.is_array() ? bits.get<std::vector<std::string>>()
                                          : std::vector{bits.get<std::string>()},
                          bits.is_array()});
  }
}

template <class Visitor>
void fields(Visitor& field, SourcePlace& place) {
  field("file", place.file);
  field("line", place.line);
  field("column", place.column);
  field("text", place.text);
}

template <class Visitor>
void fields(Visitor& field, AuditNote& note) {
  field("kind", note.kind);
  field("text", note.text);
  field("place", note.place);
}

template <class Visitor>
void fields(Visitor& field, TargetResult& result) {
  field("target", result.target);
  field("origin", result.origin);
  field("got", result.got);
  field("outputs", result.outputs);
  field("failure", result.failure);
  field("ulp_error", result.ulp_error);
  field("nearest", result.nearest);
  field("uncertain", result.uncertain);
  field("beyond_spec", result.beyond_spec);
}

template <class Visitor>
void fields(Visitor& field, CauseExplanation& cause) {
  field("kind", cause.kind);
  field("variant", cause.variant);
  field("description", cause.description);
  field("standard", cause.standard);
  field("clause", cause.clause);
  field("targets", cause.targets);
  field("shown_by", cause.shown_by);
  field("flag", cause.flag);
  field("given_flag", cause.given_flag);
  field("switched_off_by", cause.switched_off_by);
  field("call", cause.call);
  field("routines", cause.routines);
  field("macros", cause.macros);
  field("place", cause.place);
  field("ordinary_share", cause.ordinary_share);
}

template <class Visitor>
void fields(Visitor& field, AuditWitness& witness) {
  field("function", witness.function);
  field("inputs", witness.inputs);
  field("output", witness.output);
  field("format", witness.format);
  field("exact", witness.exact);
  field("as_written", witness.as_written);
  field("results", witness.results);
  field("differs", witness.differs);
  field("is_finding", witness.is_finding);
  field("causes", witness.causes);
  field("explanations", witness.explanations);
  field("notes", witness.notes);
  field("replay", witness.replay);
}

template <class Visitor>
void fields(Visitor& field, Quality& quality) {
  field("judged", quality.judged);
  field("mean_ulp_error", quality.mean_ulp_error);
  field("max_ulp_error", quality.max_ulp_error);
  field("nanoseconds", quality.nanoseconds);
}

template <class Visitor>
void fields(Visitor& field, FixedTarget& change) {
  field("target", change.target);
  field("add", change.add);
  field("remove", change.remove);
  field("advice", change.advice);
  field("before", change.before);
  field("after", change.after);
}

template <class Visitor>
void fields(Visitor& field, AuditFix& fix) {
  field("function", fix.function);
  field("first", fix.first);
  field("second", fix.second);
  field("changes", fix.changes);
  field("cases", fix.cases);
  field("identical_before", fix.identical_before);
  field("identical_after", fix.identical_after);
  field("complete", fix.complete);
  field("remaining", fix.remaining);
}

template <class Visitor>
void fields(Visitor& field, AuditedParameter& parameter) {
  field("name", parameter.name);
  field("format", parameter.format);
  field("direction", parameter.direction);
  field("length", parameter.length);
  field("range", parameter.range);
}

template <class Visitor>
void fields(Visitor& field, SpecErrors& errors) {
  field("cases", errors.cases);
  field("beyond_tolerance", errors.beyond_tolerance);
  field("max_ulp_error", errors.max_ulp_error);
}

template <class Visitor>
void fields(Visitor& field, AuditedTarget& target) {
  field("target", target.target);
  field("origin", target.origin);
  field("cases", target.cases);
  field("differing", target.differing);
  field("beyond_tolerance", target.beyond_tolerance);
  field("class_changes", target.class_changes);
  field("max_ulp_distance", WholeNumber{target.max_ulp_distance});
  field("ordinary_cases", target.ordinary_cases);
  field("ordinary_beyond_tolerance", target.ordinary_beyond_tolerance);
  field("crashes", target.crashes);
  field("timeouts", target.timeouts);
  field("uncertain", target.uncertain);
  field("failure", target.failure);
  field("integer_changes", target.integer_changes);
  field("spec", target.spec);
}

template <class Visitor>
void fields(Visitor& field, StudiedBuild& build) {
  fields(field, build.comparison);
  field("group", build.group);
  field("within_tolerance", build.within_tolerance);
  fields(field, build.quality);
  field("fastest_of_group", build.fastest_of_group);
}

template <class Visitor>
void fields(Visitor& field, FlagStudy& study) {
  field("builds", study.builds);
  field("groups", study.groups);
  field("fastest_with_same_bits", study.fastest_with_same_bits);
  field("fastest_within_tolerance", study.fastest_within_tolerance);
}

template <class Visitor>
void fields(Visitor& field, FunctionReport& function) {
  field("name", function.name);
  field("file", function.file);
  field("refused", function.refused);
  field("max_ulp", function.max_ulp);
  field("searched", function.searched);
  field("parameters", function.parameters);
  field("source", function.source);
  field("targets", function.targets);
  field("notes", function.notes);
  field("study", function.study);
  field("left_out", function.left_out);
}

template <class Visitor>
void fields(Visitor& field, AuditRequest& request) {
  field("file", request.file);
  field("functions", request.functions);
  field("expr", request.expr);
  field("format", request.format);
  field("includes", request.includes);
  field("defines", request.defines);
  field("at", request.at);
  field("inputs", request.inputs);
  field("ranges", request.ranges);
  field("lengths", request.lengths);
  field("ignore_lines", request.ignore_lines);
  field("spec", request.spec);
  field("max_ulp", request.max_ulp);
  field("targets", request.targets);
  field("config", request.config);
  field("cases", request.cases);
  field("seconds", request.seconds);
  field("study", request.study);
  field("opt_levels", request.opt_levels);
  field("flags", request.flags);
}

template <class Visitor>
void fields(Visitor& field, AuditRecord& record) {
  field("environment", record.environment);
  field("request", record.request);
  field("interrupted", record.interrupted);
  field("functions", record.functions);
  field("witnesses", record.witnesses);
  field("fixes", record.fixes);
  field("skipped", record.skipped);
}

}  // namespace ulpscope::audit

namespace ulpscope {

template std::string record_as_json(const audit::AuditRecord&);
template audit::AuditRecord record_from_json(const std::string&);

}  // namespace ulpscope
