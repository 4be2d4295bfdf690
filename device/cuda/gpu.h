#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

namespace ulpscope {

class GpuBuffer;

/// One GPU through the CUDA driver, which is loaded at run time. Any thread may use it.
class Gpu {
 public:
  /// Throws, saying what is missing, if there is no driver or no such device.
  static const Gpu& open(int number);

  const std::string& name() const { return name_; }
  int capability() const { return capability_; }  // 90 for 9.0

  static std::string driver_version();

  /// Makes this the calling thread's device.
  void select() const;

  /// A buffer of at least that size, kept for the process's life. Callers take turns with each
  /// slot.
  GpuBuffer& scratch(int slot, std::size_t bytes) const;

 private:
  explicit Gpu(int number);

  std::string name_;
  int capability_ = 0;

  void* context_ = nullptr;
};

class GpuBuffer {
 public:
  GpuBuffer(const Gpu& gpu, std::size_t bytes);
  GpuBuffer(const GpuBuffer&) = delete;
  GpuBuffer& operator=(const GpuBuffer&) = delete;
  ~GpuBuffer();

  void upload(std::span<const std::byte> bytes);
  /// Waits for the kernels launched so far, and throws if one of them failed.
  void download(std::span<std::byte> bytes) const;
  void fill(unsigned char value, std::size_t bytes);

  /// What a launch takes for a pointer parameter.
  const void* argument() const { return &address_; }

 private:
  const Gpu* gpu_;
  std::uint64_t address_ = 0;
};

/// Machine code loaded on a GPU.
class GpuCode {
 public:
  GpuCode(const Gpu& gpu, const std::string& cubin);
  GpuCode(const GpuCode&) = delete;
  GpuCode& operator=(const GpuCode&) = delete;
  ~GpuCode();

  /// `arguments` point at the values of the kernel's parameters.
  void launch(const std::string& symbol, std::size_t blocks, unsigned threads_per_block,
              std::initializer_list<const void*> arguments) const;

  /// Launches and waits. Returns the seconds between events on the device before and after.
  double timed_launch(const std::string& symbol, std::size_t blocks, unsigned threads_per_block,
                      std::initializer_list<const void*> arguments) const;

 private:
  const Gpu* gpu_;
  void* module_ = nullptr;
};

}  // namespace ulpscope
