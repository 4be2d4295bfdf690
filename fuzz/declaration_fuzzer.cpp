#include "fuzz/harness.h"
#include "src/audit/source/domain.h"
#include "src/audit/source/excerpting.h"

namespace ulpscope::fuzz {
namespace {

void read_function(std::string_view bytes) {
  const UserFunction user{"f", "f.cpp", std::string(bytes)};
  require(reachable_part(user).size() == bytes.size(), "what is left out keeps its place");
  auto declaration =
      read_declaration(user.source, bytes.starts_with("template") ? "f<float>" : "f");
  domain_of(declaration, {});
}

const Registration registration("declaration", read_function);

}  // namespace
}  // namespace ulpscope::fuzz
