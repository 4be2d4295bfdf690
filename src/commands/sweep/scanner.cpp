#include "src/commands/sweep/scanner.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::sweep {

using filter::block_size;
using filter::BlockSummary;

namespace {

constexpr std::size_t blocks_per_task = max_consecutive / block_size;

std::span<filter::Word> words_of(BitArray& results) {
  return {reinterpret_cast<filter::Word*>(results.bytes().data()), results.size()};
}

}  // namespace

void run_all(std::size_t count, unsigned threads, const std::function<void(std::size_t)>& task) {
  if (!run_in_parallel(count, threads, task)) {
    throw Interrupted();
  }
}

bool steps_wrong_way(const Format& format, Bits previous, Bits got, int direction) {
  const Real before = decode(format, previous);
  const Real after = decode(format, got);
  return !before.is_nan() && !after.is_nan() && compare(after, before) * direction < 0;
}

Scanner::Scanner(SweptFunction& swept, const InputSpace& space, const Twin* twin,
                 std::uint64_t seed)
    : swept_(&swept), space_(&space), twin_(twin) {
  if (twin != nullptr) {
    request_ = {twin->facts,
                seed,
                0,
                0,
                0,
                swept.flushes(),
                {static_cast<filter::Word>(swept.result_at_zero(false)),
                 static_cast<filter::Word>(swept.result_at_zero(true))}};
  }
}

Bits Scanner::result(std::uint32_t input) const {
  return swept_->run(space_->cases({input, input}))[0];
}

BitArray Scanner::results(std::size_t block) const {
  const InputRun run = space_->blocks()[block];
  BitArray all(swept_->subject().result_format(), run.size());
  if (uses_filter()) {
    swept_->module().run_consecutive(swept_->kernel(), run.first, words_of(all));
    return all;
  }
  auto end = all.bytes().begin();
  for (std::uint64_t first = run.first; first <= run.last; first += max_batch) {
    const auto last = std::min<std::uint64_t>(run.last, first + max_batch - 1);
    const auto part = swept_->run(
        space_->cases({static_cast<filter::Word>(first), static_cast<filter::Word>(last)}));
    end = std::ranges::copy(part.bytes(), end).out;
  }
  return all;
}

filter::Verdict Scanner::settled(const Undecided& undecided) const {
  return swept_->judge({undecided[0]}, undecided[1]).verdict;
}

double Scanner::scan(std::size_t first, std::span<BlockSummary> summaries, unsigned threads) const {
  // Each piece is one run of consecutive inputs.
  for (std::size_t count = 1; count < summaries.size(); ++count) {
    if (!space_->continues(first + count)) {
      const double seconds = scan(first, summaries.first(count), threads);
      return seconds + scan(first + count, summaries.subspan(count), threads);
    }
  }
  if (filters_on_device()) {
    return swept_->on_each_device(summaries.size(), [&](std::size_t offset, std::size_t count) {
      return scan_on_device(first + offset, summaries.subspan(offset, count), threads);
    });
  }
  if (!uses_filter()) {
    run_all(summaries.size(), threads,
            [&](std::size_t index) { summaries[index] = scan_by_mpfr(first + index); });
    return 0;
  }
  run_all((summaries.size() + blocks_per_task - 1) / blocks_per_task, threads,
          [&](std::size_t task) {
            const auto offset = task * blocks_per_task;
            scan_on_host(
                first + offset,
                summaries.subspan(offset, std::min(blocks_per_task, summaries.size() - offset)));
          });
  return 0;
}

void Scanner::scan_on_host(std::size_t first, std::span<BlockSummary> summaries) const {
  const auto blocks = std::span(space_->blocks()).subspan(first, summaries.size());
  // One more input before the first gives the step into it.
  const filter::Word lead = space_->continues(first) ? 1 : 0;
  const InputRun run{blocks.front().first - lead, blocks.back().last};
  thread_local std::vector<filter::Word> words;
  words.resize(run.size());
  swept_->module().run_consecutive(swept_->kernel(), run.first, words);
  std::vector<Undecided> undecided;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const std::size_t offset = blocks[index].first - run.first;
    summaries[index] = filter_block(request_, *twin_, blocks[index].first,
                                    std::span(words).subspan(offset, blocks[index].size()),
                                    words[std::max<std::size_t>(offset, 1) - 1], undecided);
    for (const auto& one : std::exchange(undecided, {})) {
      summaries[index].add(one[0] % block_size, settled(one));
    }
  }
}

