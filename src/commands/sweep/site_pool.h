#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "src/commands/sweep/input_space.h"
#include "src/commands/sweep/window_fit.h"
#include "vectors/generator.h"

namespace ulpscope::sweep {

/// Decides where a search looks next. A library's error has a part that varies slowly with the
/// argument (the fit of its polynomial, the size of a last place) and a part that is rounding
/// noise. A window's worst error measures the first through the second, so the pool breeds new
/// sites from the worst found, at every distance, while keeping one from each neighbourhood for
/// variety.
class SitePool {
 public:
  /// Each range must hold a finite value.
  SitePool(const Subject& subject, const Ranges& ranges, std::uint64_t seed);

  /// The `count` sites of a round. `progress` runs from 0 to 1, and with it breeding replaces
  /// exploring. The sites depend only on the arguments and on what has been reported.
  std::vector<Site> next(std::size_t count, double progress);

  /// `tiny` says that the result there is subnormal.
  void report(const Site& site, double ulp_error, bool tiny);

 private:
  struct Find {
    Site site;
    double ulp_error;
  };

  Site fresh(Random& random);
  Site bred(Site parent, Random& random) const;
  bool is_allowed(const Site& site) const;

  Subject subject_;
  Ranges ranges_;
  Generator generator_;
  std::uint64_t seed_;
  std::uint64_t drawn_ = 0;
  std::uint64_t explored_ = 0;
  std::map<std::array<Bits, 2>, Find> by_neighbourhood_;
  // Libraries take other paths for other sizes of argument and for subnormal results. Each such
  // region keeps breeding, so that a narrow peak in one is climbed while another still leads.
  std::map<std::tuple<bool, int, bool>, Find> by_region_;
};

}  // namespace ulpscope::sweep
