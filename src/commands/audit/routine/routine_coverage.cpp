#include "src/commands/audit/routine/routine_coverage.h"

#include <algorithm>

#include "src/commands/audit/left_out.h"

namespace ulpscope::audit {
namespace {

/// For each register, whether a floating-point value can decide what it holds.
std::vector<bool> decided_by_values(const ptx::Program& program) {
  std::vector<bool> is_decided(program.registers.size());
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const ptx::Step& step : program.steps) {
      if (step.out != ptx::no_register && !is_decided[step.out] &&
          (step.type.format != nullptr || step.from.format != nullptr ||
           std::ranges::any_of(step.in, [&](auto one) { return is_decided[one]; }))) {
        is_decided[step.out] = has_grown = true;
      }
    }
  }
  return is_decided;
}

/// Each line with a step that has not run, and whether a floating-point value stands in its way.
std::map<ptx::SourceLine, bool> unreached_lines(const ptx::Program& program,
                                                const std::vector<bool>& has_run) {
  const auto is_decided = decided_by_values(program);
  std::set<std::uint64_t> open_labels;
  for (std::size_t place = 0; place < program.steps.size(); ++place) {
    if (const ptx::Step& step = program.steps[place];
        step.op == "branch" && has_run[place] && is_decided[step.in[0]]) {
      open_labels.insert(step.number);
    }
  }
  std::map<ptx::SourceLine, bool> lines;
  bool is_open = false;
  for (std::size_t place = 0; place < program.steps.size(); ++place) {
    const ptx::Step& step = program.steps[place];
    if (step.op == "label") {
      is_open = is_open || open_labels.contains(step.number);
    } else if (step.op == "branch" && !has_run[place] && is_open) {
      open_labels.insert(step.number);
    } else if (has_run[place]) {
      is_open = step.op == "branch" && is_decided[step.in[0]];
    } else if (step.is_users && (step.type.format != nullptr || step.op == "store") &&
               !program.printing_lines.contains(step.line)) {
      lines[step.line] = lines[step.line] || is_open;
    }
  }
  return lines;
}

}  // namespace

RoutineCoverage::RoutineCoverage(const Setting& setting) : setting_(setting) {
  for (const auto& version : setting.sides.versions) {
    has_run_.emplace_back(version->as_written.program().steps.size());
  }
}

void RoutineCoverage::add(const Trial& trial, const Judgement& judgement) {
  for (std::size_t version = 0; version < has_run_.size(); ++version) {
    for (const auto& [name, line] : trial.accesses[version].kept_state) {
      kept_state_.emplace(
          name, FileLine{setting_.reading(version).instructions.files.at(line.file), line.line});
    }
    auto& own = has_run_[version];
    std::transform(own.begin(), own.end(), judgement.runs[version]->has_run.begin(), own.begin(),
                   std::logical_or());
  }
}

std::vector<AuditNote> RoutineCoverage::notes_on(bool only_behind_values) const {
  std::set<std::pair<Omission::Kind, FileLine>> found;
  for (std::size_t version = 0; version < has_run_.size(); ++version) {
    const routine::Reading& reading = setting_.reading(version);
    const ptx::Program& program = reading.as_written.program();
    const auto add = [&](Omission::Kind kind, ptx::SourceLine line) {
      if (line.line != 0) {
        found.emplace(kind, FileLine{reading.instructions.files.at(line.file), line.line});
      }
    };
    for (const auto& [line, is_behind_values] : unreached_lines(program, has_run_[version])) {
      if (is_behind_values || !only_behind_values) {
        add(Omission::Kind::unreached, line);
      }
    }
    std::ranges::for_each(program.printing_lines,
                          [&](ptx::SourceLine line) { add(Omission::Kind::printed, line); });
  }
  std::vector<Omission> omissions;
  for (const auto& [kind, line] : found) {
    // Only the user's own points are compared, and those need not reach everything.
    if (kind != Omission::Kind::unreached || setting_.wishes.given.empty()) {
      omissions.push_back({kind, line});
    }
  }
  for (const auto& [name, line] : kept_state_) {
    omissions.push_back({Omission::Kind::kept_state, line, name});
  }
  return describe_left_out(setting_.sides.text, omissions,
                           setting_.job.request.ignore_lines.value_or(""));
}

std::vector<AuditNote> RoutineCoverage::notes() const { return notes_on(false); }

std::optional<AuditNote> RoutineCoverage::open_branches() const {
  const auto notes = notes_on(true);
  const auto found = std::ranges::find(notes, "unreached", &AuditNote::kind);
  return found == notes.end() ? std::nullopt : std::optional(*found);
}

}  // namespace ulpscope::audit
