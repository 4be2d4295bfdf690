#include "device/cuda/cuda_processor.h"

#include "device/cuda/nvrtc.h"
#include "device/target.h"
#include "support/files.h"

namespace ulpscope {
namespace {

struct CudaBuffer : DeviceBuffer {
  CudaBuffer(const Gpu& on, std::size_t bytes) : gpu(on), memory(on, bytes) {}

  double write(std::span<const std::byte> bytes) override {
    return gpu.time([&] { memory.upload(bytes); });
  }
  double read(std::span<std::byte> bytes) override {
    return gpu.time([&] { memory.download(bytes); });
  }

  const Gpu& gpu;
  GpuBuffer memory;
};

class CudaProgram : public DeviceProgram {
 public:
  CudaProgram(const Gpu& gpu, const std::string& cubin) : code_(gpu, cubin) {}

  double launch(const std::string& symbol, std::size_t groups,
                std::initializer_list<DeviceBuffer*> buffers,
                std::initializer_list<std::uint64_t> numbers) override {
    std::vector<const void*> arguments;
    for (DeviceBuffer* buffer : buffers) {
      arguments.push_back(static_cast<CudaBuffer*>(buffer)->memory.argument());
    }
    for (const std::uint64_t& number : numbers) {
      arguments.push_back(&number);
    }
    return code_.timed_launch(symbol, groups, group_size, arguments);
  }

 private:
  GpuCode code_;
};

class CudaProcessor : public Processor {
 public:
  explicit CudaProcessor(const Gpu& gpu) : gpu_(gpu) {}

  std::unique_ptr<DeviceBuffer> allocate(std::size_t bytes) override {
    return std::make_unique<CudaBuffer>(gpu_, bytes);
  }

  std::unique_ptr<DeviceProgram> build(const std::string& source,
                                       const std::vector<std::string>& flags) override {
    return std::make_unique<CudaProgram>(
        gpu_,
        nvrtc::compile({{"program.cu", source}}, nvrtc::options_for(gpu_.capability(), flags)));
  }

  std::span<std::byte> staging() override {
    constexpr std::size_t bytes = 64 * mebibyte;
    staging_ = staging_ ? staging_ : gpu_.pinned_memory(bytes);
    return {staging_.get(), bytes};
  }

 private:
  const Gpu& gpu_;
  std::shared_ptr<std::byte> staging_;
};

}  // namespace

std::unique_ptr<Processor> open_cuda_processor(const Gpu& gpu) {
  gpu.set_time_limit(answer_limit());  // Its kernels take a fraction of a second.
  return std::make_unique<CudaProcessor>(gpu);
}

}  // namespace ulpscope
