#include "src/commands/bisect/runs/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/arrays/text/log_tokens.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/diff/record/words.h"
#include "src/output/phrases.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

/// The words of a line without its dates. Lines that have the same are stamped alike.
std::string stamp_key(std::string_view line) {
  const auto rest = without_dates(line);
  std::string key;
  for (LineTokens token(rest, '.'); token.next();) {
    key += token.kind() == LineTokens::Kind::word ? token.text() : "";
  }
  return key;
}

/// diff refuses asterisks, which may be a number that did not fit. Here they only need to stay.
std::string with_asterisks_as_words(std::string line) {
  for (auto at = line.find("***"); at != line.npos; at = line.find("***", at)) {
    line.replace(at, line.find_first_not_of('*', at) - at, " asterisks ");
  }
  return line;
}

std::string ending_text(const Outcome& outcome) {
  if (outcome.was_cut_off) {
    return outcome.failure;
  }
  if (outcome.failure.empty()) {
    return "it ends normally";
  }
  return (outcome.crashed() ? "it is " : "it ends with ") + outcome.failure;
}

std::string line_at(const fs::path& file, std::size_t index) {
  const auto text = fs::exists(file) ? read_binary(file) : "";
  const auto lines = lines_in(text);
  return index < lines.size()
             ? "'" + diff::printable(join(split(lines[index]), " ").substr(0, 80)) + "'"
             : "nothing";
}

/// diff's message names our own files, so the line is found again here.
Effect text_effect(const diff::DiffProblem& problem, const std::array<fs::path, 2>& cleaned,
                   const std::array<fs::path, 2>& raw) {
  const auto file = problem.file.value_or("");
  const auto output = as_output_name(file);
  if (!fs::exists(raw[0] / file) || !fs::exists(raw[1] / file)) {
    return {"text", fmt::format("only one of them writes {}", output)};
  }
  const auto a = read_binary(cleaned[0] / file);
  const auto b = read_binary(cleaned[1] / file);
  if (!is_text(a) || !is_text(b)) {
    return problem.is_shortfall()
               ? Effect{"bytes", fmt::format("the bytes of {} differ", output)}
               : Effect{"text", fmt::format("{} holds other variables or shapes", output)};
  }
  const auto line =
      static_cast<std::size_t>(std::count(a.begin(), std::ranges::mismatch(a, b).in1, '\n'));
  return {"text", fmt::format("line {} of {} reads {} in place of {}", line + 1, output,
                              line_at(raw[1] / file, line), line_at(raw[0] / file, line))};
}

/// As a program would print it, where diff may write a power of two.
std::string decimal_text(const diff::DiffResult& result, const std::string& hex) {
  const auto text = diff::value_text(result, hex);
  const auto caret = text.find("2^");
  return caret == text.npos
             ? text
             : text.substr(0, caret) +
                   fmt::to_string(std::ldexp(1.0, std::stoi(text.substr(caret + 2))));
}

std::optional<Effect> values_effect(const diff::Record& record) {
  Effect effect{"values", ""};
  std::uint64_t values = 0;
  const diff::DiffResult* first = nullptr;
  bool has_class_change = false;
  for (const auto& result : record.results) {
    values += result.elements;
    if (result.failing > 0) {
      effect.differing += result.failing;
      effect.max_relative_error = std::max(effect.max_relative_error, result.max_relative_error);
      has_class_change = has_class_change || changes_class(result);
      first = first == nullptr ? &result : first;
    }
  }
  if (first == nullptr) {
    return std::nullopt;
  }
  effect.max_relative_error = has_class_change ? 2 : std::min(effect.max_relative_error, 2.0);
  effect.text =
      values == 1 ? "the only value differs" : diff::differing_text(effect.differing, values);
  if (has_class_change) {
    effect.text += ", and a NaN or an infinity comes or goes";
  } else if (effect.max_relative_error > 0) {
    effect.text += ", " + relative_text(effect.max_relative_error, effect.differing > 1);
  }
  if (const auto& element = first->first_failure; element && first->format != "string") {
    const auto where = element->a_place ? fmt::format("line {}", element->a_place->line)
                                        : first->name + diff::position_text(*element);
    effect.text += fmt::format("{} {} of {} has {} in place of {}",
                               effect.differing == 1 ? ":" : "; the first is where",
                               diff::printable(where), as_output_name(first->file.value_or("")),
                               decimal_text(*first, element->b), decimal_text(*first, element->a));
  }
  return effect;
}

}  // namespace

