#include "fuzz/harness.h"
#include "src/audit/source/excerpting.h"

namespace ulpscope::fuzz {
namespace {

void read_function(std::string_view bytes) {
  const UserFunction user{"f", "f.cpp", std::string(bytes)};
  require(reachable_part(user).size() == bytes.size(), "what is left out keeps its place");
  require(without_bodies(user.source).size() == bytes.size(), "and so does an emptied body");
  template_scope(user.source, "f<float>");
}

const Registration registration("excerpt", read_function);

}  // namespace
}  // namespace ulpscope::fuzz
