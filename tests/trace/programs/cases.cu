// Small programs for trace, chosen by the first argument: some repeat, and the others each have one
// planted fault. Build with nvcc -std=c++20 -arch=sm_90 cases.cu -lcuda -lcublas.
#include <cublas_v2.h>
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <random>
#include <string>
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

void steady() {
  float* x = prepared();
  float* y = allocated();
  cudaMemset(y, 0, bytes);
  axpy<<<blocks, 256>>>({0.3F, n, x}, y);
  cudaMemcpy(x, y, bytes, cudaMemcpyDeviceToDevice);
  cudaMemcpy2D(y, 64, x, 128, 32, 100, cudaMemcpyDeviceToDevice);
  show(y, n);
}

void atomic() {
  float* x = prepared();
  float* sums = allocated(64);
  cudaMemset(sums, 0, 64);
  nvtxRangePushA("summing");
  atomic_sum<<<blocks, 256>>>(x, sums, n);
  nvtxRangePop();
  scale<<<1, 16>>>(sums, 2, 16);
  show(sums, 16);
}

void race() {
  float* x = prepared();
  float* sums = allocated(64);
  cudaMemset(sums, 0, 64);
  racing_sum<<<blocks, 256>>>(x, sums, n);
  show(sums, 16);
}

void two_culprits() {
  atomic();
  race();
}

void unset() {
  float* x = prepared();
  float* y = allocated();
  cudaMemset(y, 0, bytes - 8);
  axpy<<<blocks, 256>>>({2, n, x}, y);
  show(y, n);
}

void seed_in_data() {
  float* x = prepared();
  axpy<<<blocks, 256>>>({2, n, uploaded(chance())}, x);
  show(x);
}

void seed_in_argument() {
  float* x = prepared();
  scale<<<blocks, 256>>>(x, static_cast<float>(chance()), n);
  show(x);
}

void seed_in_constant() {
  float* x = prepared();
  const auto value = static_cast<float>(chance());
  cudaMemcpyToSymbol(offset, &value, sizeof value);
  add_offset<<<blocks, 256>>>(x, n);
  show(x);
}

void seed_in_managed() {
  float* x = nullptr;
  cudaMallocManaged(&x, bytes);
  scale<<<blocks, 256>>>(x, 3, n);
  cudaDeviceSynchronize();
  x[5] = static_cast<float>(chance());
  scale<<<blocks, 256>>>(x, 3, n);
  cudaDeviceSynchronize();
}

void not_a_number() {
  float* x = prepared();
  root_below<<<blocks, 256>>>(x, 1.06F, n);
  scale<<<blocks, 256>>>(x, 3e38F, n);
  scale<<<blocks, 256>>>(x, 3, n);
  show(x);
}

void tuned() {
  float* x = prepared();
  scale<<<blocks + chance() % 1000000, 256>>>(x, 2, n);
  show(x);
}

void variable() {
  sum_into_variable<<<blocks, 256>>>(prepared(), n);
  float sums[16];
  cudaMemcpyFromSymbol(sums, totals, sizeof sums);
}

/// The structure has padding and the host's addresses, and goes there and back.
void stored_pointers(bool varies) {
  Arrays arrays{'a', prepared(), allocated(64), &varies};
  reinterpret_cast<unsigned char*>(&arrays)[3] = chance();
  auto* on_gpu = reinterpret_cast<Arrays*>(allocated(sizeof arrays));
  cudaMemcpy(on_gpu, &arrays, sizeof arrays, cudaMemcpyHostToDevice);
  sum_through_pointers<<<varies ? blocks : 1, varies ? 256 : 16>>>(on_gpu);
  show(arrays.sums, 16);
  cudaMemcpy(&arrays.values, &on_gpu->values, 24, cudaMemcpyDeviceToHost);
}

void before_the_array() {
  constexpr long shift = 1L << 36;
  float* sums = allocated(64);
  shifted_sum<<<blocks, 256>>>(prepared(), sums - shift, shift);
  show(sums, 16);
}

void streams() {
  float* x = prepared();
  cudaDeviceSynchronize();
  for (int part = 0; part < 4; ++part) {
    const cudaStream_t stream = new_stream();
    for (int turn = 0; turn < 3; ++turn) {
      scale<<<blocks / 4, 256, 0, stream>>>(x + part * n / 4, 1.1F + part, n / 4);
    }
  }
  cudaDeviceSynchronize();
  show(x, n);
}

