#include "src/output/record_json.h"

#include "src/commands/atlas/record.h"

namespace ulpscope::atlas {

/// Only the part of `Result` that an atlas keeps.
template <class Visit>
void for_each_key(AtlasResult& result, const Visit& visit) {
  visit({"part"}, result.part);
  visit({"target"}, result.target);
  visit({"origin"}, result.origin);
  visit({"op"}, result.op);
  visit({"family"}, result.family);
  visit({"format"}, result.format);
  visit({"result_format"}, result.result_format);
  visit({"rounding"}, result.rounding);
  visit({"variant"}, result.variant);
  visit({"cases"}, result.cases);
  visit({"exhaustive"}, result.exhaustive);
  if (result.part != atlas_part::searches) {
    visit({"misrounded"}, result.misrounded);
  }
  visit({"max_ulp_error"}, result.max_ulp_error);
  visit(whole_number("max_ulp_distance"), result.max_ulp_distance);
  visit({"worst"}, result.worst);
  visit({"bound"}, result.bound);
  visit({"bound_source"}, result.bound_source);
  visit({"bound_verdict"}, result.verdict);
  visit({"kinds"}, result.kinds);
  visit({"probes"}, result.probes);
  visit({"model_mismatches"}, result.model_mismatches);
  visit({"findings"}, result.findings);
  visit({"failure"}, result.failure);
  if (result.part == atlas_part::sweeps) {
    visit({"bit_sum"}, result.results_digest);
  } else if (result.part != atlas_part::searches) {
    visit({"inputs_digest"}, result.inputs_digest);
    visit({"results_digest"}, result.results_digest);
  }
}

}  // namespace ulpscope::atlas

namespace ulpscope {

template std::string record_as_json(const atlas::Record&);
template atlas::Record record_from_json(const std::string&);

}  // namespace ulpscope
