#include "device/host/worker.h"

#include <array>
#include <cstring>

#include "device/kernel_source.h"
#include "device/kernels/host_protocol.h"
#include "device/target.h"
#include "support/error.h"

namespace ulpscope {

static_assert(max_consecutive * sizeof(float) <= worker_operands_offset - worker_results_offset);
static_assert(max_batch * sizeof(Bits) <= worker_operands_offset - worker_results_offset);
static_assert(max_batch * max_case_bytes <= worker_memory_bytes - worker_operands_offset);

namespace {

std::vector<std::string> command_for(const FileDescriptor& executable, const Launcher& launcher) {
  auto command = launcher.runner;
  command.push_back(fmt::format("/proc/self/fd/{}", executable.number()));
  return command;
}

}  // namespace

Worker::Worker(const FileDescriptor& executable, const Launcher& launcher, bool has_threads)
    : link_(command_for(executable, launcher), worker_memory_bytes,
            {{executable.number(), executable.number()}}, launcher.environment),
      has_threads_(has_threads) {}

void Worker::ask(const Kernel& kernel, std::size_t count, long first_input, bool with_flags) {
  WorkerRequest request{{},
                        static_cast<long>(count),
                        first_input,
                        static_cast<long>(kernel.operand->storage_bytes()),
                        static_cast<long>(kernel.result->storage_bytes()),
                        static_cast<int>(kernel.rounding),
                        with_flags ? 1 : 0,
                        static_cast<long>(kernel.patience_seconds * 1e6),
                        has_threads_ ? 1 : 0};
  symbol_of(kernel, RoundingControl::dynamic).copy(request.symbol, sizeof request.symbol - 1);

  std::array<std::byte, 1> answer{};
  link_.ask(std::as_bytes(std::span(&request, 1)), answer, answer_limit());
}

std::string Worker::account() {
  const WorkerRequest request{};
  std::array<std::byte, 1> answer{};
  link_.ask(std::as_bytes(std::span(&request, 1)), answer, answer_limit());
  const auto* text = reinterpret_cast<const char*>(link_.memory().data()) + worker_results_offset;
  return {text, ::strnlen(text, worker_operands_offset - worker_results_offset)};
}

void Worker::run_consecutive(const Kernel& kernel, std::uint32_t first,
                             std::span<std::uint32_t> results) {
  ask(kernel, results.size(), first, false);
  std::memcpy(results.data(), link_.memory().data() + worker_results_offset, results.size_bytes());
}

KernelOutput Worker::run(const Kernel& kernel, const Cases& cases, bool with_flags) {
  std::memcpy(link_.memory().data() + worker_operands_offset, cases.bytes().data(),
              cases.bytes().size());
  ask(kernel, cases.size(), -1, with_flags);
  KernelOutput output{BitArray(*kernel.result, cases.size() * kernel.results), {}};
  const auto bytes = output.results.bytes();
  std::memcpy(bytes.data(), link_.memory().data() + worker_results_offset, bytes.size());
  if (*kernel.result == f80) {  // Six bytes of each long double are padding.
    for (std::size_t index = 0; index < cases.size(); ++index) {
      output.results.set(index, output.results[index] & low_bits(f80.width));
    }
  }
  if (with_flags) {
    output.flags.resize(cases.size());
    std::memcpy(output.flags.data(), link_.memory().data() + worker_flags_offset, cases.size());
  }
  if (kernel.patience_seconds != 0) {
    output.endings.resize(cases.size());
    std::memcpy(output.endings.data(), link_.memory().data() + worker_flags_offset, cases.size());
    long nanoseconds = 0;
    std::memcpy(&nanoseconds, link_.memory().data() + worker_time_offset, sizeof nanoseconds);
    output.seconds = static_cast<double>(nanoseconds) * 1e-9;
  }
  return output;
}

}  // namespace ulpscope
