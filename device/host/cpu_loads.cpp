#include "device/host/cpu_loads.h"

#include <sched.h>

#include <atomic>
#include <chrono>
#include <cstring>
#include <functional>
#include <thread>

#include "device/host/machine.h"
#include "device/kernels/load_layout.h"
#include "support/error.h"

// This file alone is built with contraction on. The known answers show that it took effect.
namespace ulpscope {
namespace {

template <class Work>
double seconds_of(const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

void compare(LoadLog& log, LoadWord place, LoadWord got, LoadWord expected) {
  if (got != expected) [[unlikely]] {
    const auto unit = static_cast<unsigned>(sched_getcpu());
    ++std::atomic_ref(log.by_unit[unit % logged_units]);
    if (const unsigned number = std::atomic_ref(log.errors)++; number < logged_errors) {
      log.first[number] = {unit, place, got, expected};
    }
  }
}

struct Chains {
  const LoadWord* seeds;
  const LoadWord* answers;
  LoadLog* log;
  LoadWord repeats;
  LoadWord fault;
  LoadWord up;
  LoadWord down;
};

/// One group's work, with a pattern in each lane.
template <class T, class Word, std::size_t bytes>
[[gnu::always_inline]] inline void run_chains(Chains job) {
  typedef T Values __attribute__((vector_size(bytes)));
  typedef Word Words __attribute__((vector_size(bytes)));
  constexpr std::size_t lanes = bytes / sizeof(T);
  const auto up = (Values)(Words{} + static_cast<Word>(job.up));
  const auto down = (Values)(Words{} + static_cast<Word>(job.down));
  Word seeds[load_chains * load_patterns];
  std::copy_n(job.seeds, std::size(seeds), seeds);
  for (LoadWord thread = 0; thread < job.repeats * load_threads; thread += lanes) {
    const auto pattern = thread % load_patterns;
    seeds[0] = static_cast<Word>(job.seeds[0] ^ (thread == 0 ? job.fault : 0));
    Values x[load_chains];
#pragma GCC unroll 16
    for (int k = 0; k < load_chains; ++k) {
      Values loaded;
      std::memcpy(&loaded, &seeds[k * load_patterns + pattern], bytes);
      x[k] = loaded;
    }
    for (int step = 0; step < load_rounds * load_steps; ++step) {
#pragma GCC unroll 32
      for (int i = 0; i < 2 * load_chains; ++i) {
        x[i % load_chains] += x[(i + 1) % load_chains] * (i < load_chains ? up : down);
      }
    }
    Words sum{};
#pragma GCC unroll 16
    for (const Values& value : x) {
      sum = ULPSCOPE_CHECKSUM(sum, (Words)value);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      compare(*job.log, pattern + lane, sum[lane], job.answers[pattern + lane]);
    }
  }
}

#if defined(__x86_64__)
template <class T, class Word>
[[gnu::target("avx512f")]] void chains_by_avx512(const Chains& job) {
  run_chains<T, Word, 64>(job);
}

template <class T, class Word>
[[gnu::target("avx2,fma")]] void chains_by_avx2(const Chains& job) {
  run_chains<T, Word, 32>(job);
}

template <class T, class Word>
void chains(const Chains& job) {
  fma_vector_bytes() == 64 ? chains_by_avx512<T, Word>(job) : chains_by_avx2<T, Word>(job);
}
#else
template <class T, class Word>
void chains(const Chains& job) {
  run_chains<T, Word, 16>(job);
}
#endif

struct CpuMemory : DeviceMemory {
  explicit CpuMemory(std::size_t bytes) : words(new LoadWord[bytes / sizeof(LoadWord) + 1]) {}

  double write(std::span<const std::byte> bytes) override {
    return seconds_of([&] { std::memcpy(words.get(), bytes.data(), bytes.size()); });
  }
  double read(std::span<std::byte> bytes) override {
    return seconds_of([&] { std::memcpy(bytes.data(), words.get(), bytes.size()); });
  }

  std::unique_ptr<LoadWord[]> words;
};

using GroupKernel = std::function<void(std::size_t)>;

GroupKernel kernel_named(const std::string& symbol, const std::vector<LoadWord*>& memory,
                         const std::vector<LoadWord>& numbers) {
  constexpr std::size_t pairs = std::size_t{load_threads} * pairs_filled;
  auto* log = reinterpret_cast<LoadLog*>(memory.back());
  if (symbol == "chains_f32" || symbol == "chains_f64") {
    return [=, run = symbol == "chains_f32" ? chains<float, std::uint32_t>
                                            : chains<double, LoadWord>](std::size_t group) {
      run({memory[0], memory[1], log, numbers[0], group == 0 ? numbers[1] : 0, numbers[2],
           numbers[3]});
      ++std::atomic_ref(log->groups);
    };
  }
  if (symbol == "fill") {
    return [words = memory[0], numbers](std::size_t group) {
      const LoadWord key = numbers[0];
      for (std::size_t pair = group * pairs; pair < (group + 1) * pairs; ++pair) {
        words[2 * pair] = ULPSCOPE_MEMORY_WORD(pair, key);
        words[2 * pair + 1] = ~ULPSCOPE_MEMORY_WORD(pair, key);
      }
      words[2 * group * pairs] ^= group == 0 ? numbers[1] : 0;
    };
  }
  if (symbol == "verify") {
    return [words = memory[0], log, key = numbers[0]](std::size_t group) {
      for (std::size_t pair = group * pairs; pair < (group + 1) * pairs; ++pair) {
        compare(*log, 16 * pair, words[2 * pair], ULPSCOPE_MEMORY_WORD(pair, key));
        compare(*log, 16 * pair + 8, words[2 * pair + 1], ~ULPSCOPE_MEMORY_WORD(pair, key));
      }
      ++std::atomic_ref(log->groups);
    };
  }
  if (symbol == "copy") {
    return [memory](std::size_t group) {
      constexpr std::size_t words = std::size_t{2} * load_threads * pairs_copied;
      std::memcpy(memory[1] + group * words, memory[0] + group * words, words * sizeof(LoadWord));
    };
  }
  throw Error("the CPU has no kernel {}", symbol);
}

class CpuLoads : public Executable {
 public:
  LaunchResult run(const Launch& launch) override {
    std::vector<LoadWord*> memory;
    std::vector<LoadWord> numbers;
    for (const Argument& one : launch.arguments) {
      if (one.kind == ArgumentKind::resident) {
        memory.push_back(dynamic_cast<CpuMemory&>(*one.memory).words.get());
      } else if (one.is_array()) {
        if (one.kind == ArgumentKind::zeroed_output) {
          std::ranges::fill(one.bytes, std::byte{0});
        }
        memory.push_back(reinterpret_cast<LoadWord*>(one.bytes.data()));
      } else {
        numbers.push_back(one.number);
      }
    }
    const auto kernel = kernel_named(launch.entry, memory, numbers);
    const std::size_t groups = launch.grid.x;
    const auto run_share = [&](std::size_t index) {
      cpu_set_t only{};
      CPU_SET(cpus_[index], &only);
      sched_setaffinity(0, sizeof only, &only);
      for (auto group = index * groups / cpus_.size(); group < (index + 1) * groups / cpus_.size();
           ++group) {
        kernel(group);
      }
    };
    return {seconds_of([&] {
      std::vector<std::jthread> threads;
      for (std::size_t index = 0; index < cpus_.size(); ++index) {
        threads.emplace_back(run_share, index);
      }
    })};
  }

 private:
  std::vector<unsigned> cpus_ = usable_cpus();
};

class CpuContext : public DeviceContext {
 public:
  std::unique_ptr<Executable> load(const std::string& /*code*/) override {
    return std::make_unique<CpuLoads>();
  }
  std::unique_ptr<DeviceMemory> allocate(std::size_t bytes) override {
    return std::make_unique<CpuMemory>(bytes);
  }
};

}  // namespace

std::unique_ptr<DeviceContext> open_cpu_loads() { return std::make_unique<CpuContext>(); }

std::size_t fma_vector_bytes() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) {
    return 64;
  }
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 32 : 0;
#else
  return 16;
#endif
}

}  // namespace ulpscope
