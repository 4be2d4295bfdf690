#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <set>

#include "device/ptx/assembler.h"
#include "device/ptx/flow.h"
#include "device/ptx/insertions.h"
#include "device/ptx/sums.h"

namespace ulpscope::ptx {
namespace {

bool may_fuse(const Step& step) { return step.type.format != nullptr && !step.states_rounding; }

class Contractor {
 public:
  Contractor(Program& program, Contraction contraction, Doubts doubts)
      : program_(program),
        steps_(program.steps),
        flow_(program),
        added_(program),
        contraction_(contraction),
        doubts_(doubts) {}

  void run() {
    for (std::size_t place = 0; place < steps_.size(); ++place) {
      if (steps_[place].op == "mul" && may_fuse(steps_[place])) {
        follow(products_.emplace_back(), place);
      }
    }
    choose_as_ptxas(sums_);
    for (auto& [place, sum] : sums_) {
      sum.is_doubtful =
          sum.is_doubtful || (contraction_ != Contraction::as_ptxas && sum.terms.size() > 1);
      rewrite(place, sum);
    }
    merge_scalings();
    added_.apply();
  }

 private:
  /// The product as one step on its way has it.
  struct Holder {
    std::size_t place;
    Factors factors;
    bool is_merged = false;
    bool is_absolute = false;
  };

  /// The factors are copied wherever the product is, since their registers may be written again
  /// before it is used.
  Holder carried_to(std::size_t place, const Type& type, Holder holder) {
    auto& [first, second] = holder.factors;
    const auto& op = steps_[place].op;
    first = op == "neg" ? added_.negate(place, type, first)
                        : added_.copy(place, op == "abs" ? second : first);
    second = added_.copy(place, second);
    holder.place = place;
    holder.is_absolute = holder.is_absolute || op == "abs";
    return holder;
  }

  /// Notes one use of the product, and returns whether that only passes it on. Only a product with
  /// a constant factor is fused with a sum in another block.
  bool note_use(Product& product, std::size_t place, const Holder& holder, std::size_t reader) {
    const Step& multiply = steps_[place];
    const Step& use = steps_[reader];
    const bool has_constant = std::ranges::any_of(multiply.in, [&](Register factor) {
      return program_.registers[factor].constant.has_value();
    });
    const bool is_square = multiply.in[0] == multiply.in[1] && multiply.type.format == &f32;
    const bool is_alike = use.type == multiply.type && use.flushes == multiply.flushes;
    const bool is_sum = is_alike && may_fuse(use) && (use.op == "add" || use.op == "sub");
    const bool passes_on =
        use.op == "mov" ||
        (is_alike && (use.op == "neg" || use.op == "canonical" || (use.op == "abs" && is_square)));
    const bool is_near = flow_.share_a_block(place, reader);
    const bool can_fuse = is_sum && !holder.is_merged && (is_near || has_constant) &&
                          !(holder.is_absolute && use.op == "sub");
    const bool is_other_use = holder.is_merged || (!passes_on && !can_fuse);
    product.has_other_uses |= is_other_use;
    product.has_other_uses_in_its_block |= is_other_use && is_near;
    product.leaves_its_block |= !is_near;
    product.is_disguised |= (is_sum && holder.is_absolute) || use.op == "canonical";
    product.is_negated |= use.op == "neg" && !holder.is_merged;
    product.outlives_its_loop |=
        flow_.is_in_loop(place) && (holder.is_merged || !flow_.is_in_loop(reader));
    product.is_needed_in_its_loop |= !passes_on && !is_sum && flow_.is_in_loop(reader);
    for (int position = 0; is_sum && position < 2; ++position) {
      if (use.in[position] == steps_[holder.place].out) {
        sums_[reader].terms.push_back({&product, position, holder.factors, holder.is_merged});
        product.sums.insert(product.sums.end(), can_fuse ? 1 : 0, reader);
      }
    }
    return passes_on;
  }

  void follow(Product& product, std::size_t place) {
    const Step& multiply = steps_[place];
    std::vector pending{
        carried_to(place, multiply.type, {place, {multiply.in[0], multiply.in[1]}})};
    for (std::set<std::size_t> passed; !pending.empty();) {
      const Holder from = pending.back();
      pending.pop_back();
      for (const auto reader : flow_.readers_of(from.place)) {
        Holder holder = from;
        holder.is_merged |= flow_.writers_reaching(reader, steps_[from.place].out).size() > 1;
        if (note_use(product, place, holder, reader) && passed.insert(reader).second) {
          pending.push_back(carried_to(reader, multiply.type, holder));
        }
      }
    }
  }

