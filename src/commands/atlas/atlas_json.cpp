#include "src/commands/atlas/atlas_record.h"
#include "src/commands/check/record/record_fields.h"
#include "src/commands/common/findings.h"

namespace ulpscope {

template <class Visitor>
void fields(Visitor& field, Finding& finding) {
  field("claim", finding.claim);
  field("witness", finding.witness);
  field("evidence", finding.evidence);
}

}  // namespace ulpscope

namespace ulpscope::check {

template <class Visitor>
void fields(Visitor& field, CapabilityGrid::Column& column) {
  field("first", column.first);
  field("last", column.last);
  field("basis", column.basis);
}

template <class Visitor>
void fields(Visitor& field, CapabilityGrid::Row& row) {
  field("section", row.section);
  field("label", row.label);
  field("cells", row.cells);
}

template <class Visitor>
void fields(Visitor& field, CapabilityGrid& grid) {
  field("columns", grid.columns);
  field("rows", grid.rows);
}

}  // namespace ulpscope::check

namespace ulpscope::atlas {

template <class Visitor>
void fields(Visitor& field, AtlasProbe& probe) {
  field("name", probe.name);
  field("finding", probe.finding);
}

template <class Visitor>
void fields(Visitor& field, AtlasResult& result) {
  field("part", result.part);
  subject_fields(field, result);
  field("variant", result.variant);
  field("cases", result.cases);
  field("exhaustive", result.exhaustive);
  if (result.part != atlas_part::searches) {
    field("misrounded", result.misrounded);
  }
  field("max_ulp_error", result.max_ulp_error);
  field("max_ulp_distance", WholeNumber{result.max_ulp_distance});
  field("worst", result.worst);
  field("bound", result.bound);
  field("bound_source", result.bound_source);
  field("bound_verdict", result.verdict);
  field("kinds", result.kinds);
  field("probes", result.probes);
  field("model_mismatches", result.model_mismatches);
  field("findings", result.findings);
  field("failure", result.failure);
  if (result.part == atlas_part::sweeps) {
    field("bit_sum", result.results_digest);
  } else if (result.part != atlas_part::searches) {
    field("inputs_digest", result.inputs_digest);
    field("results_digest", result.results_digest);
  }
}

template <class Visitor>
void fields(Visitor& field, AtlasRequest& request) {
  field("platform", request.platform);
  field("parts", request.parts);
  field("modes", request.modes);
  field("ops", request.ops);
  field("seconds", request.seconds);
  field("config", request.config);
}

template <class Visitor>
void fields(Visitor& field, AtlasRecord& record) {
  field("environment", record.environment);
  field("request", record.request);
  field("interrupted", record.interrupted);
  field("results", record.results);
  field("capabilities", record.capabilities);
  field("skipped", record.skipped);
  field("baseline", record.baseline);
}

}  // namespace ulpscope::atlas

namespace ulpscope {

template std::string record_as_json(const atlas::AtlasRecord&);
template atlas::AtlasRecord record_from_json(const std::string&);

}  // namespace ulpscope