Words SetAside::option() const {
  return numbers.empty()
             ? Words{"--ignore", pattern}
             : Words{"--ignore-number", fmt::format("{}:{}", fmt::join(numbers, ","), pattern)};
}

SetAside numbers_to_ignore(const std::string& text) {
  const auto list = Pattern(R"(^[1-9]\d{0,5}(,[1-9]\d{0,5})*(?=:))").find(text);
  if (!list) {
    throw Error(
        "--ignore-number takes the places of numbers and a pattern, as in '2,3:^Step', not "
        "'{}'",
        excerpt(text));
  }
  SetAside rule{text.substr(list->size() + 1)};
  for (const auto& number : split(*list, ",")) {
    rule.numbers.insert(std::stoul(number));
  }
  return rule;
}

// diff passes over hidden files, and these names stay in one folder.
std::string as_file_name(std::string output) {
  std::ranges::replace(output, '/', '\\');
  return "=" + output;
}

std::string as_output_name(std::string file) {
  std::ranges::replace(file, '\\', '/');
  return diff::printable(file.substr(file.empty() ? 0 : 1));
}

std::vector<std::string_view> lines_in(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
  }
  return lines;
}

bool is_text(std::string_view bytes) { return bytes.find('\0') == bytes.npos; }

std::vector<std::string_view> dates_in(std::string_view line) {
  const auto rest = without_dates(line);
  std::vector<std::string_view> dates;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] != rest[at]) {
      dates.push_back(trim(line.substr(at, rest.find_first_not_of(' ', at) - at)));
      at += dates.back().size();
    }
  }
  return dates;
}

bool changes_class(const diff::DiffResult& result) {
  return std::ranges::count(result.deviations, "class-change", &diff::DiffDeviation::kind) != 0;
}

OutputComparer::OutputComparer(diff::Options options, fs::path scratch)
    : options_(std::move(options)), scratch_(std::move(scratch)) {}

void OutputComparer::set_aside(const SetAside& rule) {
  rules_.emplace_back(Pattern(rule.pattern), rule);
  cleaned_.clear();
}

void OutputComparer::set_aside_date(std::string_view line, std::size_t place) {
  stamped_[stamp_key(line)].insert(place);
  cleaned_.clear();
}

std::string OutputComparer::clean_line(std::string_view line, std::size_t number) const {
  auto text = std::string(line);
  if (const auto stamp = stamped_.empty() ? stamped_.end() : stamped_.find(stamp_key(line));
      stamp != stamped_.end()) {
    const auto dates = dates_in(line);
    for (auto place = dates.size(); place-- > 0;) {
      if (stamp->second.contains(place)) {
        text.replace(dates[place].begin() - line.begin(), dates[place].size(), "date");
      }
    }
  }
  text = with_asterisks_as_words(text);
  std::set<std::size_t> numbers;
  for (const auto& [pattern, rule] : rules_) {
    if (rule.pattern.starts_with('@') && !rule.numbers.empty()
            ? rule.pattern.substr(1) == std::to_string(number)
            : pattern.find(line) || pattern.find(text)) {
      if (rule.numbers.empty()) {
        return "";
      }
      numbers.insert(rule.numbers.begin(), rule.numbers.end());
    }
  }
  std::string kept;
  std::size_t done = 0;
  std::size_t count = 0;
  for (LineTokens token(text, '.'); !numbers.empty() && token.next();) {
    if (token.kind() != LineTokens::Kind::word && numbers.contains(++count)) {
      // Its padding goes too, since that changes with its width.
      const auto before = text.substr(done, token.position() - done);
      kept += before.substr(0, before.find_last_not_of(' ') + 1) + " 0";
      done = token.position() + token.text().size();
    }
  }
  return kept + text.substr(done);
}

