// What the programs of cases.cu share.
#pragma once

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <thread>
#include <vector>

#include "kernels.cu"

namespace {

constexpr int n = 1 << 16;
constexpr int blocks = n / 256;
constexpr std::size_t bytes = n * sizeof(float);

unsigned chance() { return std::random_device()(); }

float* allocated(std::size_t size = bytes) {
  float* array = nullptr;
  cudaMalloc(&array, size);
  return array;
}

std::vector<float> drawn(unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<float> values(n);
  for (float& value : values) {
    value = 0.5F + static_cast<float>(engine() >> 8) / (1 << 24);
  }
  return values;
}

float* uploaded(unsigned seed = 1) {
  float* array = allocated();
  cudaMemcpy(array, drawn(seed).data(), bytes, cudaMemcpyHostToDevice);
  return array;
}

/// Launches 1 and 2 of most cases.
float* prepared() {
  float* x = uploaded();
  scale<<<blocks, 256>>>(x, 3, n);
  scale<<<blocks, 256>>>(x, 0.7F, n);
  return x;
}

void show(const float* array, int count = 1) {
  std::vector<float> values(count);
  cudaMemcpy(values.data(), array, count * sizeof(float), cudaMemcpyDefault);
  std::printf("%a\n", values[0]);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

float* pinned(std::size_t size = 64) {
  float* array = nullptr;
  cudaMallocHost(&array, size);
  return array;
}

float* managed(std::size_t size = 64) {
  float* array = nullptr;
  cudaMallocManaged(&array, size);
  return array;
}

/// Only a GPU that can use all of the host's memory can write it.
float* plain() { return new float[16]{}; }

/// Reads the array where it is, through no copy.
void show_in_place(const float* array) {
  cudaDeviceSynchronize();
  std::printf("%a\n", array[0]);
}

/// While it lives, another thread writes pinned memory that no kernel writes. So trace cannot find
/// a kernel's writes by watching all such memory.
class Loader {
 public:
  explicit Loader(volatile float* batch = pinned())
      : thread_([this, batch] {
          while (!is_done_) {
            batch[0] = static_cast<float>(chance());
          }
        }) {}
  ~Loader() {
    is_done_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> is_done_ = false;
  std::thread thread_;
};

Arrays* on_gpu(const Arrays& arrays) {
  auto* copy = reinterpret_cast<Arrays*>(allocated(sizeof arrays));
  cudaMemcpy(copy, &arrays, sizeof arrays, cudaMemcpyHostToDevice);
  return copy;
}

}  // namespace
