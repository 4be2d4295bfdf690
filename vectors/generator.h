#pragma once

#include <vector>

#include "vectors/case_source.h"
#include "vectors/recipes.h"

namespace ulpscope {

inline constexpr int max_level = 5;

/// The special cases, then drawn ones: sixteen times as many at each further level. Where that
/// would be as many as there are combinations of operands, it is each of those once.
/// A case depends on nothing but the operation, the format, the seed and its number.
class Generator : public CaseSource {
 public:
  Generator(const Operation& operation, const Format& format, int level, std::uint64_t seed);

  std::uint64_t size() const override { return size_; }
  Cases cases(std::uint64_t first, std::size_t count) const override;
  bool is_exhaustive() const override { return exhaustive_; }

 private:
  void enumerate(std::uint64_t index, std::span<Bits> operands) const;
  void draw(std::uint64_t index, std::span<Real> values) const;

  const Operation* operation_;
  const Format* format_;
  std::uint64_t seed_;
  std::vector<Recipe> recipes_;
  std::vector<std::vector<Bits>> special_cases_;
  std::uint64_t size_ = 0;
  bool exhaustive_ = false;
};

}  // namespace ulpscope
