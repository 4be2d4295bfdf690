// The programs of cases.cu whose addresses matter, or only seem to.
#include "helpers.cu"

namespace {

/// The structure has padding and the host's addresses, and goes there and back.
void stored_pointers(bool varies) {
  Arrays arrays{'a', prepared(), allocated(64), &varies};
  reinterpret_cast<unsigned char*>(&arrays)[3] = chance();
  const Arrays* copy = on_gpu(arrays);
  sum_through_pointers<<<varies ? blocks : 1, varies ? 256 : 16>>>(copy);
  show(arrays.sums, 16);
  cudaMemcpy(&arrays.values, &copy->values, 24, cudaMemcpyDeviceToHost);
}

void before_the_array() {
  constexpr long shift = 1L << 36;
  float* sums = allocated(64);
  shifted_sum<<<blocks, 256>>>(prepared(), sums - shift, shift);
  show(sums, 16);
}

/// As an allocator of the program's own might do it.
void placed_elsewhere() {
  float* x = prepared();
  float* y = allocated(1 << 26) + chance() % (1 << 23);
  axpy<<<blocks, 256>>>({2, n, x}, y);
  show(y, n);
}

void seed_in_slice() {
  float* x = prepared();
  float* y = allocated(64);
  axpy<<<1, 16>>>({2, 16, x + chance() % (n - 16)}, y);
  show(y, 16);
}

void seed_in_choice() {
  std::vector<float*> arrays(1000);
  for (float*& array : arrays) {
    array = managed();
  }
  add_offset<<<1, 16>>>(arrays[chance() % arrays.size()], 16);
  show_in_place(arrays[0]);
}

void seed_in_address() {
  int local = 0;
  store_number<<<1, 1>>>(reinterpret_cast<unsigned long long*>(prepared()),
                         reinterpret_cast<std::uintptr_t>(&local));
  cudaDeviceSynchronize();
}

/// As when an allocator gives a block that held pointers to an array of one integer.
void half_a_pointer() {
  float* block = allocated(64);
  store_pointer<<<1, 1>>>(reinterpret_cast<float**>(block), prepared());
  clear_half<<<1, 1>>>(reinterpret_cast<unsigned*>(block));
  show(block);
}

void arrivals() {
  std::vector<float*> cells(256);
  for (float*& cell : cells) {
    cell = allocated(4);
  }
  const std::size_t size = cells.size() * sizeof(float*);
  auto** table = reinterpret_cast<float**>(allocated(size));
  auto** list = reinterpret_cast<float**>(allocated(size));
  cudaMemcpy(table, cells.data(), size, cudaMemcpyHostToDevice);
  list_arrivals<<<cells.size(), 1>>>(table, list, reinterpret_cast<int*>(allocated(4)));
  cudaMemcpy(cells.data(), list, size, cudaMemcpyDeviceToHost);
}

}  // namespace
