#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "support/once.h"

namespace ulpscope {

class GpuBuffer;

/// One GPU through the CUDA driver, which is loaded at run time. Any thread may use it.
class Gpu {
 public:
  /// Throws, saying what is missing, if there is no driver or no such device.
  static const Gpu& open(int number);

  static bool has_driver();
  static std::size_t count();

  const std::string& name() const { return name_; }
  int capability() const { return capability_; }  // 90 for 9.0

  static std::string driver_version();

  /// Values of CUdevice_attribute.
  enum Attribute : std::uint8_t {
    warp_size = 10,
    clock_khz = 13,
    multiprocessors = 16,
    has_time_limit = 17,
    ecc_enabled = 32,
    memory_clock_khz = 36,
    memory_bus_bits = 37,
    threads_per_multiprocessor = 39,
    capability_major = 75,
    capability_minor = 76,
  };
  int attribute(Attribute which) const;
  std::string pci_address() const;
  std::size_t total_memory() const;
  std::size_t free_memory() const;

  /// Whether a display's watchdog ends long kernels here, or $ULPSCOPE_SHORT_LAUNCHES says to act
  /// so.
  bool has_watchdog() const;

  /// The seconds between events on the device before and after what `enqueue` starts.
  double time(const std::function<void()>& enqueue) const;

  /// Waits for the work that has been started. A kernel cannot be stopped, so after the time limit
  /// or Ctrl-C the device is given up: this throws, and so does every later use.
  void finish() const;
  /// Unless this is called, the limit is twenty times `answer_limit`.
  void set_time_limit(std::chrono::seconds limit) const { time_limit_ = limit; }

  /// Runs `free` in this device's context, unless that would wait for a kernel that was given up.
  void release(const std::function<void()>& free) const;

  /// Host memory that the device copies at full speed.
  std::shared_ptr<std::byte> pinned_memory(std::size_t bytes) const;

  /// Makes this the calling thread's device.
  void select() const;

  /// A buffer of at least that size, kept for the process's life. Callers hold `scratch_lock` while
  /// they use it.
  GpuBuffer& scratch(int slot, std::size_t bytes) const;
  std::unique_lock<std::mutex> scratch_lock() const { return std::unique_lock(scratch_mutex_); }

 private:
  explicit Gpu(int number);

  void wait_for(void* event) const;
  [[noreturn]] void throw_given_up() const;

  std::string name_;
  int device_ = 0;
  int capability_ = 0;
  mutable std::atomic<std::chrono::seconds> time_limit_;
  mutable std::atomic<bool> is_given_up_ = false;

  // A context takes time and device memory, which merely naming a GPU should not.
  mutable Once context_made_;
  mutable void* context_ = nullptr;
  mutable std::mutex scratch_mutex_;
  mutable std::map<int, std::pair<std::size_t, std::unique_ptr<GpuBuffer>>> scratch_;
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
  std::uint64_t address() const { return address_; }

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
              const std::vector<const void*>& arguments) const;

  /// Launches and waits. Returns the seconds between events on the device before and after.
  double timed_launch(const std::string& symbol, std::size_t blocks, unsigned threads_per_block,
                      const std::vector<const void*>& arguments) const;

  /// The same for a kernel whose last parameter, after `arguments`, is an unsigned to add to
  /// blockIdx.x. Under a watchdog the blocks are divided among short launches.
  double divisible_launch(const std::string& symbol, std::size_t blocks, unsigned threads_per_block,
                          std::vector<const void*> arguments) const;

 private:
  const Gpu* gpu_;
  void* module_ = nullptr;
};

}  // namespace ulpscope
