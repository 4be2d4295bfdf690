// The programs of cases.cu that use several threads.
#include <unistd.h>

#include <mutex>

#include "helpers.cu"

namespace {

template <class Work>
void in_threads(int count, const Work& work) {
  std::vector<std::thread> all;
  for (int number = 0; number < count; ++number) {
    all.emplace_back([&, number] {
      usleep(chance() % 20000);
      work(number);
    });
  }
  for (auto& thread : all) {
    thread.join();
  }
}

void threads(bool varies) {
  in_threads(3, [&](int number) {
    float* x = uploaded(number);
    float* sums = allocated(64);
    for (int turn = 0; turn < 4; ++turn) {
      usleep(chance() % 3000);
      scale<<<blocks, 256, 0, cudaStreamPerThread>>>(x, 1.1F, n);
    }
    if (varies && number == 1) {
      atomic_sum<<<blocks, 256, 0, cudaStreamPerThread>>>(x, sums, n);
    }
    cudaStreamSynchronize(cudaStreamPerThread);
    show(x, n);
  });
}

/// The order of the threads decides which of them gets which numbers.
void shared_generator() {
  float* state = prepared();
  std::mutex mutex;
  in_threads(10, [&](int) {
    const std::lock_guard lock(mutex);
    scale<<<blocks, 256>>>(state, 1.1F, n);
    show(state);
  });
}

void order_of_arrival() {
  float* sum = prepared();
  std::vector<float*> parts;
  for (int number = 0; number < 10; ++number) {
    parts.push_back(uploaded(number));
  }
  std::mutex mutex;
  in_threads(10, [&](int number) {
    const std::lock_guard lock(mutex);
    axpy<<<blocks, 256>>>({0.3F, n, parts[number]}, sum);
  });
  show(sum, n);
}

/// A kernel reads one part of a pinned array, while a thread writes another.
void loader_in_input(bool varies) {
  float* x = prepared();
  float* batches = pinned();
  float* sums = allocated(64);
  const Loader busy(batches);
  axpy<<<1, 8>>>({2, 8, batches + 8}, x);
  atomic_sum<<<varies ? blocks : 1, varies ? 256 : 16>>>(x, sums, n);
  show(sums, 16);
}

void queue() {
  cudaFree(nullptr);
  std::atomic<int> next = 0;
  in_threads(3, [&](int) {
    for (int job = next++; job < 24; job = next++) {
      float* x = uploaded(job);
      scale<<<blocks, 256>>>(x, 2.0F + job, n);
      show(x);
      usleep(chance() % 20000);
    }
  });
}

}  // namespace
