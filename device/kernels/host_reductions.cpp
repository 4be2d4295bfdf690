// Each method is an entry with the parameters (a, b, count, repeat, runs), launched as one block.
// For each run it writes two words: the result's encoding, and the nanoseconds that it took.
#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "host_main.h"
#include "reduction_methods.h"

namespace {

int thread_count = 1;

i64 items_in(i64 count, int per_item) { return (count + per_item - 1) / per_item; }

// Each thread takes one consecutive part of the items.
template <class Work>
void in_parallel(i64 items, const Work& work) {
  const auto take_part = [&](int thread) {
    work(thread, Share{items * thread / thread_count, 1, items * (thread + 1) / thread_count});
  };
  std::vector<std::thread> others;
  for (int thread = 1; thread < thread_count; ++thread) {
    others.emplace_back(take_part, thread);
  }
  take_part(0);
  for (std::thread& other : others) {
    other.join();
  }
}

Value add_pairwise(std::vector<Value> sums) {
  for (i64 count = sums.size(); count > 1; count = items_in(count, pairwise_group)) {
    add_groups<false>({sums.data(), nullptr, count}, {0, 1, items_in(count, pairwise_group)},
                      sums.data());
  }
  return sums[0];
}

Value pairwise(Terms terms) {
  std::vector<Value> sums(items_in(terms.count, pairwise_group));
  in_parallel(sums.size(),
              [&](int, Share groups) { add_groups<is_dot>(terms, groups, sums.data()); });
  return add_pairwise(std::move(sums));
}

template <int lanes>
Value in_lanes(Terms terms) {
  std::vector<Value> sums(thread_count);
  in_parallel(items_in(terms.count, lanes),
              [&](int thread, Share rows) { sums[thread] = add_in_lanes<lanes>(terms, rows); });
  return add_pairwise(std::move(sums));
}

Value atomic(Terms terms) {
  const i64 run_length = 256;
  std::atomic<Value> total(0);
  in_parallel(terms.count, [&](int, Share share) {
    for (i64 first = share.first; first < share.end; first += run_length) {
      const i64 end = first + run_length < share.end ? first + run_length : share.end;
      const Value sum = add_in_order<is_dot>(terms, {first, 1, end});
      for (Value seen = total; !total.compare_exchange_weak(seen, seen + sum);) {
      }
    }
  });
  return total;
}

Value compensated(Terms terms) {
  const i64 count = 2 * thread_count;
  std::vector<Value> pairs(count);
  in_parallel(terms.count, [&](int thread, Share share) {
    add_compensated<is_dot>(terms, share, &pairs[2 * thread]);
  });
  Value pair[2];
  add_compensated<false>({pairs.data(), nullptr, count}, {0, 1, count}, pair);
  return pair[0] + pair[1];
}

Encoded exact(Terms terms) {
  std::vector<LongSum> sums(thread_count);
  in_parallel(terms.count, [&](int thread, Share share) {
    LongSum sum = {};
    sum.add(terms, share);
    sums[thread] = sum;
  });
  for (int thread = 1; thread < thread_count; ++thread) {
    for (int digit = 0; digit < LongSum::size; ++digit) {
      sums[0].digits[digit] += sums[thread].digits[digit];
    }
  }
  return sums[0].rounded();
}

Encoded reduce(const std::string& method, Terms terms) {
  if (method == "sequential") {
    return encoding_of(add_in_order<is_dot>(terms, {0, 1, terms.count}));
  }
  const struct {
    const char* name;
    Value (*add)(Terms);
  } methods[] = {{"pairwise", pairwise},
                 {"vectorised", in_lanes<vector_lanes>},
                 {"warp-tree", in_lanes<32>},
                 {"atomic", atomic},
                 {"compensated", compensated}};
  for (const auto& one : methods) {
    if (method == one.name) {
      return encoding_of(one.add(terms));
    }
  }
  return exact(terms);
}

long run_launch(const HostLaunch& launch) {
  const Terms terms = {static_cast<const Value*>(launch.array(0)),
                       static_cast<const Value*>(launch.array(1)),
                       static_cast<i64>(launch.argument(2).number)};
  thread_count = launch.request.block[0];
  u64* written = static_cast<u64*>(launch.array(4));
  for (u64 run = 0; run < launch.argument(3).number; ++run) {
    const long began = nanoseconds_now();
    *written++ = reduce(launch.entry(), terms);
    *written++ = nanoseconds_now() - began;
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) { return host_main(argc, argv, run_launch); }
