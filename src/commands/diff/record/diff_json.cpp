#include "src/commands/common/record_fields.h"
#include "src/commands/diff/record/diff_record.h"

namespace ulpscope {

template <class Visitor>
void fields(Visitor& field, Place& place) {
  field("line", place.line);
  field("column", place.column);
}

}  // namespace ulpscope

namespace ulpscope::diff {

template <class Visitor>
void fields(Visitor& field, Tolerance& tolerance) {
  field("max_ulp", tolerance.max_ulp);
  field("abs", tolerance.abs);
  field("rel", tolerance.rel);
}

template <class Visitor>
void fields(Visitor& field, DiffElement& element) {
  field("index", element.index);
  field("part", element.part);
  field("a", element.a);
  field("b", element.b);
  field("ulp_distance", element.ulp_distance);
  field("absolute_error", element.absolute_error);
  field("a_place", element.a_place);
  field("b_place", element.b_place);
}

template <class Visitor>
void fields(Visitor& field, DiffDeviation& deviation) {
  field("kind", deviation.kind);
  field("count", deviation.count);
  field("witness", deviation.witness);
}

template <class Visitor>
void fields(Visitor& field, DiffHint& hint) {
  field("kind", hint.kind);
  field("text", hint.text);
}

template <class Visitor>
void fields(Visitor& field, UlpBin& bin) {
  field("ulp_bits", bin.ulp_bits);
  field("count", bin.count);
}

template <class Visitor>
void fields(Visitor& field, DiffMap& map) {
  field("row_axes", map.row_axes);
  field("column_axes", map.column_axes);
  field("row_edges", map.row_edges);
  field("column_edges", map.column_edges);
  field("differing", map.differing);
  field("ulp_bits", map.ulp_bits);
}

template <class Visitor>
void fields(Visitor& field, ErrorAgainstReference& side) {
  field("nearer", side.nearer);
  field("max_ulp_error", side.max_ulp_error);
  field("mean_ulp_error", side.mean_ulp_error);
  field("max_absolute_error", side.max_absolute_error);
  field("class_changes", side.class_changes);
}

template <class Visitor>
void fields(Visitor& field, ReferenceComparison& ref) {
  field("nearer", ref.nearer);
  field("a", ref.a);
  field("b", ref.b);
}

template <class Visitor>
void fields(Visitor& field, NoiseComparison& noise) {
  field("differing", noise.differing);
  field("max_ulp_distance", WholeNumber{noise.max_ulp_distance});
  field("max_absolute_error", noise.max_absolute_error);
  field("within", noise.within);
}

template <class Visitor>
void fields(Visitor& field, DiffResult& result) {
  field("file", result.file);
  field("name", result.name);
  field("format", result.format);
  field("shape", result.shape);
  field("elements", result.elements);
  field("identical", result.identical);
  field("differing", result.differing);
  field("failing", result.failing);
  field("passed", result.passed);
  field("tolerance", result.tolerance);
  field("max_ulp_distance", WholeNumber{result.max_ulp_distance});
  field("max_absolute_error", result.max_absolute_error);
  field("max_relative_error", result.max_relative_error);
  field("scale", result.scale);
  field("max_scaled_error", result.max_scaled_error);
  field("worst", result.worst);
  field("worst_elements", result.worst_elements);
  field("worst_absolute", result.worst_absolute);
  field("first_failure", result.first_failure);
  field("deviations", result.deviations);
  field("histogram", result.histogram);
  field("map", result.map);
  field("ref", result.ref);
  field("noise", result.noise);
  field("hints", result.hints);
  field("notes", result.notes);
}

template <class Visitor>
void fields(Visitor& field, DiffProblem& problem) {
  field("kind", problem.kind);
  field("name", problem.name);
  field("message", problem.message);
  field("hints", problem.hints);
  field("file", problem.file);
}

template <class Visitor>
void fields(Visitor& field, FileSummary& summary) {
  field("file", summary.file);
  field("elements", summary.elements);
  field("differing", summary.differing);
  field("max_ulp_distance", WholeNumber{summary.max_ulp_distance});
  field("max_scaled_error", summary.max_scaled_error);
  field("passed", summary.passed);
}

template <class Visitor>
void fields(Visitor& field, FolderSummary& folders) {
  field("files", folders.files);
  field("first_difference", folders.first_difference);
  field("first_failure", folders.first_failure);
  field("growth_per_file", folders.growth_per_file);
}

template <class Visitor>
void fields(Visitor& field, DiffFiles& files) {
  field("a", files.a);
  field("b", files.b);
  field("ref", files.ref);
  field("noise", files.noise);
}

template <class Visitor>
void fields(Visitor& field, DiffRecord& record) {
  field("environment", record.environment);
  field("request", record.request);
  field("interrupted", record.interrupted);
  field("passed", record.passed);
  field("results", record.results);
  field("problems", record.problems);
  field("folders", record.folders);
  field("notes", record.notes);
}

}  // namespace ulpscope::diff

namespace ulpscope {

template std::string record_as_json(const diff::DiffRecord&);
template diff::DiffRecord record_from_json(const std::string&);

}  // namespace ulpscope