double Scanner::scan_on_device(std::size_t first, std::span<BlockSummary> summaries,
                               unsigned threads) const {
  throw_if_interrupted();
  auto request = request_;
  request.first = space_->blocks()[first].first;
  request.last = space_->blocks()[first + summaries.size() - 1].last;
  request.range_start = space_->continues(first) ? request.first - 1 : request.first;
  // The answer begins with the count, in the place of one pair.
  std::vector<Undecided> answer(1 + filter::undecided_capacity +
                                summaries.size_bytes() / sizeof(Undecided));
  const double seconds =
      swept_->module().run_judge(swept_->kernel(), std::as_bytes(std::span(&request, 1)),
                                 summaries.size(), std::as_writable_bytes(std::span(answer)));
  const std::size_t count = answer[0][0];
  if (count > filter::undecided_capacity) {
    const auto half = summaries.size() / 2;
    const double first_half = scan_on_device(first, summaries.first(half), threads);
    return seconds + first_half + scan_on_device(first + half, summaries.subspan(half), threads);
  }
  std::memcpy(summaries.data(), &answer[1 + filter::undecided_capacity], summaries.size_bytes());
  std::vector<filter::Verdict> verdicts(count);
  run_all(count, threads, [&](std::size_t index) { verdicts[index] = settled(answer[1 + index]); });
  for (std::size_t index = 0; index < count; ++index) {
    const filter::Word input = answer[1 + index][0];
    summaries[input / block_size - request.first / block_size].add(input % block_size,
                                                                   verdicts[index]);
  }
  return seconds;
}

BlockSummary Scanner::scan_by_mpfr(std::size_t block) const {
  const Subject& subject = swept_->subject();
  const Format& format = subject.result_format();
  const InputRun run = space_->blocks()[block];
  const auto got = results(block);
  const int direction = direction_of(subject, space_->is_negative(run.first));
  Bits previous = direction != 0 && space_->continues(block) ? result(run.first - 1) : got[0];
  BlockSummary summary{};
  std::vector<Bits> operands(subject.operation->arity);
  constexpr filter::Word piece = 2048;  // The reference's answers then stay in the cache.
  for (filter::Word done = 0; done < run.size(); done += piece) {
    const filter::Word first = run.first + done;
    const auto cases = space_->cases({first, first + std::min(piece - 1, run.last - first)});
    const auto expected = evaluate(subject, cases);
    for (filter::Word index = 0; index < cases.size(); ++index) {
      for (std::size_t position = 0; position < operands.size(); ++position) {
        operands[position] = cases.operand(index, position);
      }
      const Bits bits = got[done + index];
      summary.add((first + index) % block_size,
                  swept_->verdict_on(operands, bits, expected[index]));
      const bool is_nan = !format.is_integer() &&
                          steps_from_zero(format, bits) > format.max_steps &&
                          decode(format, bits).is_nan();
      summary.bit_sum += is_nan ? 0 : static_cast<filter::Wide>(bits);
      if (direction != 0 &&
          steps_wrong_way(format, std::exchange(previous, bits), bits, direction)) {
        ++summary.findings[filter::not_monotonic];
      }
    }
  }
  return summary;
}

std::optional<std::vector<Judged>> Scanner::select(std::size_t block, const Wanted& is_wanted,
                                                   std::size_t most) const {
  throw_if_interrupted();
  const InputRun run = space_->blocks()[block];
  auto got = results(block);
  const auto judged_at = [&](std::size_t place) {
    return swept_->judge(space_->operands(static_cast<std::uint32_t>(run.first + place)),
                         got[place]);
  };
  std::vector<std::size_t> places;
  if (uses_filter()) {
    places = select_in_block(request_, *twin_, run.first, words_of(got), is_wanted);
  }
  for (std::size_t place = 0; !uses_filter() && place < got.size(); ++place) {
    if (is_wanted(place, judged_at(place).verdict)) {
      places.push_back(place);
    }
  }
  if (places.size() > most) {
    return std::nullopt;
  }
  std::vector<Judged> chosen(places.size());
  std::ranges::transform(places, chosen.begin(), judged_at);
  return chosen;
}

}  // namespace ulpscope::sweep
