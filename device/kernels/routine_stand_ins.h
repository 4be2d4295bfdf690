// Comes before a CPU's function that is compiled for a GPU, where its source uses these names in
// the place of calloc, fprintf, std::cout and the like.
struct ulpscope_stream {
  template <class T>
  __host__ __device__ const ulpscope_stream& operator<<(const T&) const {
    printf(" ");
    return *this;
  }
};

template <class... A>
__host__ __device__ int ulpscope_fprintf(A...) {
  return printf(" ");
}

__host__ __device__ inline void* ulpscope_calloc(size_t count, size_t bytes) {
  return memset(malloc(count * bytes), 0, count * bytes);
}

namespace std {
using ::ulpscope_calloc;
using ::ulpscope_fprintf;
using ::ulpscope_stream;
}  // namespace std
