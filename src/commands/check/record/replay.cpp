#include "src/commands/check/record/replay.h"

#include <fmt/core.h>

#include "src/commands/common/replay.h"

namespace ulpscope::check {
namespace {

/// Terms by the million come back from the seed, or from the files that held them.
std::vector<std::string> check_words(const Record& record, const Result& result) {
  const auto options = record.request.study.value_or(StudyRequest{});
  std::vector<std::string> words{"check", "--op", result.op};
  add_unless(words, "--format", result.format, "");
  if (const auto& reduction = result.study->reduction) {
    words.insert(words.end(),
                 {"--method", reduction->method, "--terms", std::to_string(reduction->terms)});
    for (const double condition : options.conditions) {
      words.insert(words.end(), {"--condition", fmt::format("{}", condition)});
    }
  } else if (options.matrices) {
    words.emplace_back("--matrices");
    words.insert(words.end(), options.matrices->begin(), options.matrices->end());
  } else if (const auto& product = result.study->product) {
    words.insert(words.end(), {"--size", std::to_string(product->size)});
  }
  add_unless(words, "--seed", std::to_string(record.environment.seed), "1");
  add_unless(words, "--config", record.request.config.value_or(""), "");
  words.insert(words.end(), {"-t", result.target, "--detail"});
  return words;
}

}  // namespace

std::string replay_command(const Record& record, const Result& result, const Witness& witness) {
  return command_text(result.study && !result.study->tensor
                          ? check_words(record, result)
                          : explain_words(result, witness, {result.target}, record.request.config));
}

}  // namespace ulpscope::check
