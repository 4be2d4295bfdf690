#include "src/program/source/excerpting.h"
#include "tests/fuzz/harness.h"

namespace ulpscope::fuzz {
namespace {

void read_function(std::string_view bytes) {
  const UserFunction user{"f", "f.cpp", std::string(bytes)};
  require(reachable_part(user).size() == bytes.size(), "what is left out keeps its place");
  require(without_bodies(user.source).size() == bytes.size(), "and so does an emptied body");
  template_scope(user.source, "f<float>");
}

const Registration excerpt_fuzzer("excerpt", read_function);

}  // namespace
}  // namespace ulpscope::fuzz
