#pragma once

#include "src/output/document.h"
#include "src/targets/environment_record.h"

// Everything that a run of bisect reports. The members are named as their JSON keys, which
// docs/bisect.md describes.
namespace ulpscope::bisect {

using Words = std::vector<std::string>;

inline constexpr const char* link_step = "(link)";

struct Request {
  Words build{};
  std::string run{};
  Words targets{};
  Words outputs{};
  Words ignore{};
  Words ignore_numbers{};
  Words only{};
  Words skip{};
  Words limits{};  // Such as "--rel 1e-09".
};

/// How an output departs from the baseline's.
struct Effect {
  std::string kind;  // "ending", "text", "bytes" or "values".
  std::string text;
  std::uint64_t differing = 0;
  double max_relative_error = 0;

  /// Where so few values show a change, several changes can undo one another by chance.
  bool is_faint() const { return kind == "values" && differing <= 10; }
};

struct CulpritFunction {
  std::string name;
  std::string file;        // Where it is defined, which may be a header.
  std::uint64_t line = 0;  // Where it begins; 0 if that is not known.
  std::vector<std::uint64_t> lines{};
  Words source{};  // The text of each of those lines.
  Words together_with{};
  std::optional<std::string> audit{};
};

struct Culprit {
  std::string file;
  Effect effect;
  Words together_with{};  // It changes the output only with these files.
  Words causes{};
  std::string flag{};        // The narrowest flags that permit the causes.
  std::string given_flag{};  // The fewest of the target's own flags that change the output.
  std::vector<CulpritFunction> functions{};
  Words notes{};
};

struct FileFix {
  std::string file;
  Words add{};
  Words remove{};
  std::optional<std::string> compiler{};  // If it needs the baseline's.
};

struct Fix {
  std::vector<FileFix> files;
  bool confirmed = false;
  Words make{};
  Words cmake{};
  double baseline_seconds = 0;
  double variant_seconds = 0;
  double fixed_seconds = 0;
  std::uint64_t timed_runs = 0;  // Of each. The shortest counts.
};

/// Both builds with the mode same-math, which then gave one output.
struct SameMathFix {
  Words languages;  // Of the program: "c", "fortran" and "cuda". C++ counts as C.
  double baseline_seconds = 0;
  double variant_seconds = 0;
  double fixed_baseline_seconds = 0;
  double fixed_variant_seconds = 0;
  std::uint64_t timed_runs = 0;
};

/// What changes between two runs of one program.
struct Variation {
  std::string output;
  std::uint64_t line = 0;  // Of the first example; 0 if there is none.
  std::string first{};
  std::string second{};
  bool is_timing = false;
  Words option{};  // The words that set it aside.
};

struct RoundingEstimate {
  std::string verdict;  // "within", "beyond" or "unknown".
  std::string text;
};

struct Record {
  static constexpr std::string_view command = "bisect";
  Environment environment;
  Request request;
  bool interrupted = false;
  std::string verdict = "undecided";  // Or "same", "differs" or "not-repeatable".
  std::optional<Effect> difference{};
  std::uint64_t files = 0;     // That are compiled into the program.
  std::uint64_t compared = 0;  // Values.
  std::vector<Variation> varying{};
  std::vector<Culprit> culprits{};
  bool found_all = false;
  std::vector<Fix> fixes{};
  std::optional<SameMathFix> same_math{};
  std::optional<RoundingEstimate> rounding{};
  std::uint64_t runs = 0;
  std::uint64_t runs_for_files = 0;
  std::uint64_t runs_reused = 0;  // From a stopped search.
  Words notes{};
  Words not_done{};
};

inline bool has_finding(const Record& record) {
  return record.verdict == "differs" || record.verdict == "not-repeatable";
}

/// The answer in a sentence or two.
std::string answer_of(const Record& record);

/// Such as "a product and a sum are fused and rounded once (contraction)".
std::string causes_text(const Culprit& culprit);

/// Such as "by 33%", or for the largest of several "by up to a relative 1.2e-15".
std::string relative_text(double difference, bool is_of_several);

std::string record_as_junit(const Record& record);
std::string record_as_csv(const Record& record);

Document document_of(const Record& record);

}  // namespace ulpscope::bisect
