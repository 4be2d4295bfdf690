#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

namespace ulpscope::trace {

template <class Value>
Value value_at(const void* start, std::size_t offset = 0) {
  std::array<Value, 1> value;
  std::memcpy(&value, static_cast<const char*>(start) + offset, sizeof value);
  return value.front();
}

struct MachineCode {
  std::uint64_t hash = 0;
  bool allocates = false;  // It calls malloc or new.
  bool prints = false;     // It calls printf, and has no assertion that this could belong to.
};

/// What the driver does not tell of a module that it has loaded.
struct Cubin {
  explicit Cubin(std::string_view image);

  std::vector<std::string> variables;
  std::map<std::string_view, MachineCode> functions;  // The names lie in the image.
};

}  // namespace ulpscope::trace
