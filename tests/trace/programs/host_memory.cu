// The programs of cases.cu whose kernels write where the host can read, so that no copy shows it.

#include "helpers.cu"

namespace {

void shifted(float* sums, long shift) {
  shifted_sum<<<blocks, 256>>>(prepared(), sums - shift, shift);
  show_in_place(sums);
}

/// The pointer that the kernel gets lies in the middle of another array.
void inside_another(float* sums, bool varies) {
  float* other = allocated() + n / 2;
  shifted_sum<<<varies ? blocks : 1, varies ? 256 : 16>>>(prepared(), other, sums - other);
  show_in_place(sums);
}

/// The kernel's first launches find no pointer in its table.
void late_pointer(bool is_stored_by_kernel) {
  constexpr int place = 4000;
  const Loader busy;
  float* x = prepared();
  float* sums = pinned();
  std::vector<float*> pointers(place + 1);
  const std::size_t size = pointers.size() * sizeof(float*);
  auto** table = reinterpret_cast<float**>(allocated(size));
  cudaMemset(table, 0, size);
  for (int turn = 0; turn < 4; ++turn) {
    sum_if_wanted<<<blocks, 256>>>(x, table + place);
  }
  if (is_stored_by_kernel) {
    store_pointer<<<1, 1>>>(table + place, sums);
  } else {
    pointers[place] = sums;
    cudaMemcpy(table, pointers.data(), size, cudaMemcpyHostToDevice);
  }
  sum_if_wanted<<<blocks, 256>>>(x, table + place);
  show_in_place(sums);
}

void plain_in_structure() {
  float* sums = plain();
  sum_of_members<<<blocks, 256>>>({'a', prepared(), sums});
  show_in_place(sums);
}

void plain_through_pointers() {
  float* sums = plain();
  sum_through_pointers<<<blocks, 256>>>(on_gpu({'a', prepared(), sums}));
  show_in_place(sums);
}

void loader() {
  const Loader busy;
  float* x = prepared();
  add_offset<<<blocks, 256>>>(x, n);
  show(x);
}

void stray_beside_loader() {
  const Loader busy;
  shifted(pinned(), 1L << 36);
}

}  // namespace
