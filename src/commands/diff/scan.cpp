#include "src/commands/diff/scan.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "reference/measures.h"
#include "reference/rounding.h"
#include "src/arrays/window.h"
#include "src/commands/diff/segment.h"
#include "support/context.h"
#include "support/parallel.h"

// The pass remembers only which segments hold the extremes. Those few are read again afterwards.
namespace ulpscope::diff {
namespace {

using Category = Difference::Category;

constexpr std::size_t block_bytes = 128 * 1024;  // Two blocks stay in a core's own cache.
constexpr std::size_t blocks_per_turn = 32;
constexpr unsigned most_threads = 24;  // Each has one turn of both files mapped into memory.

/// Keeps the `limit` items with the largest keys above zero. Ties go to the lower position.
template <class Key>
class LargestKeys {
 public:
  struct Entry {
    Key key;
    std::uint64_t position;
  };

  explicit LargestKeys(std::size_t limit) : limit_(limit) {}

  void offer(Key key, std::uint64_t position) {
    const auto is_ahead = [&](const Entry& other) {
      return key > other.key || (key == other.key && position < other.position);
    };
    if (key > 0 && (entries_.size() < limit_ || is_ahead(entries_.back()))) {
      entries_.insert(std::ranges::find_if(entries_, is_ahead), {key, position});
      entries_.resize(std::min(entries_.size(), limit_));
    }
  }

  void merge(const LargestKeys& other) {
    for (const auto& [key, position] : other.entries_) {
      offer(key, position);
    }
  }

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::size_t limit_;
  std::vector<Entry> entries_;
};

/// The index of the first pair from `start` on that differs and has no level yet, or else `count`.
std::size_t next_unmeasured(const std::byte* a, const std::byte* b, std::size_t size,
                            std::size_t start, std::size_t count, const std::uint8_t* levels) {
  const auto search = [&]<class Word>(Word x, Word y) {
    for (auto index = start; index < count; ++index) {
      std::memcpy(&x, a + index * sizeof x, sizeof x);
      std::memcpy(&y, b + index * sizeof y, sizeof y);
      if ((x != y) > (levels[index] != 0)) {
        return index;
      }
    }
    return count;
  };
  switch (size) {
    case 1:
      return search(std::uint8_t{}, {});
    case 2:
      return search(std::uint16_t{}, {});
    case 4:
      return search(std::uint32_t{}, {});
    case 8:
      return search(std::uint64_t{}, {});
    default:
      return search(Bits{}, {});
  }
}

/// What one thread has found. It must be given its blocks in order of position.
class Tally {
 public:
  Tally(const Streams& streams, const ScanRequest& request, const SegmentComparer& comparer,
        std::span<SegmentBounds> segments)
      : streams_(streams),
        comparer_(comparer),
        segments_(segments),
        limits_(request.tolerance, streams.format),
        worst_(std::max<std::size_t>(request.worst, 1)) {
    if ((scan_.map = request.map)) {
      const auto cells =
          (request.map->row_edges.size() - 1) * (request.map->column_edges.size() - 1);
      scan_.map->differing.resize(cells);
      scan_.map->ulp_bits.resize(cells);
    }
  }

  void add_block(const std::byte* a, const std::byte* b, std::size_t count, std::uint64_t first) {
    const auto size = streams_.format.storage_bytes();
    for (std::size_t start = 0; start < count; start += segment_values) {
      add_segment(a + start * size, b + start * size, std::min(segment_values, count - start),
                  first + start);
    }
  }

  void merge(const Tally& other) {
    for (std::size_t category = 0; category < scan_.specials.size(); ++category) {
      note_special(scan_.specials[category], other.scan_.specials[category]);
    }
    std::ranges::transform(scan_.histogram, other.scan_.histogram, scan_.histogram.begin(),
                           std::plus{});
    for (std::size_t cell = 0; scan_.map && cell < scan_.map->differing.size(); ++cell) {
      scan_.map->differing[cell] += other.scan_.map->differing[cell];
      scan_.map->ulp_bits[cell] =
          std::max(scan_.map->ulp_bits[cell], other.scan_.map->ulp_bits[cell]);
    }
    scan_.failing += other.scan_.failing;
    scan_.scale = std::max(scan_.scale, other.scan_.scale);
    worst_.merge(other.worst_);
    abs_.merge(other.abs_);
    rel_.merge(other.rel_);
    failure_.merge(other.failure_);
  }

