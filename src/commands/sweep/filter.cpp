#include "src/commands/sweep/filter.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "src/commands/sweep/host_filter.h"

namespace ulpscope::sweep {
namespace {

std::span<const filter::Word> words_in(std::span<const std::byte> results) {
  return {reinterpret_cast<const filter::Word*>(results.data()),
          results.size() / sizeof(filter::Word)};
}

template <class Stored>
filter::Wide stored_result(std::span<const std::byte> results, std::size_t place) {
  Stored bits = 0;
  std::memcpy(&bits, &results[place * sizeof bits], sizeof bits);
  return bits;
}

/// Calls `visit(place, got, verdict)`, where the verdict is null if it is undecided.
template <class Visit>
void for_each_enclosed(const filter::SweepRequest& request, const EnclosedFormula& formula,
                       InputRun run, std::span<const std::byte> results, const Visit& visit) {
  constexpr std::array readers{stored_result<std::uint8_t>, stored_result<std::uint16_t>,
                               stored_result<std::uint32_t>, stored_result<std::uint64_t>};
  const auto read = readers.at(std::bit_width(results.size() / run.size()) - 1);
  filter::InputWalk walk(request.inputs, formula.arity(), run.first, 1);
  for (std::size_t place = 0; place < run.size(); ++place, walk.advance()) {
    const filter::Wide got = read(results, place);
    filter::Verdict verdict;
    const bool is_decided =
        judge_enclosed(request, formula, walk.operands(formula.operand_grid()), got, verdict);
    visit(place, got, is_decided ? &verdict : nullptr);
  }
}

}  // namespace

Filter Filter::of(const Subject& subject, const TrueExpression* expression) {
  const Twin* twin = twin_for(subject);
  return twin != nullptr ? Filter{twin} : Filter{nullptr, EnclosedFormula::of(subject, expression)};
}

std::vector<DeviceJudge> Filter::device_judges(const Subject& subject) const {
  const bool is_monotonic = direction_of(subject, false) != 0;
  if (twin != nullptr) {
    return {{"segments", fmt::format("({}), {}, {}", twin->on_gpu,
                                     static_cast<int>(twin->facts.circular), is_monotonic)}};
  }
  if (formula == nullptr) {
    return {};
  }
  return {{"enclosures", fmt::format("{}, {}", is_monotonic, formula->source())}};
}

filter::BlockSummary Filter::summarise(const filter::SweepRequest& request, InputRun run,
                                       std::span<const std::byte> results, Bits previous,
                                       std::vector<filter::Undecided>& undecided) const {
  auto before = static_cast<filter::Word>(previous);
  if (twin != nullptr) {
    return filter_block(request, *twin, static_cast<filter::Word>(run.first), words_in(results),
                        before, undecided);
  }
  const filter::Grid grid = formula->result_grid();
  const bool is_negative = run.first >= request.inputs.rows.count[0];
  const auto direction = request.facts.direction[is_negative ? 1 : 0];
  filter::BlockSummary summary{};
  for_each_enclosed(
      request, *formula, run, results,
      [&](std::size_t place, filter::Wide got, const filter::Verdict* verdict) {
        summary.bit_sum += grid.is_nan(got) ? 0 : got;
        if (const auto now = static_cast<filter::Word>(got);
            direction != 0 && steps_wrong_way(grid, std::exchange(before, now), now, direction)) {
          ++summary.findings[filter::not_monotonic];
        }
        if (verdict != nullptr) {
          summary.add((run.first + place) % filter::block_size, *verdict);
        } else {
          undecided.push_back({run.first + place, got});
        }
      });
  return summary;
}

std::vector<std::size_t> Filter::select(const filter::SweepRequest& request, InputRun run,
                                        std::span<const std::byte> results,
                                        const Wanted& is_wanted) const {
  if (twin != nullptr) {
    return select_in_block(request, *twin, static_cast<filter::Word>(run.first), words_in(results),
                           is_wanted);
  }
  std::vector<std::size_t> places;
  for_each_enclosed(request, *formula, run, results,
                    [&](std::size_t place, filter::Wide /*got*/, const filter::Verdict* verdict) {
                      if (verdict == nullptr || is_wanted(place, *verdict)) {
                        places.push_back(place);
                      }
                    });
  return places;
}

bool is_binary32_division(const Subject& subject) {
  return *subject.format == f32 && subject.rounding == Rounding::nearest &&
         subject.operation->formula == find_operation("div")->formula;
}

}  // namespace ulpscope::sweep
