#include "src/commands/audit/search/edges.h"

#include <algorithm>
#include <numeric>

#include "reference/measures.h"
#include "src/commands/audit/search/drawing.h"

namespace ulpscope::audit {
namespace {

constexpr std::uint64_t instructions_for_edges = 3'000'000;
constexpr int edges_per_instruction = 24;
constexpr std::size_t most_starts = 400;

/// For each sum and comparison, which side of its edge it was on when it first ran.
using Sides = std::map<const ir::Instruction*, bool>;

/// The value with as many others between it and `a` as between it and `b`.
Bits halfway(const Format& format, Bits a, Bits b) {
  const auto position = [&](Bits bits) {
    const auto steps = static_cast<__int128>(steps_from_zero(format, bits));
    return (bits & format.sign_mask()) != 0 ? -steps : steps;
  };
  const auto middle = std::midpoint(position(a), position(b));
  return from_steps(format, middle < 0, middle < 0 ? -middle : middle);
}

class EdgeFinder {
 public:
  EdgeFinder(const AuditedFunction& function, std::uint64_t seed)
      : function_(function), random_(seed), found_{function.domain.words}, seed_(seed) {}

  Points find() {
    const InputDomain& domain = function_.domain;
    for (std::size_t start = 0; start < most_starts && spent_ < instructions_for_edges; ++start) {
      const auto ends = draw_points(domain, start % 4 == 3 ? Style::structured : Style::ordinary,
                                    seed_, 2 * start, 2);
      std::vector<std::pair<const Input*, std::size_t>> words;
      if (ends.count == 2) {
        domain.for_each_word(ends[0], [&](const Input& input, std::size_t word) {
          if (!input.format->is_integer()) {
            words.push_back({&input, word});
          }
        });
      }
      if (!words.empty()) {
        const auto [input, word] = words[random_.between(0, static_cast<int>(words.size()) - 1)];
        cross(Words(ends[0].begin(), ends[0].end()), *input->format, word, ends[1][word]);
      }
    }
    return std::move(found_);
  }

 private:
  Sides sides_at(WordSpan point) {
    const ReplayTrace trace = function_.replay(point);
    spent_ += trace.run.instructions + 100;
    Sides sides;
    for (const TracedValue& traced : trace.values) {
      if (traced.is_sum() && !traced.value.is_nan()) {
        sides.emplace(traced.step.instruction, traced.value.negative);
      } else if (traced.step.instruction != nullptr &&
                 traced.step.instruction->opcode == ir::Opcode::compare) {
        sides.emplace(traced.step.instruction,
                      to_double(traced.value) == static_cast<double>(ir::less));
      }
    }
    return sides;
  }

  /// Looks for an edge on the way from the point to where one of its words is `far`.
  void cross(Words point, const Format& format, std::size_t word, Bits far) {
    auto near = point[word];
    const Sides here = sides_at(point);
    point[word] = far;
    const Sides there = sides_at(point);
    const auto edge = std::ranges::find_if(here, [&](const auto& side) {
      return there.contains(side.first) && there.at(side.first) != side.second &&
             crossings_[side.first] < edges_per_instruction;
    });
    if (edge == here.end()) {
      return;
    }
    ++crossings_[edge->first];
    while (ulp_distance(format, near, far) > 1 && spent_ < instructions_for_edges) {
      point[word] = halfway(format, near, far);
      const Sides middle = sides_at(point);
      (middle.contains(edge->first) && middle.at(edge->first) == edge->second ? near : far) =
          point[word];
    }
    for (std::int64_t places = 0; places < (1 << 20); places += 1 + places / 8) {
      for (const int sign : {1, -1}) {
        point[word] = stepped(format, near, sign * places);
        if (function_.domain.admits(point)) {
          found_.add(point);
        }
      }
    }
  }

  const AuditedFunction& function_;
  Random random_;
  Points found_;
  std::uint64_t seed_;
  std::uint64_t spent_ = 0;
  std::map<const ir::Instruction*, int> crossings_;
};

}  // namespace

Points points_at_edges(const AuditedFunction& function, std::uint64_t seed) {
  return function.program ? EdgeFinder(function, seed).find() : Points{function.domain.words};
}

}  // namespace ulpscope::audit