OutputComparer::Cleaned OutputComparer::clean(const Outcome& outcome) const {
  const std::lock_guard lock(mutex_);
  if (const auto known = cleaned_.find(outcome.folder); known != cleaned_.end()) {
    return known->second;
  }
  Cleaned cleaned{scratch_ / std::to_string(folders_++), {}};
  fs::create_directories(cleaned.folder);
  for (const fs::path& file : fs::directory_iterator(outcome.folder)) {
    auto bytes = read_binary(file);
    if ((rules_.empty() && stamped_.empty() && bytes.find("***") == bytes.npos) ||
        !is_text(bytes)) {
      fs::create_hard_link(file, cleaned.folder / file.filename());
    } else {
      std::string kept;
      for (std::size_t number = 0; const auto line : lines_in(bytes)) {
        kept += clean_line(line, ++number) + "\n";
      }
      write_file(cleaned.folder / file.filename(), bytes = kept);
    }
    cleaned.digests[file.filename()] = fingerprint(bytes);
  }
  return cleaned_[outcome.folder] = cleaned;
}

diff::Record OutputComparer::run_diff(const Outcome& a, const Outcome& b, bool uses_limits,
                                      std::size_t worst) const {
  auto options = options_;
  options.files = {cleaned(a), cleaned(b), {}, {}};
  options.worst = worst;
  options.reading[0].keeps_log_whole = true;  // So that the first difference is the earliest.
  if (!uses_limits) {
    options.tolerances.clear();
  }
  Context quiet;
  return diff::run(options, quiet);
}

std::optional<Effect> OutputComparer::compare(const Outcome& a, const Outcome& b,
                                              bool uses_limits) const {
  if (a.failure != b.failure) {
    return Effect{"ending", fmt::format("{}, where before {}", ending_text(b), ending_text(a))};
  }
  auto first = clean(a);
  auto second = clean(b);
  if (a.crashed() || first.digests == second.digests) {
    return std::nullopt;
  }
  const auto record = run_diff(a, b, uses_limits, 1);
  for (const auto& problem : record.problems) {
    const auto file = problem.file.value_or("");
    if (first.digests[file] == second.digests[file]) {
      continue;
    }
    if (problem.is_shortfall() && uses_limits && !options_.tolerances.empty()) {
      const auto reason = problem.message.substr(
          problem.message.rfind(file) == std::string::npos ? 0 : problem.message.rfind(file) + 1);
      throw Error("the limits cannot be applied to {}", diff::printable(reason));
    }
    return text_effect(problem, {first.folder, second.folder}, {a.folder, b.folder});
  }
  return values_effect(record);
}

std::optional<Effect> OutputComparer::effect(const Outcome& a, const Outcome& b) const {
  return compare(a, b, true);
}

bool OutputComparer::are_same(const Outcome& a, const Outcome& b) const {
  return !compare(a, b, has_noise_);
}

diff::Record OutputComparer::differences(const Outcome& a, const Outcome& b) const {
  return run_diff(a, b, false, 1000);
}

std::uint64_t OutputComparer::count_values(const Outcome& outcome) const {
  const auto record = run_diff(outcome, outcome, true, 1);
  std::uint64_t values = 0;
  for (const auto& result : record.results) {
    values += result.elements;
  }
  for (const auto& problem : record.problems) {
    if (problem.kind == "nothing-compared" && !problem.name.empty()) {
      throw Error("{}", problem.message);
    }
  }
  return values;
}

}  // namespace ulpscope::bisect
