#include "vectors/recipes.h"

#include <algorithm>
#include <string_view>

#include "vectors/rounding_recipes.h"

namespace ulpscope {
namespace {

using namespace recipe;
using Operands = std::span<Real>;

Real product_of(const Real& a, const Real& b) {
  return Arithmetic(f128, Rounding::nearest).mul(a, b);
}

void any_encodings(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  std::ranges::generate(x, [&] { return sampler.any_encoding(); });
}

void moderate(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  std::ranges::generate(x, [&] { return sampler.moderate(); });
}

void usual(Sampler& sampler, const Operation& operation, Operands x) {
  std::ranges::generate(x, [&] { return sampler.uniform(operation.usual); });
}

void small(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  std::ranges::generate(
      x, [&] { return sampler.with_exponent(sampler.between(-sampler.precision() - 2, 0)); });
}

void at_one_edge(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const int exponent = sampler.result_exponent();
  std::ranges::generate(x, [&] { return sampler.with_exponent(exponent - sampler.between(0, 2)); });
}

void near_one(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  for (Real& operand : x) {
    const Real offset = sampler.with_exponent(-sampler.between(1, sampler.precision()));
    operand = sampler.with_random_sign(
        Arithmetic(f128, Rounding::nearest).add(Real::scaled(false, 1), offset));
  }
}

void equal_or_adjacent(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const Real value = sampler.with_exponent(sampler.result_exponent());
  std::ranges::generate(x, [&] { return sampler.with_random_sign(sampler.near(value)); });
}

void product_at_edge(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const int exponent = sampler.result_exponent();
  for (std::size_t position = 0; position < x.size(); ++position) {
    const bool is_addend = x.size() == 3 && position == 2;
    x[position] =
        sampler.with_exponent(is_addend ? exponent : (exponent + sampler.between(-1, 1)) / 2);
  }
}

/// A result within a few places of the smallest normal number or of overflow.
template <bool quotient>
void result_at_limit(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const Format& format = sampler.format();
  const Real limit =
      Real::scaled(false, 1, sampler.coin() ? format.min_exponent : format.max_exponent + 1);
  x[1] = sampler.with_exponent(quotient ? -limit.exponent / 2 : limit.exponent / 2);
  Arithmetic exact(f128, Rounding::nearest);
  x[0] = sampler.near(quotient ? exact.mul(limit, x[1]) : exact.div(limit, x[1]));
}

void exact_multiple(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const int half = std::max(1, sampler.precision() / 2);
  const int scale = sampler.between(-half, 0);
  const Real factor = Real::scaled(false, sampler.significand(half), scale);
  const Real other = Real::scaled(false, sampler.significand(sampler.between(1, half)), -1);
  x.back() = factor;
  x[0] =
      sampler.stepped(product_of(factor, x.size() == 1 ? factor : other), sampler.between(-1, 1));
}

/// The addend cancels the rounded product, so that only a fused operation leaves anything.
void addend_cancels_product(Sampler& sampler, const Operation& operation, Operands x) {
  product_at_edge(sampler, operation, x);
  x[2] = sampler.stepped(-product_of(x[0], x[1]), sampler.between(-1, 1));
}

void products_cancel(Sampler& sampler, const Operation& operation, Operands x) {
  product_at_edge(sampler, operation, x);
  x[2] = sampler.stepped(x[0], sampler.between(0, 1));
  x[3] = sampler.stepped(x[1], sampler.between(-1, 0));
}

void huge(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const int top = sampler.coin() ? sampler.format().max_exponent : sampler.precision() + 10;
  x[0] = sampler.with_exponent(sampler.between(3, top));
}

void near_multiple_of_half_pi(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  constexpr Real half_pi =
      Real::scaled(false, Bits{0xc90fdaa22168c234} << 56 | 0xc4c6628b80dc1c, -119);
  const Bits multiple = sampler.significand(sampler.between(1, 40));
  x[0] = sampler.near(product_of(half_pi, sampler.with_random_sign(Real::scaled(false, multiple))));
}

/// Bases near 1 with large powers, where an error in the logarithm is magnified most.
void large_power(Sampler& sampler, const Operation& /*operation*/, Operands x) {
  const double reach = 2.0 * sampler.format().max_exponent;
  x[0] = sampler.uniform({0.7, 1.42});
  x[1] = sampler.uniform({-reach, reach});
}

/// Lists which functions get which recipes, as space-separated names.
struct Row {
  std::string_view operations;
  std::vector<Recipe> recipes;
};

const std::vector<Row>& particular_recipes() {
  static const std::vector<Row> rows{
      {" add sub add_sub two_sum ", {sum_near_tie, sum_near_tie, equal_or_adjacent}},
      {" mul ", {product_tie, product_near_tie, product_at_edge, result_at_limit<false>}},
      {" div __fdividef ", {quotient_near_tie, exact_multiple, result_at_limit<true>}},
      {" sqrt ", {root_near_tie, root_near_tie, exact_multiple}},
      {" rcp rsqrt __frsqrt_rn ", {near_one}},
      {" remainder fmod ", {exact_multiple, equal_or_adjacent}},
      {" fma mul_add ",
       {addend_cancels_product, product_tie_broken_by_addend, product_near_half_ulp_of_addend,
        product_at_edge}},
      {" mul_sub_mul ", {products_cancel, product_at_edge}},
      {" sin cos tan __sinf __cosf __tanf ", {huge, near_multiple_of_half_pi}},
      {" pow __powf ", {large_power}},
  };
  return rows;
}

}  // namespace

std::vector<Recipe> recipes_for(const Operation& operation, const Format& format) {
  if (format.is_integer()) {
    return {any_encodings, conversion_near_tie};
  }
  std::vector<Recipe> recipes{any_encodings, moderate, at_one_edge};
  const auto add = [&](const std::vector<Recipe>& more) {
    recipes.insert(recipes.end(), more.begin(), more.end());
  };
  if (is_approximated(operation.family)) {
    add({usual, usual, usual, small, near_one, near_half_integer});
  } else if (operation.family == Family::conversion && !operation.result->is_integer()) {
    add({conversion_near_tie, conversion_near_tie, conversion_near_tie});
  } else if (operation.family == Family::conversion || operation.family == Family::integral) {
    add({near_half_integer, near_half_integer, near_half_integer});
  } else if (operation.family == Family::comparison || operation.family == Family::selection) {
    add({equal_or_adjacent, equal_or_adjacent});
  }
  for (const Row& row : particular_recipes()) {
    if (row.operations.find(" " + operation.name + " ") != std::string_view::npos) {
      add(row.recipes);
    }
  }
  return recipes;
}

}  // namespace ulpscope
