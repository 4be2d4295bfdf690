#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "device/launch.h"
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

  int number() const { return number_; }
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

  /// How long we wait for work that has no limit of its own.
  static std::chrono::seconds usual_limit() { return 20 * answer_limit(); }

  /// The seconds between events on the device before and after what `enqueue` starts.
  double time(const std::function<void()>& enqueue,
              std::chrono::seconds limit = usual_limit()) const;

  /// Waits for the work that has been started. A process cannot stop its own kernel, so after the
  /// limit or Ctrl-C that is abandoned: this throws, and so does every use until the kernel ends.
  void finish() const;

  /// Runs `free` in this device's context, unless that would wait for an abandoned kernel.
  void release(const std::function<void()>& free) const;

  /// Host memory that the device copies at full speed.
  std::shared_ptr<std::byte> pinned_memory(std::size_t bytes) const;

  /// Makes this the calling thread's device.
  void select() const;

  /// A buffer of at least that size, kept for the process's life. Callers hold `scratch_lock` while
  /// they use it.
  GpuBuffer& scratch(std::size_t bytes) const;
  std::unique_lock<std::mutex> scratch_lock() const { return std::unique_lock(scratch_mutex_); }

 private:
  explicit Gpu(int number);

  using Event = std::unique_ptr<void, int (*)(void*)>;

  Event event_now() const;
  void wait_for(Event& event, std::chrono::seconds limit) const;
  bool runs_abandoned_kernel() const;
  void require_no_abandoned_kernel() const;

  int number_;
  std::string name_;
  int device_ = 0;
  int capability_ = 0;
  mutable std::atomic<void*> after_abandoned_kernel_ = nullptr;  // An event.

  // A context takes time and device memory, which merely naming a GPU should not.
  mutable Once context_made_;
  mutable void* context_ = nullptr;
  mutable std::mutex scratch_mutex_;
  mutable std::unique_ptr<GpuBuffer> scratch_;
  mutable std::size_t scratch_bytes_ = 0;
};

class GpuBuffer {
 public:
  GpuBuffer(const Gpu& gpu, std::size_t bytes);
  GpuBuffer(const GpuBuffer&) = delete;
  GpuBuffer& operator=(const GpuBuffer&) = delete;
  ~GpuBuffer();

  void upload(std::span<const std::byte> bytes, std::size_t offset = 0);
  /// Waits for the kernels launched so far, and throws if one of them failed.
  void download(std::span<std::byte> bytes, std::size_t offset = 0) const;
  void fill(unsigned char value, std::size_t bytes, std::size_t offset = 0);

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

  /// Launches and waits. `parameters` point at the values that stand for the launch's arguments.
  /// Returns the seconds between events on the device before and after.
  double run(const Launch& launch, const std::vector<const void*>& parameters) const;

  /// These do nothing if the compiler has dropped the variable.
  void write_variable(const std::string& name, std::span<const std::byte> bytes) const;
  void read_variable(const std::string& name, std::span<std::byte> bytes) const;

 private:
  std::optional<std::uint64_t> address_of(const std::string& variable, std::size_t bytes) const;

  const Gpu* gpu_;
  void* module_ = nullptr;
};

}  // namespace ulpscope
