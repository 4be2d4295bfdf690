#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <utility>

// The members of a plain struct, and their names. The struct must have no base, and must not be in
// an unnamed namespace.

namespace ulpscope {
namespace reflection {

template <std::size_t>
struct Anything {
  template <class T>
  operator T() const;
};

/// A struct has as many members as the longest list of initialisers that it accepts.
template <class T, std::size_t... known>
constexpr std::size_t count_members() {
  if constexpr (requires { T{Anything<known>{}..., Anything<0>{}}; }) {
    return count_members<T, known..., sizeof...(known)>();
  } else {
    return sizeof...(known);
  }
}

/// Only the addresses of its members are taken, so it needs no definition.
template <class T>
extern T undefined_object;

struct Address {
  const void* pointer;
};

/// GCC and clang spell out the template's argument, which ends in the name of the member.
template <Address address>
constexpr auto name_at() {
  std::string_view text = __PRETTY_FUNCTION__;
  text = text.substr(0, text.find_last_not_of(")}]") + 1);
  return text.substr(text.find_last_of(".:") + 1);
}

}  // namespace reflection

template <class T>
inline constexpr std::size_t member_count = reflection::count_members<T>();

/// Returns `use(first_member, second_member, ...)`.
template <class T, class Use>
constexpr auto with_members(T& object, Use use) {
  static_assert(member_count<T> <= 32, "add a line below");
#define ULPSCOPE_BIND(count, ...)             \
  if constexpr (member_count<T> == (count)) { \
    auto& [__VA_ARGS__] = object;             \
    return use(__VA_ARGS__);                  \
  }
  // clang-format off
  ULPSCOPE_BIND(1,a)
  ULPSCOPE_BIND(2,a,b)
  ULPSCOPE_BIND(3,a,b,c)
  ULPSCOPE_BIND(4,a,b,c,d)
  ULPSCOPE_BIND(5,a,b,c,d,e)
  ULPSCOPE_BIND(6,a,b,c,d,e,f)
  ULPSCOPE_BIND(7,a,b,c,d,e,f,g)
  ULPSCOPE_BIND(8,a,b,c,d,e,f,g,h)
  ULPSCOPE_BIND(9,a,b,c,d,e,f,g,h,i)
  ULPSCOPE_BIND(10,a,b,c,d,e,f,g,h,i,j)
  ULPSCOPE_BIND(11,a,b,c,d,e,f,g,h,i,j,k)
  ULPSCOPE_BIND(12,a,b,c,d,e,f,g,h,i,j,k,l)
  ULPSCOPE_BIND(13,a,b,c,d,e,f,g,h,i,j,k,l,m)
  ULPSCOPE_BIND(14,a,b,c,d,e,f,g,h,i,j,k,l,m,n)
  ULPSCOPE_BIND(15,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
  ULPSCOPE_BIND(16,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p)
  ULPSCOPE_BIND(17,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q)
  ULPSCOPE_BIND(18,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r)
  ULPSCOPE_BIND(19,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s)
  ULPSCOPE_BIND(20,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t)
  ULPSCOPE_BIND(21,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u)
  ULPSCOPE_BIND(22,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v)
  ULPSCOPE_BIND(23,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w)
  ULPSCOPE_BIND(24,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x)
  ULPSCOPE_BIND(25,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y)
  ULPSCOPE_BIND(26,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z)
  ULPSCOPE_BIND(27,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A)
  ULPSCOPE_BIND(28,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B)
  ULPSCOPE_BIND(29,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C)
  ULPSCOPE_BIND(30,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D)
  ULPSCOPE_BIND(31,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D,E)
  ULPSCOPE_BIND(32,a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q,r,s,t,u,v,w,x,y,z,A,B,C,D,E,F)
  // clang-format on
#undef ULPSCOPE_BIND
}

#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wundefined-var-template"
#endif
template <class T>
inline constexpr auto member_names = []<std::size_t... index>(std::index_sequence<index...>) {
  constexpr auto addresses = with_members(reflection::undefined_object<T>, [](auto&... member) {
    return std::array{reflection::Address{&member}...};
  });
  return std::array{reflection::name_at<addresses[index]>()...};
}(std::make_index_sequence<member_count<T>>());
#ifdef __clang__
#pragma clang diagnostic pop
#endif

}  // namespace ulpscope
