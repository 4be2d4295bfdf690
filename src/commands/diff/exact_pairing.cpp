#include "src/commands/diff/exact_pairing.h"

#include <fmt/core.h>

namespace ulpscope::diff {

Pairing pair_exactly(const ArrayFile& a, const ArrayFile& b) {
  const auto name_of = [](const Array& array) { return array.name.empty() ? "array" : array.name; };
  Pairing pairing;
  for (const auto& [own, other] : {std::pair(&a, &b), {&b, &a}}) {
    const Counterparts partners(*other);
    for (const Array& array : own->arrays) {
      const auto partner = partners.of({"", array, array});
      if (!partner) {
        pairing.missing.push_back({"missing", array.name,
                                   fmt::format("'{}' is in {} and missing from {}", name_of(array),
                                               own->name, other->name)});
      } else if (own == &a) {
        pairing.pairs.push_back({name_of(array), array, *partner, !a.has_names});
      }
    }
  }
  return pairing;
}

}  // namespace ulpscope::diff