void threads(bool varies) {
  std::vector<std::thread> all;
  for (int number = 0; number < 3; ++number) {
    all.emplace_back([=] {
      usleep(chance() % 20000);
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
  for (auto& thread : all) {
    thread.join();
  }
}

template <class Work>
void launch_as_graph(const Work& work, int times = 1) {
  cudaDeviceSynchronize();
  const cudaStream_t stream = new_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work(stream);
  cudaGraph_t captured = nullptr;
  cudaStreamEndCapture(stream, &captured);
  cudaGraphExec_t ready = nullptr;
  cudaGraphInstantiate(&ready, captured, 0);
  for (int turn = 0; turn < times; ++turn) {
    cudaGraphLaunch(ready, stream);
  }
  cudaStreamSynchronize(stream);
}

void graph(bool varies) {
  float* x = prepared();
  float* sums = allocated(64);
  launch_as_graph(
      [&](cudaStream_t stream) {
        cudaMemsetAsync(sums, 0, 64, stream);
        add_offset<<<blocks, 256, 0, stream>>>(x, n);
        atomic_sum<<<varies ? blocks : 1, varies ? 256 : 16, 0, stream>>>(x, sums, n);
      },
      3);
  show(sums, 16);
}

/// Only the host's plain memory keeps the sums.
void sent_by_graph(cudaMemcpyKind kind, bool varies) {
  float* x = prepared();
  float* sums = allocated(64);
  std::vector<float> sent(16);
  launch_as_graph([&](cudaStream_t stream) {
    atomic_sum<<<varies ? blocks : 1, varies ? 256 : 16, 0, stream>>>(x, sums, n);
    cudaMemcpyAsync(sent.data(), sums, 64, kind, stream);
    cudaMemsetAsync(sums, 0, 64, stream);
  });
  std::printf("%a\n", sent[0]);
}

void unset_in_graph() {
  float* y = prepared();
  launch_as_graph([&](cudaStream_t stream) {
    float* x = nullptr;
    cudaMallocAsync(&x, bytes, stream);
    axpy<<<blocks, 256, 0, stream>>>({0, n, x}, y);
    cudaFreeAsync(x, stream);
  });
}

/// The host reads the sums where they are, through no copy.
void shifted_in_host_memory(bool is_pinned, long shift) {
  float* sums = nullptr;
  is_pinned ? cudaMallocHost(&sums, 64) : cudaMallocManaged(&sums, 64);
  shifted_sum<<<blocks, 256>>>(prepared(), sums - shift, shift);
  cudaDeviceSynchronize();
  std::printf("%a\n", sums[0]);
}

void nan_from_one() {
  float* x = allocated(8 << 20);
  root_below<<<1, 1>>>(x, -1, 1);
  roots_from_one<<<1, 256>>>(x - 1, 2);
  show(x);
}

void early_read() {
  float* seen = nullptr;
  cudaMallocHost(&seen, bytes);
  cudaMemcpyAsync(seen, prepared(), bytes, cudaMemcpyDeviceToHost);
  std::printf("%a\n", seen[0]);
  cudaDeviceSynchronize();
}

float* in_virtual_memory() {
  constexpr std::size_t size = 2 << 20;
  const CUmemAllocationProp properties{.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUdeviceptr start = 0;
  cuMemAddressReserve(&start, 2 * size, 0, 0, 0);
  for (int part = 0; part < 2; ++part) {
    CUmemGenericAllocationHandle block = 0;
    cuMemCreate(&block, size, &properties, 0);
    cuMemMap(start + part * size, size, 0, block, 0);
  }
  const CUmemAccessDesc access{properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  cuMemSetAccess(start, 2 * size, &access, 1);
  return reinterpret_cast<float*>(start + size) - 8;  // So that an array lies in both.
}

void kinds_of_memory() {
  float* x = prepared();
  float* arrays[4] = {in_virtual_memory()};
  cudaMallocAsync(&arrays[1], bytes, nullptr);
  cudaMallocManaged(&arrays[2], bytes);
  cudaMallocHost(&arrays[3], bytes);
  for (float* y : arrays) {
    cudaMemsetAsync(y, 0, bytes);
    axpy<<<blocks, 256>>>({2, n, x}, y);
    cudaDeviceSynchronize();
    show(y, n);
  }
  cudaFreeAsync(arrays[1], nullptr);
  cudaFree(arrays[2]);
  cudaFreeHost(arrays[3]);
  void* arguments[] = {&x};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(reverse_together), 8, 256, arguments);
  show(x, n);
  cudaDeviceReset();
  show(prepared());
}

void atomic_in_mapping() {
  float* x = prepared();
  float* sums = in_virtual_memory();
  atomic_sum<<<blocks, 256>>>(x, sums, n);
  cudaDeviceSynchronize();
}

void products() {
  float* a = prepared();
  float* c = allocated();
  cublasHandle_t handle = nullptr;
  cublasCreate(&handle);
  const float one = 1;
  const float zero = 0;
  cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, 256, 256, 256, &one, a, 256, a, 256, &zero, c, 256);
  float* pointers[] = {a, a + 4096, c, c + 4096};
  auto* on_gpu = reinterpret_cast<float**>(allocated(sizeof pointers));
  cudaMemcpy(on_gpu, pointers, sizeof pointers, cudaMemcpyHostToDevice);
  cublasSgemmBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, 64, 64, 64, &one, on_gpu, 64, on_gpu, 64,
                     &one, on_gpu + 2, 64, 2);
  float sum = 0;
  cublasSdot(handle, n, a, 1, c, 1, &sum);
  std::printf("%a\n", sum);
}

void from_input() {
  float factor = 0;
  if (std::scanf("%f", &factor) != 1) {
    std::exit(3);
  }
  float* x = prepared();
  scale<<<blocks, 256>>>(x, factor, n);
  show(x);
}

void crash() {
  scale<<<blocks, 256>>>(prepared() + (1L << 40), 2, n);
  cudaDeviceSynchronize();
}

void texture() {
  const auto channel = cudaCreateChannelDesc<float>();
  cudaArray_t array = nullptr;
  cudaMallocArray(&array, &channel, 16, 16);
  show(prepared());
}

void constant() {
  float* x = allocated(4000);
  cudaMemcpy(x, drawn(1).data(), 4000, cudaMemcpyHostToDevice);
  scale<<<4, 256>>>(x, 3, 1000);
  add_offset<<<8, 128>>>(x, 1000);
  show(x, 1000);
}

/// The only difference is in the last bytes of a large array of odd size, which is never copied.
void last_bytes() {
  constexpr std::size_t size = (100 << 20) + 3;
  auto* array = reinterpret_cast<unsigned char*>(allocated(size));
  cudaMemset(array, 1, size);
  write_time<<<1, 1>>>(array, size);
}

/// As an allocator of the program's own might do it.
void placed_elsewhere() {
  float* x = prepared();
  float* y = allocated(1 << 26) + chance() % (1 << 23);
  axpy<<<blocks, 256>>>({2, n, x}, y);
  show(y, n);
}

/// All that lies beside the floats looks like NaNs.
void beside_integers() {
  float* x = prepared();
  float* y = allocated(3 * bytes);
  cudaMemset(y, 0xff, 3 * bytes);
  cudaMemcpy(y + n, x, bytes, cudaMemcpyDeviceToDevice);
  scale<<<blocks, 256>>>(y + n, 2, n);
  show(y + n);
}

void many_launches() {
  float* x = prepared();
  for (int turn = 2; turn < 1000000; ++turn) {
    scale<<<1, 256>>>(x, turn % 2 == 0 ? 1.01F : 0.99F, 256);
  }
  show(x);
}

void abrupt_end() {
  steady();
  _exit(0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> cases{
      {"steady", steady},
      {"sent-by-graph", [] { sent_by_graph(cudaMemcpyDeviceToHost, false); }},
      {"atomic-sent-by-graph", [] { sent_by_graph(cudaMemcpyDeviceToHost, true); }},
      {"atomic-sent-by-default", [] { sent_by_graph(cudaMemcpyDefault, true); }},
      {"unset-in-graph", unset_in_graph},
      {"managed-from-one", [] { shifted_in_host_memory(false, 1); }},
      {"far-before-pinned", [] { shifted_in_host_memory(true, 1L << 36); }},
      {"nan-from-one", nan_from_one},
      {"early-read", early_read},
      {"atomic", atomic},
      {"race", race},
      {"two-culprits", two_culprits},
      {"unset", unset},
      {"seed-in-data", seed_in_data},
      {"seed-in-argument", seed_in_argument},
      {"seed-in-constant", seed_in_constant},
      {"seed-in-managed", seed_in_managed},
      {"nan", not_a_number},
      {"tuned", tuned},
      {"variable", variable},
      {"pointers", [] { stored_pointers(false); }},
      {"atomic-through-pointers", [] { stored_pointers(true); }},
      {"before-the-array", before_the_array},
      {"streams", streams},
      {"threads", [] { threads(false); }},
      {"atomic-in-thread", [] { threads(true); }},
      {"graph", [] { graph(false); }},
      {"atomic-in-graph", [] { graph(true); }},
      {"kinds-of-memory", kinds_of_memory},
      {"atomic-in-mapping", atomic_in_mapping},
      {"products", products},
      {"input", from_input},
      {"crash", crash},
      {"texture", texture},
      {"constant", constant},
      {"last-bytes", last_bytes},
      {"placed-elsewhere", placed_elsewhere},
      {"beside-integers", beside_integers},
      {"printing", [] { print_first<<<1, 1>>>(prepared()); }},
      {"heap", [] { through_heap<<<1, 1>>>(prepared()); }},
      {"many", many_launches},
      {"abrupt-end", abrupt_end},

  };
  cases.at(argc > 1 ? argv[1] : "")();
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