  Scan finish(std::size_t worst) {
    scan_.failing = limits_.is_given ? scan_.failing : scan_.differing();
    const Format& format = streams_.format;
    const auto measured = [&](const ValuePair& pair) { return Difference(format, pair.a, pair.b); };
    scan_.worst = find_again(worst_, std::max<std::size_t>(worst, 1), [&](const ValuePair& pair) {
      // Decoding both values would take several times as long.
      const bool is_plain = comparer_.is_vectorised() &&
                            std::max(steps_from_zero(format, pair.a),
                                     steps_from_zero(format, pair.b)) <= format.max_steps;
      return is_plain ? ulp_distance(format, pair.a, pair.b) : measured(pair).distance;
    });
    for (const ValuePair& pair :
         find_again(abs_, 1, [&](const ValuePair& one) { return measured(one).abs; })) {
      scan_.worst_absolute = pair;
    }
    for (const ValuePair& pair :
         find_again(rel_, 1, [&](const ValuePair& one) { return measured(one).rel; })) {
      scan_.max_rel = measured(pair).rel;
    }
    for (const auto& segment : failure_.entries()) {
      const auto pairs = pairs_from(streams_, segment.position, segment_values);
      const auto first = std::ranges::find_if(
          pairs, [&](const ValuePair& pair) { return !limits_.passes(measured(pair)); });
      scan_.first_failure = first == pairs.end() ? std::nullopt : std::optional(*first);
    }
    return std::move(scan_);
  }

 private:
  static void note_special(Scan::Special& special, const Scan::Special& more) {
    if (more.count > 0 && (special.count == 0 || more.first.position < special.first.position)) {
      special.first = more.first;
    }
    special.count += more.count;
  }

  void add_segment(const std::byte* x, const std::byte* y, std::size_t count,
                   std::uint64_t position) {
    const auto size = streams_.format.storage_bytes();
    // Near a recent difference, measuring at once is quicker than first testing for equality,
    // because the measuring overlaps with the wait for memory.
    if ((equal_segments_ > 16 || !comparer_.is_vectorised()) &&
        std::memcmp(x, y, count * size) == 0) {
      scan_.scale = std::max(scan_.scale, comparer_.scale_of(x, count));
      return;
    }
    auto totals = comparer_.measure(x, y, count, levels_.data());
    const bool differs = totals.distance > 0 || totals.has_unmeasured;
    equal_segments_ = differs ? 0 : equal_segments_ + 1;
    count_levels(levels_.data(), count, bit_length(totals.distance), scan_.histogram.data());
    bool fails = limits_.is_given ? totals.failing > 0 : totals.distance > 0;
    const auto class_changes = scan_.count_of(Category::class_change);
    if (totals.has_unmeasured) {
      totals.scale = std::max(comparer_.scale_of(x, count), comparer_.scale_of(y, count));
      for (auto index = next_unmeasured(x, y, size, 0, count, levels_.data()); index < count;
           index = next_unmeasured(x, y, size, index + 1, count, levels_.data())) {
        ValuePair pair{position + index};
        std::memcpy(&pair.a, x + index * size, size);
        std::memcpy(&pair.b, y + index * size, size);
        levels_[index] = add_pair(pair, totals);
      }
      fails = fails || totals.failing > 0;
    }
    if (scan_.map && differs) {
      add_to_map(levels_.data(), count, position, *scan_.map);
    }
    if (differs) {
      const double least = scan_.count_of(Category::class_change) > class_changes ? HUGE_VAL : 0;
      segments_[position / segment_values] = {std::max(totals.abs, least),
                                              std::max(totals.rel, least), totals.scale};
    }
    scan_.failing += totals.failing;
    scan_.scale = std::max(scan_.scale, totals.scale);
    worst_.offer(totals.distance, position);
    abs_.offer(totals.abs, position);
    rel_.offer(totals.rel, position);
    failure_.offer(fails ? 1 : 0, position);
  }

