#include <map>

#include "src/judge/judge.h"
#include "support/text.h"
#include "tests/subjects.h"
#include "tests/surroundings.h"
#include "vectors/vector_file.h"

// Real results of a compute capability 9.0 GPU, so that the judge meets them where there is none.
namespace ulpscope::test {
namespace {

using NameSet = std::set<std::string>;

const std::string folder = "vectors/recordings/h100/";

struct Replayed {
  NameSet kinds;
  NameSet undocumented;
};

/// A recording cannot be run again with a switch off. With `has_control`, a correctly rounded
/// result stands in for that run, which is what the GPU tests find the strict mode to give.
Replayed replayed(const std::string& name, bool has_control = true) {
  const auto parts = split(name, ".");
  const auto underscore = parts[0].find('_');
  const Subject of =
      subject(parts[0].substr(underscore + 1), format_named(parts[0].substr(0, underscore)));
  const VectorFile file(folder + name, *of.operation, *of.format);
  const Batch batch(of, 0, file.cases(0, file.size()));
  KernelOutput output{BitArray(of.result_format(), file.size()), {}};
  BitArray correct = output.results;
  for (std::size_t index = 0; index < file.size(); ++index) {
    output.results.set(index, file.statement(index).result);
    correct.set(index, batch.expected[index].rounded.bits);
  }
  const auto spec = parse_target("cuda:" + parts[1]);
  const Documentation documentation(
      {.toolchain = Toolchain::nvrtc, .flags = spec.flags_for(Toolchain::nvrtc)});
  JudgedTarget target{&documentation, spec.expectation().present};
  if (!spec.has_mode("strict")) {
    target.traits.insert(Trait::contraction);
  }
  if (spec.has_mode("fast-math")) {
    target.traits = target.traits | Traits{Trait::flushing, Trait::approximate_division};
  }
  target.rerun_with = [&](const FlagChange& change) {
    return has_control && change.added.front() == "--prec-div=true" ? std::optional(correct)
                                                                    : std::nullopt;
  };
  const Tally tally = judge(batch, output, target);
  Replayed found;
  for (const auto& facts : all_causes()) {
    const auto& one = tally.by_cause[static_cast<std::size_t>(facts.cause)];
    if (one.count > 0) {
      found.kinds.emplace(name_of(facts.kind));
    }
    if (one.undocumented > 0) {
      found.undocumented.insert(std::string(facts.name) + " at " +
                                describe_case(of, one.witness.example().value().operands));
    }
  }
  return found;
}

TEST(Recordings, HoldNothingUndocumentedOrUnexplained) {
  const auto paths = files_in(folder, ".txt");
  EXPECT_GE(paths.size(), 13);
  for (const auto& path : paths) {
    EXPECT_EQ(replayed(path.substr(folder.size())).undocumented, NameSet{}) << path;
  }
}

TEST(Recordings, ShowTheKindsOfTheirModes) {
  const std::map<std::string, std::string> wanted{
      {"f32_div.approx-div.txt", "approximation"},
      {"f32_div.fast-math.txt", "approximation reciprocal flushed-input flushed-result"},
      {"f32_dot.tf32.txt", "narrowed-operands truncated-accumulation"},
      {"f32_dot.fp16.txt", "narrowed-operands truncated-accumulation"},
      {"f32_dot.bf16.txt", "narrowed-operands truncated-accumulation"},
      {"f32_exp.default.txt", "math-library"},
      {"f32_mul.ftz.txt", "flushed-input flushed-result"},
      {"f32_mul_add.default.txt", "contraction"},
      {"f32_neg.default.txt", "nan-payload"},
      {"f32_to_e4m3.default.txt", "class-change"},
      {"f32_to_i32.default.txt", "integer-conversion"},
      {"f64_mul_sub_mul.default.txt", "contraction"}};
  for (const auto& [name, kinds] : wanted) {
    const auto found = replayed(name).kinds;
    for (const auto& kind : split(kinds)) {
      EXPECT_TRUE(found.contains(kind)) << name << " lacks " << kind;
    }
  }
}

TEST(Recordings, AnApproximationIsNotGuessedFromTheFlagsWithoutAControl) {
  EXPECT_TRUE(replayed("f32_div.approx-div.txt", false).kinds.contains("unexplained"));
}

}  // namespace
}  // namespace ulpscope::test
