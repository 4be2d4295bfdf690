#include "device/cuda/cuda_context.h"

#include <algorithm>
#include <map>

#include "device/cuda/gpu.h"
#include "device/pacing.h"
#include "device/worker_context.h"
#include "support/context.h"

namespace ulpscope {
namespace {

struct CudaMemory : DeviceMemory {
  CudaMemory(const Gpu& on, std::size_t bytes) : gpu(on), buffer(on, bytes) {}

  double write(std::span<const std::byte> bytes) override {
    return gpu.time([&] { buffer.upload(bytes); });
  }
  double read(std::span<std::byte> bytes) override {
    return gpu.time([&] { buffer.download(bytes); });
  }

  const Gpu& gpu;
  GpuBuffer buffer;
};

class CudaExecutable : public Executable {
 public:
  CudaExecutable(const Gpu& gpu, const std::string& cubin) : gpu_(gpu), code_(gpu, cubin) {}

  LaunchResult run(const Launch& launch) override {
    const auto& arguments = launch.arguments;
    std::vector<std::size_t> offsets;
    std::size_t end = 0;
    for (const Argument& one : arguments) {
      offsets.push_back(end);
      end += one.is_array() ? one.room() : 0;
    }
    // One launch runs at a time, with a buffer that all share. That bounds the memory, and keeps
    // another kernel out of this one's time.
    const auto lock = gpu_.scratch_lock();
    GpuBuffer& scratch = gpu_.scratch(end);

    std::vector<std::uint64_t> words(arguments.size());
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      words[position] = word_for(arguments[position], scratch.address() + offsets[position]);
    }
    launch.write_addresses(words);
    std::vector<const void*> parameters;
    std::uint64_t* first_block = nullptr;
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      const Argument& one = arguments[position];
      send(one, scratch, offsets[position]);
      if (one.is_parameter()) {
        parameters.push_back(one.kind == ArgumentKind::value ? static_cast<void*>(one.bytes.data())
                                                             : &words[position]);
      }
      first_block = one.kind == ArgumentKind::first_block ? &words[position] : first_block;
    }
    const double seconds = first_block != nullptr && gpu_.has_watchdog()
                               ? run_in_pieces(launch, parameters, *first_block)
                               : code_.run(launch, parameters);

    for (std::size_t position = 0; position < arguments.size(); ++position) {
      if (const Argument& one = arguments[position]; one.is_returned()) {
        one.variable.empty() ? scratch.download(one.bytes, offsets[position])
                             : code_.read_variable(one.variable, one.bytes);
      }
    }
    return {seconds};
  }

 private:
  /// The number or the address to pass, where an array would lie at `room`.
  static std::uint64_t word_for(const Argument& one, std::uint64_t room) {
    if (one.kind == ArgumentKind::resident) {
      return dynamic_cast<CudaMemory&>(*one.memory).buffer.address() + one.number;
    }
    return one.is_array() ? room : one.number;
  }

  void send(const Argument& one, GpuBuffer& scratch, std::size_t offset) const {
    if (!one.variable.empty()) {
      code_.write_variable(one.variable, one.bytes);
    } else if (one.is_array() && (one.is_sent() || one.kind == ArgumentKind::counting)) {
      one.write_if_counting();
      scratch.upload(one.bytes, offset);
    } else if (one.is_array()) {
      scratch.fill(one.filling(), one.bytes.size(), offset);
    }
  }

  double run_in_pieces(const Launch& whole, const std::vector<const void*>& parameters,
                       std::uint64_t& first_block) const {
    Launch piece = whole;
    const auto least = static_cast<std::size_t>(gpu_.attribute(Gpu::multiprocessors));
    return launch_in_pieces(whole.grid.x, least, [&](std::size_t first, std::size_t count) {
      first_block = first;
      piece.grid = Dimensions::of(count);
      return code_.run(piece, parameters);
    });
  }

  const Gpu& gpu_;
  GpuCode code_;
};

class CudaContext : public DeviceContext {
 public:
  explicit CudaContext(const Gpu& gpu) : gpu_(gpu) { gpu.select(); }

  std::unique_ptr<Executable> load(const std::string& cubin) override {
    return std::make_unique<CudaExecutable>(gpu_, cubin);
  }

  std::unique_ptr<DeviceMemory> allocate(std::size_t bytes) override {
    return std::make_unique<CudaMemory>(gpu_, bytes);
  }

  std::span<std::byte> staging() override {
    if (!staging_) {
      staging_ = gpu_.pinned_memory(staging_bytes);
    }
    return {staging_.get(), staging_bytes};
  }

 private:
  const Gpu& gpu_;
  std::shared_ptr<std::byte> staging_;
};

struct CudaWorkers {
  std::mutex mutex;
  std::map<int, std::shared_ptr<DeviceContext>> by_number;
  std::map<int, std::shared_ptr<DeviceContext>> here;
};

}  // namespace

std::unique_ptr<DeviceContext> open_cuda_here(int number) {
  return std::make_unique<CudaContext>(Gpu::open(number));
}

std::shared_ptr<DeviceContext> cuda_worker(int number) {
  auto& workers = current_context().resources.get<CudaWorkers>();
  const std::lock_guard lock(workers.mutex);
  auto& worker = workers.by_number[number];
  if (!worker) {
    worker = open_in_worker("cuda", number, Gpu::usual_limit());
  }
  return worker;
}

std::shared_ptr<DeviceContext> nearest_cuda_context(int number) {
  auto& workers = current_context().resources.get<CudaWorkers>();
  const std::lock_guard lock(workers.mutex);
  if (workers.by_number[number]) {
    return workers.by_number[number];
  }
  auto& here = workers.here[number];
  if (!here) {
    here = open_cuda_here(number);
  }
  return here;
}

}  // namespace ulpscope