  /// Measures one pair that the vectorised loops left out, and returns its level on the map.
  std::uint8_t add_pair(const ValuePair& pair, SegmentTotals& totals) {
    const Difference difference(streams_.format, pair.a, pair.b);
    if (difference.category < Category::value) {
      note_special(scan_.specials[static_cast<std::size_t>(difference.category)], {1, pair});
    }
    const int level = bit_length(difference.distance);
    scan_.histogram[level] += level > 0 ? 1 : 0;
    totals.distance = std::max(totals.distance, difference.distance);
    totals.abs = std::max(totals.abs, difference.abs);
    totals.rel = std::max(totals.rel, difference.rel);
    totals.failing += limits_.passes(difference) ? 0 : 1;
    if (difference.category == Category::class_change) {
      return DiffMap::class_change;
    }
    return static_cast<std::uint8_t>(difference.category == Category::signed_zero ? 1 : level);
  }

  template <class Key, class Measure>
  std::vector<ValuePair> find_again(const LargestKeys<Key>& segments, std::size_t limit,
                                    const Measure& key_of) const {
    LargestKeys<Key> pairs(limit);
    for (const auto& segment : segments.entries()) {
      for (const ValuePair& pair : pairs_from(streams_, segment.position, segment_values)) {
        pairs.offer(key_of(pair), pair.position);
      }
    }
    std::vector<ValuePair> found;
    for (const auto& entry : pairs.entries()) {
      found.push_back(pairs_from(streams_, entry.position, 1).front());
    }
    return found;
  }

  const Streams& streams_;
  const SegmentComparer& comparer_;
  std::span<SegmentBounds> segments_;  // Shared by all threads.
  Limits limits_;
  Scan scan_;
  LargestKeys<Bits> worst_;
  LargestKeys<double> abs_{1};
  LargestKeys<double> rel_{1};
  LargestKeys<int> failure_{1};
  std::uint64_t equal_segments_ = 0;  // How many in a row have had no difference.
  alignas(64) std::array<std::uint8_t, segment_values> levels_{};
};

}  // namespace

std::uint64_t Scan::differing() const {
  return std::accumulate(histogram.begin(), histogram.end(),
                         count_of(Category::class_change) + count_of(Category::signed_zero));
}

std::vector<ValuePair> pairs_from(const Streams& streams, std::uint64_t first, std::size_t count) {
  BitArray a(streams.format, std::min<std::uint64_t>(count, streams.count - first));
  BitArray b = a;
  streams.a(first, a.size(), a.bytes().data());
  streams.b(first, b.size(), b.bytes().data());
  std::vector<ValuePair> pairs(a.size());
  for (std::size_t index = 0; index < pairs.size(); ++index) {
    pairs[index] = {first + index, a[index], b[index]};
  }
  return pairs;
}

Scan scan(const Streams& streams, const ScanRequest& request, Progress& progress) {
  const Format& format = streams.format;
  const Rounded fill = round_to(format, from_double(request.fill_value), Rounding::nearest);
  const SegmentComparer comparer(format, Limits(request.tolerance, format),
                                 (fill.flags & flag::overflow) != 0 ? 0 : fill.bits);
  const std::size_t block = block_bytes / format.storage_bytes();
  const std::uint64_t turn = block * blocks_per_turn;
  const auto threads = static_cast<unsigned>(
      std::min<std::uint64_t>({request.threads == 0 ? available_cores() : request.threads,
                               most_threads, 1 + streams.count / turn}));
  std::vector<SegmentBounds> segments((streams.count + segment_values - 1) / segment_values);
  std::vector<Tally> tallies(threads, Tally(streams, request, comparer, segments));
  std::atomic<std::uint64_t> next = 0;
  run_in_parallel(threads, threads, [&](std::size_t thread) {
    for (auto start = next.fetch_add(turn); start < streams.count; start = next.fetch_add(turn)) {
      throw_if_interrupted();
      const auto end = std::min(start + turn, streams.count);
      Window a(streams.a, format, start, end - start);
      Window b(streams.b, format, start, end - start);
      for (auto first = start; first < end; first += block) {
        const std::size_t count = std::min<std::uint64_t>(block, end - first);
        tallies[thread].add_block(a.values(first, count), b.values(first, count), count, first);
      }
      progress.advance(end - start);
    }
  });
  throw_if_interrupted();
  for (std::size_t thread = 1; thread < tallies.size(); ++thread) {
    tallies.front().merge(tallies[thread]);
  }
  Scan found = tallies.front().finish(request.worst);
  found.segments = std::move(segments);
  return found;
}

}  // namespace ulpscope::diff
