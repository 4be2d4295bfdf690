// Times `ulpscope diff` on cached files, beside only reading them and beside numpy.
// Usage: diff_speed [MEGABYTES_EACH [PYTHON]]. The files go to TMPDIR.

#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>

#include "src/arrays/storage.h"
#include "src/commands/diff/diff.h"
#include "support/parallel.h"
#include "support/process.h"
#include "tests/bench/timing.h"
#include "vectors/sampler.h"

namespace ulpscope {
namespace {

using Change = std::uint32_t (*)(std::uint64_t random);

float drawn(std::uint64_t random, Change change) {
  const float value = static_cast<float>(static_cast<std::int32_t>(random >> 32) | 1) * 0x1p-31F;
  return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) + change(random));
}

void write_npy(const std::string& path, std::uint64_t megabytes, Change change) {
  constexpr std::size_t row = 250'000;
  OutputFile file(path);
  const auto header = fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                                  megabytes, row);
  file.write(std::string("\x93NUMPY\1\0\x76\0", 10) + fmt::format("{:117}\n", header));
  Random random(1);
  std::vector<float> values(row);
  for (std::uint64_t done = 0; done < megabytes; ++done) {
    std::ranges::generate(values, [&] { return drawn(random.next(), change); });
    file.write({reinterpret_cast<const char*>(values.data()), row * sizeof(float)});
  }
  file.commit();
}

/// A megabyte of lines, over and over.
void write_text(const std::string& path, std::uint64_t megabytes, std::string_view header,
                std::string_view line, Change change) {
  Random random(1);
  std::string lines;
  const auto next = [&] { return double{drawn(random.next(), change)}; };
  const auto per_megabyte =
      1'000'000 / fmt::format(fmt::runtime(line), -0.1, 1 / 3.0, -1 / 3.0, 1 / 3.0).size();
  for (std::size_t count = 0; count < per_megabyte; ++count) {
    const std::array values{next(), next(), next(), next()};
    lines += fmt::format(fmt::runtime(line), values[0], values[1], values[2], values[3]);
  }
  OutputFile file(path);
  file.write(header);
  for (std::uint64_t done = 0; done < megabytes; ++done) {
    file.write(lines);
  }
  file.commit();
}

/// Into a buffer that stays in the cache, as `cat` does, and on as many threads as diff has.
void only_read(const diff::DiffFiles& files, unsigned threads) {
  constexpr std::size_t block = 128 * 1024;
  for (const auto& path : {files.a, files.b}) {
    const auto file = Storage::open(path);
    const auto blocks = file->size() / block;
    run_in_parallel(threads, threads, [&](std::size_t part) {
      std::vector<char> buffer(block);
      for (auto index = part * blocks / threads; index < (part + 1) * blocks / threads; ++index) {
        file->read(index * block, block, buffer.data());
      }
    });
  }
}

/// The best of several turns at each, taken in alternation.
std::pair<double, double> read_and_diff(diff::Options options, unsigned threads, int turns) {
  options.threads = threads;
  std::pair best{HUGE_VAL, HUGE_VAL};
  for (int turn = 0; turn < turns; ++turn) {
    Context context;
    context.may_map_files = true;
    best.first = std::min(best.first, seconds_for([&] { only_read(options.files, threads); }));
    best.second =
        std::min(best.second, seconds_for([&] {
                   if (const auto record = diff::run(options, context); !record.problems.empty()) {
                     throw std::runtime_error(record.problems.front().message);
                   }
                 }));
  }
  return best;
}

/// Leaves out Python's start.
std::string numpy_seconds(const std::string& python, const diff::DiffFiles& files) {
  if (find_program(python).empty()) {
    return "not run";
  }
  const char* script =
      "import sys, time, numpy as n; t = time.time(); a, b = map(n.load, sys.argv[1:]); "
      "n.testing.assert_array_max_ulp(a, b, 1 << 20); print(f'{time.time() - t:.2f}', end='')";
  const auto done =
      run_to_completion({python, "-c", script, files.a, files.b}, std::chrono::seconds(600));
  return done.failure.empty() ? done.output : "not run";
}

void time_binary(diff::Options options, std::uint64_t megabytes, const std::string& python) {
  const Change none = [](std::uint64_t) { return 0U; };
  write_npy(options.files.a, megabytes, none);
  fmt::print("Two binary32 .npy files of {} MB, {} threads; seconds\n", megabytes,
             available_cores());
  for (const auto& [name, change] : std::initializer_list<std::pair<const char*, Change>>{
           {"identical", none},
           {"1 in 10,000 differs",
            [](std::uint64_t random) { return random % 10'000 == 0 ? 1U : 0U; }},
           {"3 in 4 differ, by up to 3 ULPs",
            [](std::uint64_t random) { return static_cast<std::uint32_t>(random & 3); }},
           {"all differ, by up to 8,191 ULPs",
            [](std::uint64_t random) { return static_cast<std::uint32_t>(random & 8191); }},
           {"up to 3 ULPs, 1 in 100,000 wrong", [](std::uint64_t random) {
              return random % 100'000 == 0 ? 1U << 20 : static_cast<std::uint32_t>(random & 3);
            }}}) {
    write_npy(options.files.b, megabytes, change);
    const auto [read, diff] = read_and_diff(options, available_cores(), 7);
    fmt::print("  {:32} read {:.3f}  diff {:.3f}  ratio {:.2f}\n", name, read, diff, diff / read);
  }
  fmt::print("  numpy's assert_array_max_ulp on the last pair: {}\n",
             numpy_seconds(python, options.files));
}

void time_text(const diff::Options& options, std::uint64_t megabytes) {
  fmt::print("Two text files of about {} MB, one thread; MB of both a second\n", megabytes);
  for (const auto& [name, header, line] : std::initializer_list<std::array<const char*, 3>>{
           {"CSV with a header, 9 digits", "x,y,z,w\n", "{:.9g},{:.9g},{:.9g},{:.9g}\n"},
           {"CSV with a header, 6 digits", "x,y,z,w\n", "{:.6g},{:.6g},{:.6g},{:.6g}\n"},
           {"numpy's savetxt, 19 digits", "", "{:.18e} {:.18e} {:.18e} {:.18e}\n"},
           {"log", "", "step 100: t = {:.6f}, energy = {:.9e}, force ({:.9g}, {:.9g})\n"}}) {
    write_text(options.files.a, megabytes, header, line, [](std::uint64_t) { return 0U; });
    write_text(options.files.b, megabytes, header, line,
               [](std::uint64_t random) { return static_cast<std::uint32_t>(random & 3); });
    const auto bytes = static_cast<double>(std::filesystem::file_size(options.files.a) +
                                           std::filesystem::file_size(options.files.b));
    const auto [read, diff] = read_and_diff(options, 1, 3);
    fmt::print("  {:32} read {:.0f}  diff {:.0f}\n", name, bytes / read / 1e6, bytes / diff / 1e6);
  }
}

}  // namespace
}  // namespace ulpscope

int main(int argc, char** argv) {
  using namespace ulpscope;
  const std::uint64_t megabytes = argc > 1 ? std::stoull(argv[1]) : 2000;
  const TemporaryDirectory folder;
  diff::Options options;
  options.files.a = folder.path() / "a";
  options.files.b = folder.path() / "b";
  time_binary(options, megabytes, argc > 2 ? argv[2] : "python3");
  time_text(options, std::max<std::uint64_t>(1, megabytes / 10));
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("Peak memory of all runs: {} MB\n", usage.ru_maxrss / 1000);
}
