// Small programs for trace, chosen by the first argument: some repeat, and the others each have one
// planted fault. Build with nvcc -std=c++20 -arch=sm_90 cases.cu -lcuda -lcublas.
#include <cublas_v2.h>
#include <cuda.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <map>
#include <string>

#include "addresses.cu"
#include "graphs.cu"
#include "host_memory.cu"
#include "threads.cu"

namespace {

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

void early_start() {
  cudaLaunchAttribute early{cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{blocks, 256, 0, nullptr, &early, 1};
  float* x = prepared();
  cudaLaunchKernelEx(&config, add_offset, x, n);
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
      {"scratch-in-graph", scratch_in_graph},
      {"far-before-pinned-in-graph", [] { shifted_in_graph(pinned(), 1L << 36); }},
      {"pinned-through-pointers-in-graph", through_pointers_in_graph},
      {"conditional", [] { conditional(false); }},
      {"atomic-in-conditional", [] { conditional(true); }},
      {"changed-node", changed_node},
      {"seed-in-switches", seed_in_switches},
      {"launched-from-gpu", launched_from_gpu},
      {"managed-from-one", [] { shifted(managed(), 1); }},
      {"far-before-pinned", [] { shifted(pinned(), 1L << 36); }},
      {"inside-another", [] { inside_another(managed(), false); }},
      {"managed-inside-another", [] { inside_another(managed(), true); }},
      {"pinned-inside-another", [] { inside_another(pinned(), true); }},
      {"pointer-stored-late", [] { late_pointer(true); }},
      {"pointer-copied-late", [] { late_pointer(false); }},
      {"loader", loader},
      {"stray-beside-loader", stray_beside_loader},
      {"plain", [] { shifted(plain(), 0); }},
      {"plain-in-graph", [] { shifted_in_graph(plain(), 0); }},
      {"plain-in-structure", plain_in_structure},
      {"plain-through-pointers", plain_through_pointers},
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
      {"printing-beside", [] { print_and_clear<<<1, 1>>>(prepared()); }},
      {"printing-in-graph", printing_in_graph},
      {"heap", [] { through_heap<<<1, 1>>>(prepared()); }},
      {"shared-generator", shared_generator},
      {"queue", queue},
      {"order-of-arrival", order_of_arrival},
      {"loader-in-input", [] { loader_in_input(false); }},
      {"atomic-beside-loader", [] { loader_in_input(true); }},
      {"seed-in-slice", seed_in_slice},
      {"seed-in-choice", seed_in_choice},
      {"seed-in-address", seed_in_address},
      {"half-a-pointer", half_a_pointer},
      {"arrivals", arrivals},
      {"early-start", early_start},
      {"unset-shared", [] { from_shared<<<blocks, 256>>>(prepared()); }},
      {"many", many_launches},
      {"abrupt-end", abrupt_end},
  };
  cases.at(argc > 1 ? argv[1] : "")();
  return cudaGetLastError() == cudaSuccess ? 0 : 1;
}