  Step fused_form(std::size_t place, const Term& term) {
    Step step = steps_[place];
    auto [first, second] = term.factors;
    Register addend = step.in[1 - term.position];
    if (step.op == "sub") {
      Register& right = term.position == 0 ? addend : first;
      right = added_.negate(place, step.type, right);
    }
    step.op = contraction_ == Contraction::truncated && step.type.format == &f32 ? "fmad" : "fma";
    step.in = {first, second, addend};
    return step;
  }

  /// Has each thread work out the other outcomes too, and doubt its result if they differ.
  void doubt(std::size_t place, const Sum& sum, const Step& chosen) {
    const Type word = chosen.type.is_wide() ? word64 : word32;
    const Register expected = added_.compute(place, chosen);
    std::vector<Register> outcomes;
    if (contraction_ == Contraction::as_ptxas) {
      outcomes.push_back(added_.compute(place, steps_[place]));
    }
    for (const Term& term : sum.terms) {
      outcomes.push_back(added_.compute(place, fused_form(place, term)));
      if (term.is_merged) {
        const auto product = added_.compute(place, {.op = "mul",
                                                    .type = chosen.type,
                                                    .flushes = chosen.flushes,
                                                    .in = {term.factors[0], term.factors[1]}});
        const auto came = added_.compute(
            place,
            {.op = "setp.eq", .type = word, .in = {product, steps_[place].in[term.position]}});
        outcomes.back() = added_.compute(
            place, {.op = "selp", .type = word, .in = {outcomes.back(), expected, came}});
        for (const Register factor : term.factors) {
          added_.add(0, {.op = "mov",
                         .type = word,
                         .out = factor,
                         .in = {program_.add_register(word.is_wide(), 0)}});
        }
      }
    }
    for (const Register outcome : outcomes) {
      added_.add(place, {.op = "doubt",
                         .type = chosen.type,
                         .in = {expected, outcome},
                         .text_offset = sum.fused ? 0 : chosen.text_offset});
    }
  }

  void rewrite(std::size_t place, const Sum& sum) {
    const Step chosen = sum.fused ? fused_form(place, sum.terms[*sum.fused]) : steps_[place];
    if ((sum.is_doubtful && doubts_ != Doubts::left_out) ||
        (!sum.fused && doubts_ == Doubts::wide)) {
      doubt(place, sum, chosen);
    }
    steps_[place] = chosen;
  }

  /// A binary32 multiplication can scale its result by 2, 4, 8 or their reciprocals before it is
  /// rounded, which shows at the ends of the range.
  void merge_scalings() {
    const auto is_free_product = [&](const Step& step) {
      return step.op == "mul" && may_fuse(step) && step.type.format == &f32;
    };
    const auto is_scale = [&](Register value) {
      const auto factor = std::bit_cast<float>(
          static_cast<std::uint32_t>(program_.registers[value].constant.value_or(0)));
      return std::ranges::count(std::array{0.125F, 0.25F, 0.5F, 2.0F, 4.0F, 8.0F}, factor) != 0;
    };
    for (std::size_t place = 0; place < steps_.size(); ++place) {
      const Step& inner = steps_[place];
      const auto readers =
          is_free_product(inner) ? flow_.readers_of(place) : std::vector<std::size_t>{};
      if (readers.size() != 1 || flow_.writers_reaching(readers[0], inner.out).size() != 1) {
        continue;
      }
      Step& outer = steps_[readers[0]];
      if (is_free_product(outer) && outer.flushes == inner.flushes) {
        if (const Register scale = outer.in[outer.in[0] == inner.out ? 1 : 0]; is_scale(scale)) {
          outer.op = "mul.scaled";
          outer.in = {added_.copy(place, inner.in[0]), added_.copy(place, inner.in[1]), scale};
        }
      }
    }
  }

  Program& program_;
  std::vector<Step>& steps_;
  const Flow flow_;
  Insertions added_;
  Contraction contraction_;
  Doubts doubts_;
  std::deque<Product> products_;
  Sums sums_;
};

}  // namespace

void contract(Program& program, Contraction contraction, Doubts doubts) {
  if (contraction != Contraction::none) {
    Contractor(program, contraction, doubts).run();
  }
}

}  // namespace ulpscope::ptx
