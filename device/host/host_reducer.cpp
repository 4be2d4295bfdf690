#include "device/host/host_reducer.h"

#include <unistd.h>

#include "device/embedded_file.h"
#include "device/host/compiler.h"
#include "device/host/machine.h"
#include "device/host/worker.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr const char* source_name = "host_reductions.cpp";

/// A name under which a child process can open one of our files.
std::string path_of(const FileDescriptor& file) {
  return fmt::format("/proc/{}/fd/{}", getpid(), file.number());
}

std::string_view as_text(const BitArray& array) {
  return {reinterpret_cast<const char*>(array.bytes().data()), array.bytes().size()};
}

class HostReducer : public Reducer {
 public:
  HostReducer(HostCompiler compiler, Launcher launcher)
      : compiler_(std::move(compiler)),
        launcher_(std::move(launcher)),
        program_(memory_file(
            compiler_.build({embedded_file(source_name), embedded_file("host_flushing.h"),
                             embedded_file("reduction_methods.h")},
                            nullptr))) {}

  TargetDescription description() const override {
    return {.toolchain = compiler_.toolchain(),
            .device = launcher_.runner.empty() ? cpu_name() : launcher_.runner.front(),
            .compiler = compiler_.version(),
            .flags = compiler_.flags(),
            .command = compiler_.command(source_name, "reductions")};
  }

  // The same on every machine, so that its core count does not change the results.
  std::vector<Launch> launches() const override { return {{1, 1}, {1, 2}, {1, 3}, {1, 8}}; }

  bool has(Method method) const override { return method != Method::atomic_shared; }

  void load(const Terms& terms) override {
    terms_ = memory_file(std::string(as_text(terms.a)).append(as_text(terms.b)));
  }

  std::vector<Reduced> run(Method method, Launch launch, std::uint64_t repeat) override {
    constexpr std::chrono::seconds limit_per_run{60};
    auto command = launcher_.runner;
    command.insert(command.end(), {path_of(program_), path_of(terms_), std::string(name_of(method)),
                                   std::to_string(launch.threads), std::to_string(repeat)});
    const auto [failure, output] =
        run_to_completion(command, limit_per_run * repeat, launcher_.environment);
    const auto words = split(output);
    if (!failure.empty() || words.size() != 2 * repeat) {
      throw Error("the {} sum failed: {}", name_of(method),
                  failure.empty() ? excerpt(output) : failure);
    }
    std::vector<Reduced> runs;
    for (std::size_t word = 0; word < words.size(); word += 2) {
      runs.push_back({std::stoull(words[word], nullptr, 16), std::stod(words[word + 1]) * 1e-9});
    }
    return runs;
  }

 private:
  HostCompiler compiler_;
  Launcher launcher_;
  FileDescriptor program_;
  FileDescriptor terms_;
};

}  // namespace

std::unique_ptr<Reducer> open_host_reducer(const std::vector<std::string>& compiler,
                                           std::vector<std::string> flags,
                                           const Launcher& launcher) {
  flags.emplace_back("-pthread");
  return std::make_unique<HostReducer>(HostCompiler(compiler, flags), launcher);
}

}  // namespace ulpscope
