// Follows a user's source, and calls the function whose address is ULPSCOPE_CHOSEN. A reference
// arrives as a pointer, and the result goes where a first parameter points.
#ifndef __CUDACC_RTC__
#include <new>
#endif

template <class T, bool is_by_value>
struct UlpscopeWay {
  using Type = T;
  using Plain = T;
  static constexpr T& given(T& one) { return one; }
};

template <class T>
struct UlpscopeWay<T, false> {
  using Type = T*;
  using Plain = T;
  static constexpr T& given(T* one) { return *one; }
};

// A compiler passes an object with a copy constructor of its own by its address, and says so.
template <class T>
struct UlpscopePassed : UlpscopeWay<T, __has_trivial_copy(T) && __has_trivial_destructor(T)> {};

template <class T>
struct UlpscopePassed<T&> : UlpscopeWay<T, false> {};

#ifdef __CUDACC__
#define ULPSCOPE_CALLER __device__ static
#else
#define ULPSCOPE_CALLER static
#endif

template <class R>
struct UlpscopeResult {
  template <class Call>
  ULPSCOPE_CALLER void put(void* place, Call call) {
    using Plain = typename UlpscopePassed<R>::Plain;
#ifdef ULPSCOPE_RETURNS_VECTOR
    struct Room {
      typename Plain::value_type* values;
      unsigned long size;
    }* const room = static_cast<Room*>(place);
    room->size = 0;
    for (const auto& one : call()) {
      room->values[room->size++] = one;
    }
#else
    new (place) Plain(call());
#endif
  }
};

template <>
struct UlpscopeResult<void> {
  template <class Call>
  ULPSCOPE_CALLER void put(void*, Call call) {
    call();
  }
};

#ifdef __CUDACC__
template <class F, F function, class R, class... A>
__global__ void ulpscope_call(void* result, typename UlpscopePassed<A>::Type... all) {
  UlpscopeResult<R>::put(result, [&]() -> R { return function(UlpscopePassed<A>::given(all)...); });
}

template <class F, F function, class R, class... A>
constexpr auto ulpscope_kernel_for(R (*)(A...)) {
  return &ulpscope_call<F, function, R, A...>;
}

template <class F, F method, class R, class C, class... A>
__global__ void ulpscope_call_method(void* result, C* object,
                                     typename UlpscopePassed<A>::Type... all) {
  UlpscopeResult<R>::put(
      result, [&]() -> R { return (object->*method)(UlpscopePassed<A>::given(all)...); });
}

template <class F, F method, class R, class C, class... A>
constexpr auto ulpscope_kernel_for(R (C::*)(A...)) {
  return &ulpscope_call_method<F, method, R, C, A...>;
}

template <class F, F method, class R, class C, class... A>
constexpr auto ulpscope_kernel_for(R (C::*)(A...) const) {
  return &ulpscope_call_method<F, method, R, C, A...>;
}

extern "C" {
__device__ auto ulpscope_function = ULPSCOPE_CHOSEN;
__device__ auto* ulpscope_entry =
    ulpscope_kernel_for<decltype(ULPSCOPE_CHOSEN), ULPSCOPE_CHOSEN>(ULPSCOPE_CHOSEN);
}
#else
#include <utility>

template <class R, class... A, class Function, std::size_t... position>
static void ulpscope_call_with(Function function, void* const* places,
                               std::index_sequence<position...>) {
  UlpscopeResult<R>::put(*static_cast<void**>(places[0]), [&]() -> R {
    return function(UlpscopePassed<A>::given(
        *static_cast<typename UlpscopePassed<A>::Type*>(places[position + 1]))...);
  });
}

template <class R, class... A>
static void ulpscope_call_at(R (*chosen)(A...), void* const* places) {
  R (*volatile function)(A...) = chosen;  // So that it is compiled as for any other caller.
  ulpscope_call_with<R, A...>(function, places, std::index_sequence_for<A...>{});
}

template <class R, class C, class... A, class Method>
static void ulpscope_call_method(Method chosen, void* const* places) {
#ifdef ULPSCOPE_IS_POLYMORPHIC  // The object has no table of virtual methods.
  const auto call = [](C& object, A&... all) -> R { return object.ULPSCOPE_NAME(all...); };
#else
  const volatile Method method = chosen;
  const auto call = [&](C& object, A&... all) -> R { return (object.*method)(all...); };
#endif
  ulpscope_call_with<R, C&, A...>(call, places, std::index_sequence_for<C, A...>{});
}

template <class R, class C, class... A>
static void ulpscope_call_at(R (C::*chosen)(A...), void* const* places) {
  ulpscope_call_method<R, C, A...>(chosen, places);
}

template <class R, class C, class... A>
static void ulpscope_call_at(R (C::*chosen)(A...) const, void* const* places) {
  ulpscope_call_method<R, C, A...>(chosen, places);
}
#endif
