// Usage: PROGRAM FILE METHOD THREADS REPEAT. FILE holds every a, then in a dot product every b.
// Prints a line for each run: the result's encoding in hex, and the nanoseconds that it took.
#include <stdio.h>
#include <stdlib.h>

#include <atomic>
#include <chrono>
#include <string>
#include <thread>
#include <vector>

#include "host_flushing.h"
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
  if (method == "exact") {
    return exact(terms);
  }
  return encoding_of(method == "sequential"   ? add_in_order<is_dot>(terms, {0, 1, terms.count})
                     : method == "pairwise"   ? pairwise(terms)
                     : method == "vectorised" ? in_lanes<vector_lanes>(terms)
                     : method == "warp-tree"  ? in_lanes<32>(terms)
                     : method == "atomic"     ? atomic(terms)
                                              : compensated(terms));
}

}  // namespace

int main(int argc, char** argv) {
  FILE* file = argc == 5 ? fopen(argv[1], "rb") : nullptr;
  if (file == nullptr || fseek(file, 0, SEEK_END) != 0) {
    return 1;
  }
  std::vector<Value> values(ftell(file) / sizeof(Value));
  rewind(file);
  if (fread(values.data(), sizeof(Value), values.size(), file) != values.size()) {
    return 1;
  }
  const i64 count = values.size() / (is_dot ? 2 : 1);
  thread_count = atoi(argv[3]);
  set_flushing();
  for (int run = atoi(argv[4]); run > 0; --run) {
    const auto began = std::chrono::steady_clock::now();
    const u64 bits = reduce(argv[2], {values.data(), values.data() + count, count});
    const std::chrono::nanoseconds took = std::chrono::steady_clock::now() - began;
    printf("%llx %lld\n", bits, i64(took.count()));
  }
}
