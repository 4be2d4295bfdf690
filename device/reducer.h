#pragma once

#include <array>
#include <memory>

#include "device/target.h"
#include "reference/mma.h"
#include "reference/terms.h"

namespace ulpscope {

enum class Method : std::uint8_t {
  sequential,
  pairwise,
  vectorised,
  warp_tree,
  atomic,
  atomic_shared,
  compensated,
  exact,
};
inline constexpr std::array<std::string_view, 8> method_names{
    "sequential", "pairwise",      "vectorised",  "warp-tree",
    "atomic",     "atomic-shared", "compensated", "exact"};

constexpr std::string_view name_of(Method method) {
  return method_names.at(static_cast<std::size_t>(method));
}

/// On a CPU there is one block.
struct Launch {
  unsigned blocks;
  unsigned threads;
};

struct Reduced {
  Word bits;
  double seconds;  // Without copying the terms.
};

/// kernels/reduction_methods.h, built for one target, one format, and either sums or dot products.
class Reducer {
 public:
  virtual ~Reducer() = default;

  virtual TargetDescription description() const = 0;
  virtual std::vector<Launch> launches() const = 0;
  virtual bool has(Method method) const = 0;

  /// There must be at least one term.
  virtual void load(const Terms& terms) = 0;
  virtual std::vector<Reduced> run(Method method, Launch launch, std::uint64_t repeat) = 0;
};

}  // namespace ulpscope
