// Comes before a CPU's function that is compiled for a GPU, where its source uses these names in
// the place of calloc, fprintf, std::cout, std::vector and the like.
#ifndef __CUDACC_RTC__
#include <stdio.h>
#include <stdlib.h>

#include <initializer_list>
#include <new>
#endif

enum ulpscope_stream { ulpscope_cout };

template <class T>
__host__ __device__ ulpscope_stream operator<<(ulpscope_stream stream, const T&) {
  printf(" ");
  return stream;
}

template <class... A>
__host__ __device__ int ulpscope_fprintf(A...) {
  return printf(" ");
}

__host__ __device__ inline void* ulpscope_calloc(size_t count, size_t bytes) {
  return memset(malloc(count * bytes), 0, count * bytes);
}

// It is as large as the standard library's. One that ulpscope supplies has values and no room, and
// cannot grow or give them up.
template <class T>
class ulpscope_vector {
 public:
  using value_type = T;
  using size_type = size_t;
  using iterator = T*;
  using const_iterator = const T*;

  __host__ __device__ ulpscope_vector() {}
  __host__ __device__ explicit ulpscope_vector(size_t count, const T& value = T()) {
    resize(count, value);
  }
  template <class Iterator, class = decltype(*Iterator())>
  __host__ __device__ ulpscope_vector(Iterator first, Iterator last) {
    append(first, last);
  }
  __host__ __device__ ulpscope_vector(std::initializer_list<T> all) {
    append(all.begin(), all.end());
  }
  __host__ __device__ ulpscope_vector(const ulpscope_vector& other) {
    append(other.begin(), other.end());
  }
  __host__ __device__ ulpscope_vector& operator=(ulpscope_vector other) {
    if (is_supplied()) {
      resize(other.size_);
      for (size_t index = 0; index < size_; ++index) {
        _M_values[index] = other[index];
      }
    } else {
      swap(other);
    }
    return *this;
  }
  __host__ __device__ ~ulpscope_vector() {
    if (room_ != 0) {
      clear();
      free(_M_values);
    }
  }

  __host__ __device__ size_t size() const { return size_; }
  __host__ __device__ bool empty() const { return size_ == 0; }
  __host__ __device__ T* data() const { return _M_values; }
  __host__ __device__ T* begin() const { return _M_values; }
  __host__ __device__ T* end() const { return _M_values + size_; }
  __host__ __device__ T& operator[](size_t index) const { return _M_values[index]; }
  __host__ __device__ T& at(size_t index) const { return _M_values[index]; }
  __host__ __device__ T& front() const { return _M_values[0]; }
  __host__ __device__ T& back() const { return _M_values[size_ - 1]; }

  __host__ __device__ void reserve(size_t count) {
    if (count > room_ && count > size_) {
      ulpscope_vector larger;
      larger._M_values = static_cast<T*>(malloc(count * sizeof(T)));
      larger.room_ = count;
      for (; larger.size_ < size_; ++larger.size_) {
        new (larger.end()) T(_M_values[larger.size_]);
      }
      swap(larger);
    }
  }
  __host__ __device__ void push_back(T value) {
    reserve(size_ < room_ ? 0 : 2 * size_ + 8);
    new (_M_values + size_++) T(value);
  }
  __host__ __device__ void pop_back() { _M_values[--size_].~T(); }
  __host__ __device__ void clear() {
    while (size_ != 0) {
      pop_back();
    }
  }
  __host__ __device__ void resize(size_t count, const T& value = T()) {
    for (reserve(count); size_ < count; ++size_) {
      new (end()) T(value);
    }
    while (size_ > count) {
      pop_back();
    }
  }
  __host__ __device__ void assign(size_t count, T value) {
    resize(count, value);
    for (size_t index = 0; index < count; ++index) {
      _M_values[index] = value;
    }
  }
  __host__ __device__ void swap(ulpscope_vector& other) {
    if (is_supplied() || other.is_supplied()) {
      free(malloc(~size_t{0} / 2));  // The model reports this as its own limit.
    }
    exchange(_M_values, other._M_values);
    exchange(size_, other.size_);
    exchange(room_, other.room_);
  }

 private:
  __host__ __device__ bool is_supplied() const { return _M_values != nullptr && room_ == 0; }
  template <class Iterator>
  __host__ __device__ void append(Iterator first, Iterator last) {
    for (reserve(last - first); first != last; ++first) {
      new (_M_values + size_++) T(*first);
    }
  }
  template <class Member>
  __host__ __device__ static void exchange(Member& one, Member& other) {
    const Member kept = one;
    one = other;
    other = kept;
  }

  T* _M_values = nullptr;
  size_t size_ = 0;
  size_t room_ = 0;
};

namespace std {
using ::ulpscope_calloc;
using ::ulpscope_cout;
using ::ulpscope_fprintf;
using ::ulpscope_vector;
}  // namespace std
