#include "src/commands/sweep/scanner.h"

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <utility>

#include "device/kernels/quotient_filter.h"
#include "support/context.h"
#include "support/parallel.h"

namespace ulpscope::sweep {

using filter::block_size;
using filter::BlockSummary;
using filter::Undecided;

// cuda_judges.cuh goes through the words from here on in a loop.
static_assert(offsetof(BlockSummary, largest_absolute) == 44 &&
              offsetof(BlockSummary, without_answer) == 124);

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

Scanner::Scanner(SweptFunction& swept, const InputSpace& space, Filter filter, std::uint64_t seed,
                 unsigned threads)
    : swept_(&swept), space_(&space), filter_(std::move(filter)), threads_(threads) {
  if (const Twin* twin =
          filter_.twin != nullptr ? filter_.twin : twin_of(*swept.subject().operation)) {
    request_.facts = twin->facts;
  }
  request_.inputs = space.numbering();
  request_.seed = seed;
  request_.block_length = space.block_length();
  request_.is_expression = swept.expression() != nullptr;
  request_.flushes = swept.flushes();
  request_.result_at_zero[0] = static_cast<filter::Wide>(swept.result_at_zero(false));
  request_.result_at_zero[1] = static_cast<filter::Wide>(swept.result_at_zero(true));
}

bool Scanner::takes_consecutive_words() const {
  const Subject& subject = swept_->subject();
  return uses_filter() && *subject.format == f32 && subject.result_format() == f32 &&
         subject.operation->arity == 1;
}

Bits Scanner::result(Input input) const { return swept_->run(space_->cases({input, input}))[0]; }

BitArray Scanner::results(InputRun run) const {
  BitArray all(swept_->subject().result_format(), run.size());
  if (takes_consecutive_words()) {
    swept_->module().run_consecutive(
        swept_->kernel(), static_cast<filter::Word>(run.first),
        {reinterpret_cast<filter::Word*>(all.bytes().data()), all.size()});
    return all;
  }
  auto end = all.bytes().begin();
  for (std::size_t done = 0; done < run.size(); done += max_batch) {
    const Input first = run.first + done;
    const auto part =
        swept_->run(space_->cases({first, first + std::min(run.last - first, max_batch - 1)}));
    end = std::ranges::copy(part.bytes(), end).out;
  }
  return all;
}

filter::Verdict Scanner::settled(const Undecided& undecided) const {
  return swept_->judge(space_->operands(undecided.input), undecided.got).verdict;
}

filter::Verdict Scanner::settled_after_gpu(const Undecided& undecided) const {
  if (const Twin* twin = filter_.twin; twin != nullptr && twin->facts.is_bessel) {
    const auto input = static_cast<filter::Word>(undecided.input);
    const auto place = input % filter::segment_size;
    const auto segment = plan_segment(twin->facts, input - place, twin->on_host);
    const double y = estimate(twin->facts, twin->facts.circular, segment, static_cast<int>(place),
                              twin->on_host);
    if (filter::Verdict verdict; judge_case(
            request_, input, static_cast<filter::Word>(undecided.got), y, segment.slack, verdict)) {
      return verdict;
    }
  }
  return settled(undecided);
}

Scanner::Scanned Scanner::scan(std::size_t first, std::span<BlockSummary> summaries) const {
  // What is scanned at once is one run of consecutive inputs.
  summaries = summaries.first(std::min(summaries.size(), space_->consecutive_from(first)));
  if (!filters_on_device() && !space_->has_large_blocks()) {
    return {scan_small_blocks(first, summaries)};
  }
  if (!filters_on_device()) {
    scan_large_blocks(first, summaries);
    return {summaries.size()};
  }
  std::mutex mutex;
  std::size_t done = summaries.size();
  const double seconds =
      swept_->on_each_device(summaries.size(), [&](std::size_t offset, std::size_t count) {
        const Scanned own = scan_on_device(first + offset, summaries.subspan(offset, count));
        const std::lock_guard lock(mutex);
        done = own.blocks < count ? std::min(done, offset + own.blocks) : done;
        return own.gpu_seconds;
      });
  return {done, seconds};
}

std::unique_ptr<const ScannedRun> Scanner::scan_run(InputRun run, const Filter& filter) const {
  auto scanned = std::make_unique<ScannedRun>(*this, run, filter);
  for (std::size_t done = 0; done < scanned->summaries.size();) {
    done += scanned->scanner.scan(done, std::span(scanned->summaries).subspan(done)).blocks;
  }
  return scanned;
}

BlockSummary ScannedRun::total() const {
  BlockSummary all{};
  for (const BlockSummary& summary : summaries) {
    all.merge(summary);
  }
  return all;
}

std::size_t Scanner::scan_small_blocks(std::size_t first, std::span<BlockSummary> summaries) const {
  const std::size_t per_task = takes_consecutive_words() ? max_consecutive / block_size : 1;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  std::mutex mutex;
  std::size_t done = summaries.size();
  run_all((summaries.size() + per_task - 1) / per_task, threads_, [&](std::size_t task) {
    const auto offset = task * per_task;
    if (task > 0 && std::chrono::steady_clock::now() > deadline) {
      const std::lock_guard lock(mutex);
      done = std::min(done, offset);
    } else if (takes_consecutive_words()) {
      scan_consecutive(first + offset,
                       summaries.subspan(offset, std::min(per_task, summaries.size() - offset)));
    } else {
      summaries[offset] =
          summary_of(space_->blocks()[first + offset], space_->continues(first + offset));
    }
  });
  return done;
}

void Scanner::scan_large_blocks(std::size_t first, std::span<BlockSummary> summaries) const {
  const std::size_t pieces = (space_->block_length() + block_size - 1) / block_size;
  std::ranges::fill(summaries, BlockSummary{});
  std::mutex mutex;
  run_all(summaries.size() * pieces, threads_, [&](std::size_t task) {
    const InputRun block = space_->blocks()[first + task / pieces];
    if (const std::size_t done = task % pieces * block_size; done < block.size()) {
      const Input start = block.first + done;
      const auto piece =
          summary_of({start, start + std::min<Input>(block.last - start, block_size - 1)}, false);
      const std::lock_guard lock(mutex);
      summaries[task / pieces].merge(piece);
    }
  });
}

void Scanner::scan_consecutive(std::size_t first, std::span<BlockSummary> summaries) const {
  const auto blocks = std::span(space_->blocks()).subspan(first, summaries.size());
  // One more input before the first gives the step into it.
  const filter::Word lead = space_->continues(first) ? 1 : 0;
  const InputRun run{blocks.front().first - lead, blocks.back().last};
  thread_local std::vector<filter::Word> words;
  words.resize(run.size());
  swept_->module().run_consecutive(swept_->kernel(), static_cast<filter::Word>(run.first), words);
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const std::size_t offset = blocks[index].first - run.first;
    summaries[index] = filtered(
        blocks[index], std::as_bytes(std::span(words).subspan(offset, blocks[index].size())),
        words[std::max<std::size_t>(offset, 1) - 1]);
  }
}

