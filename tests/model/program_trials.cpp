#include <fmt/core.h>

#include <array>

#include "support/text.h"
#include "tests/model/trials.h"
#include "vectors/sampler.h"

namespace ulpscope::test {
namespace {

/// Writes one program. Values are used again often, since that is what decides a contraction.
class Author {
 public:
  Author(Random random, bool is_binary32) : random_(random), suffix_(is_binary32 ? "F" : "") {}

  std::string program() {
    const bool is_straight = chance(45);
    uses_library_ = chance(35);
    std::string text;
    for (int count = random_.between(1, 5); count > 0; --count) {
      text += is_straight || chance(55) ? definition() : control_flow();
    }
    const auto last = expression(2);
    return text + fmt::format("result = {} {} {}", names_.back(), pick("+ - *"), last);
  }

 private:
  bool chance(int percent) { return random_.between(0, 99) < percent; }

  std::string pick(const char* words) {
    const auto choices = split(words);
    return choices[random_.between(0, static_cast<int>(choices.size()) - 1)];
  }

  std::string name() {
    const int last = static_cast<int>(names_.size()) - 1;
    return names_[random_.between(chance(50) ? last - 1 : 0, last)];
  }

  std::string constant() {
    if (chance(35)) {
      return pick("0.5 2.0 1.0 3.0 4.0 0.25 10.0") + suffix_;
    }
    const int thousandths = random_.between(1, 4000);
    // A missing suffix takes a binary32 program through binary64.
    return fmt::format("{}e-3{}", thousandths, chance(5) ? "" : suffix_);
  }

  std::string expression(int depth) {
    if (depth == 0 || chance(20)) {
      return chance(15) ? constant() : name();
    }
    const auto left = expression(depth - 1);
    if (uses_library_ && chance(25)) {
      return fmt::format("{}(Operand({}))",
                         pick("exp log sin cos tanh atan cbrt erf rsqrt exp2 log10 tan floor"),
                         left);
    }
    if (chance(12)) {
      return fmt::format("{}({})", pick("- - fabs sqrt"), left);
    }
    const auto right = expression(depth - 1);
    if (chance(4)) {
      return fmt::format("{}(Operand({}), Operand({}))",
                         pick(uses_library_ ? "pow hypot atan2 fmod" : "fmin fmax"), left, right);
    }
    if (chance(4)) {
      return fmt::format("({} ? {} : {})", condition(), left, right);
    }
    return fmt::format("({} {} {})", left, pick("+ + - - * * * * /"), right);
  }

  std::string condition() {
    const auto left = name();
    return fmt::format("{} < {}", left, expression(1));
  }

  std::string definition() {
    const auto value = expression(random_.between(1, 3));
    names_.push_back(fmt::format("t{}", names_.size()));
    return fmt::format("Operand {} = {}; ", names_.back(), value);
  }

  std::string update(const std::string& variable) {
    const auto sign = pick("= += += -= *=");
    return fmt::format("{} {} {};", variable, sign, expression(2));
  }

  std::string control_flow() {
    auto text = definition();
    const auto variable = names_.back();
    if (chance(45)) {
      const std::array parts{condition(), update(variable), chance(50) ? update(variable) : ""};
      return text + fmt::format("if ({}) {{ {} }} else {{ {} }} ", parts[0], parts[1], parts[2]);
    }
    if (chance(25)) {
      const std::array parts{expression(2), expression(1), expression(1), pick("+ - *")};
      return text + fmt::format("{{ const f64 v[3] = {{{}, {}, {}}}; {} {}= Operand(v[i % 3]); }} ",
                                parts[0], parts[1], parts[2], variable, parts[3]);
    }
    const auto other = names_.size() > 5 && chance(50) ? names_[names_.size() - 2] : variable;
    const auto rounds = pick("3 7 40 i%7 i%7 i%23");
    names_.insert(names_.begin(), "Operand(k + 1)");
    const std::array parts{update(other), update(variable)};
    names_.erase(names_.begin());
    return text +
           fmt::format("for (int k = 0; k < {}; ++k) {{ {} {} }} ", rounds, parts[0], parts[1]);
  }

  Random random_;
  std::string suffix_;
  bool uses_library_ = false;
  std::vector<std::string> names_{"a", "b", "c", "d"};
};

/// Mostly ordinary, and in each eighth case from the whole range.
Bits draw_program(const Format& format, Random& random, std::size_t index) {
  if (index % 8 == 7 && random.coin()) {
    return random.bits(format.width);
  }
  const Bits magnitude = random.bits(60);
  return encode(format, Real::scaled(random.between(0, 3) == 0, magnitude, -59));
}

}  // namespace

std::string random_statement(std::uint64_t seed, const Format& format) {
  return Author(Random(seed, 0), format == f32).program();
}

std::vector<Trial> program_trials(std::uint64_t first_seed, std::size_t count, std::size_t cases) {
  std::vector<Trial> trials;
  for (std::uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    const Format& format = seed % 3 == 0 ? f64 : f32;
    const auto name = fmt::format("program{}", seed);
    trials.push_back(
        {name, kernel_of(name, format, random_statement(seed, format)), Cases(format, 4, cases)});
    Random random(seed, 1);
    for (std::size_t index = 0; index < cases; ++index) {
      std::array<Bits, 4> operands{};
      for (Bits& operand : operands) {
        operand = draw_program(format, random, index);
      }
      trials.back().cases.set(index, operands);
    }
  }
  return trials;
}

}  // namespace ulpscope::test
