#include "tests/fuzz/harness.h"

#include <cstdint>
#include <fstream>

#include "support/error.h"
#include "support/files.h"

namespace ulpscope::fuzz {

std::map<std::string, Target>& targets() {
  static std::map<std::string, Target> all;
  return all;
}

void run(Target target, std::string_view bytes) {
  try {
    target(bytes);
  } catch (const Error& refusal) {
    require(*refusal.what() != '\0', "a refusal gives its reason");
  }
}

std::filesystem::path as_file(const std::string& name, std::string_view bytes) {
  static const TemporaryDirectory folder;
  const auto path = folder.path() / name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

void require(bool holds, const char* property) {
  if (!holds) {
    throw std::logic_error(std::string("it is not true that ") + property);
  }
}

}  // namespace ulpscope::fuzz

/// libFuzzer's entry. Each fuzzer links one target.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace ulpscope::fuzz;
  run(targets().begin()->second, {reinterpret_cast<const char*>(data), size});
  return 0;
}