BlockSummary Scanner::summary_of(InputRun run, bool continues) const {
  const auto got = results(run);
  const bool is_monotonic = request_.facts.direction[0] != 0;
  const Bits previous = is_monotonic && continues ? result(run.first - 1) : got[0];
  return uses_filter() ? filtered(run, got.bytes(), previous) : by_mpfr(run, got, previous);
}

BlockSummary Scanner::filtered(InputRun run, std::span<const std::byte> results,
                               Bits previous) const {
  std::vector<Undecided> undecided;
  auto summary = filter_.summarise(request_, run, results, previous, undecided);
  for (const Undecided& one : undecided) {
    throw_if_interrupted();
    summary.add(one.input % block_size, settled(one));
  }
  return summary;
}

Scanner::Scanned Scanner::scan_on_device(std::size_t first,
                                         std::span<BlockSummary> summaries) const {
  throw_if_interrupted();
  auto request = request_;
  request.first = space_->blocks()[first].first;
  request.last = space_->blocks()[first + summaries.size() - 1].last;
  request.range_start = space_->continues(first) ? request.first - 1 : request.first;
  const filter::Wide length = request.block_length;
  const filter::Wide row = request.inputs.columns.size();
  const char* judge = filter_.twin != nullptr ? "segments" : "enclosures";
  std::size_t launched_for_block = (length + block_size - 1) / block_size;
  if (space_->has_large_blocks() && length % row == 0 && swept_->has_judge("quotients")) {
    judge = "quotients";
    launched_for_block = filter::QuotientTiles(length, static_cast<filter::Word>(row)).count();
  }
  filter::Wide count = 0;
  std::vector<Undecided> undecided(
      std::min<std::size_t>(filter::undecided_capacity, request.last - request.first + 1));
  const double seconds = swept_->module().run_judge(
      swept_->kernel(), judge, summaries.size() * launched_for_block,
      {argument::input(std::as_bytes(std::span(&request, 1))),
       argument::zeroed_output(std::as_writable_bytes(summaries)),
       argument::zeroed_output(std::as_writable_bytes(std::span(&count, 1))),
       argument::output(std::as_writable_bytes(std::span(undecided)))},
      request.last - request.first + 1);
  if (count > undecided.size() && summaries.size() == 1) {
    summaries[0] = scan_run(space_->blocks()[first], filter_)->total();
    return {1, seconds};
  }
  if (count > undecided.size()) {
    const Scanned fewer = scan_on_device(first, summaries.first(summaries.size() / 2));
    return {fewer.blocks, seconds + fewer.gpu_seconds};
  }
  std::vector<filter::Verdict> verdicts(count);
  constexpr std::size_t per_task = 256;  // A thread is worth starting for that many.
  run_all((count + per_task - 1) / per_task, threads_, [&](std::size_t task) {
    for (auto index = task * per_task; index < std::min<std::size_t>(count, (task + 1) * per_task);
         ++index) {
      throw_if_interrupted();
      verdicts[index] = settled_after_gpu(undecided[index]);
    }
  });
  for (std::size_t index = 0; index < count; ++index) {
    const Input input = undecided[index].input;
    summaries[input / length - request.first / length].add(input % block_size, verdicts[index]);
  }
  return {summaries.size(), seconds};
}

BlockSummary Scanner::by_mpfr(InputRun run, const BitArray& got, Bits previous) const {
  const Subject& subject = swept_->subject();
  const Format& format = subject.result_format();
  const int direction = direction_of(subject, space_->is_negative(run.first));
  BlockSummary summary{};
  std::vector<Bits> operands(subject.operation->arity);
  constexpr std::size_t piece = 2048;  // The reference's answers then stay in the cache.
  for (std::size_t done = 0; done < run.size(); done += piece) {
    throw_if_interrupted();
    const Input first = run.first + done;
    const auto cases = space_->cases({first, first + std::min(piece - 1, run.last - first)});
    const auto expected = swept_->expected(cases);
    for (std::size_t index = 0; index < cases.size(); ++index) {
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
  const auto got = results(run);
  const auto judged_at = [&](std::size_t place) {
    return swept_->judge(space_->operands(run.first + place), got[place]);
  };
  std::vector<std::size_t> places;
  if (uses_filter()) {
    places = filter_.select(request_, run, got.bytes(), is_wanted);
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
