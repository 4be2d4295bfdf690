#include <algorithm>
#include <numbers>

#include "src/program/ir/program.h"
#include "support/text.h"
#include "tests/audit/audit_harness.h"

#define SPELLING [[maybe_unused]] static
#include "tests/audit/ir/spellings.h"

namespace ulpscope::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

template <class Value>
Bytes bytes_of(const Value& value, std::size_t size = sizeof(Value)) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(&value);
  return {first, first + size};
}

Bytes global_in(const ir::Program& program, const std::string& name) {
  const auto found = std::ranges::find(program.globals, name, &ir::Global::name);
  return found == program.globals.end() ? Bytes{} : found->bytes;
}

Words unsupported_in(const ir::Program& program) {
  Words texts;
  for (const auto& function : program.functions) {
    for (const auto& instruction : function.instructions) {
      if (instruction.opcode == ir::Opcode::unsupported) {
        texts.push_back(instruction.text);
      }
    }
  }
  return texts;
}

TEST(IrReader, ReadsTheConstantsOfEveryClangAsThisCompilerDoes) {
  const auto samples = files_in("tests/audit/ir", ".ll");
  ASSERT_GE(samples.size(), 4);
  for (const auto& sample : samples) {
    SCOPED_TRACE(sample);
    const auto program = ir::read_program(read_file(sample));
    EXPECT_EQ(unsupported_in(program), Words{});
    EXPECT_EQ(global_in(program, "doubles"), bytes_of(doubles));
    EXPECT_EQ(global_in(program, "floats"), bytes_of(floats));
    EXPECT_EQ(global_in(program, "sevens"), bytes_of(sevens));
    EXPECT_EQ(global_in(program, "text"), bytes_of(text));
#ifdef __x86_64__
    auto padded = bytes_of(extended, 10);
    padded.resize(sizeof extended);
    EXPECT_EQ(global_in(program, "extended"), padded);
    EXPECT_EQ(global_in(program, "quadruple"), bytes_of(quadruple));
#endif
    const auto& function = *std::ranges::find(program.functions, "circle", &ir::Function::name);
    for (const auto& constant : {bytes_of(std::numbers::pi), bytes_of(0.1F), bytes_of(-HUGE_VAL)}) {
      EXPECT_FALSE(std::ranges::search(function.frame, constant).empty());
    }
    // The debug records between instructions take no line from them.
    for (const auto& instruction : function.instructions) {
      EXPECT_TRUE(instruction.operation == nullptr || instruction.site.line != 0);
    }
  }
}

TEST(IrReader, RefusesWhatItDoesNotUnderstand) {
  for (const auto& [line, named] : std::vector<std::pair<std::string, std::string>>{
           {"%r = fadd double %x, g0x400921FB54442D18, !dbg !1", "g0x400921FB54442D18"},
           {"%r = call double @sin(double tau)", "tau"},
           {"%r = fadd double %x, f0x40490FDB", "f0x40490FDB"},
           {"%r = fadd double %x, 0xZ400", "0xZ400"},
           {"%r = fadd float 0x400921FB54442D18, 1.0", "0x400921FB54442D18"},
           {"%r = fadd double %x, poison", "poison"},
           {"%r = fadd upward double %x, %x", "upward"},
           {"%r = load decimal64, ptr null, align 8", "decimal64"},
           {"%r = load %struct.Undefined, ptr null", "%struct.Undefined"},
           {"%r = add i256 1, 2", "i256"},
           {"%r = icmp near i32 1, 2", "near"},
           {"%r = sext <4 x i8> zeroinitializer to <4 x i32>", "on vectors"},
           {"store i64 sub (i64 1, i64 2), ptr null", "sub"},
           {"store <2 x double> ramp (double 1.0), ptr null", "ramp"},
           {"%r = call double @mul(double %x, double %x)", "mul"},
           {"%r = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, "
            "metadata !\"round.upward\")",
            "round.upward"},
           {"%r = call i32 @puts(ptr null)\n  %s = sitofp i32 %r to double", "prints"}}) {
    const auto program = ir::read_program(
        "define void @f(double %x) {\n  " + line +
        "\n  ret void\n}\n"
        "declare double @sin(double)\ndeclare double @mul(double, double)\ndeclare i32 @puts(ptr)\n"
        "declare double @llvm.experimental.constrained.fadd.f64(double, double, metadata)\n");
    EXPECT_THAT(unsupported_in(program), testing::ElementsAre(testing::HasSubstr(named))) << line;
  }
  EXPECT_EQ(global_in(ir::read_program("@g = global [1 x double] [double tau]\n"), "g"), Bytes{});
}

TEST(IrReader, AnUnknownSpellingLeavesNoExactValue) {
  SKIP_IF(missing_program("clang++"));
  const Scratch scratch;
  const auto source = scratch.write(
      "pi.c", "#include <math.h>\ndouble k(double x, double y) { return x * M_PI + y; }\n");
  const auto later_clang = scratch.write_script("clang-99", R"(clang++ "$@" || exit
while [ $# -gt 1 ]; do [ "$1" = -o ] && sed -i 's/f*0x400921FB54442D18/pi/' "$2"; shift; done
exit 0)");
  const std::string words = "-t gcc -t clang --at x=1,y=0";
  EXPECT_EQ(audit(source, words).record.at("witnesses").at(0).at("exact"), "0x400921fb54442d18");
  const auto witness =
      audit(source, words, {}, {"ULPSCOPE_CLANG=" + later_clang}).record.at("witnesses").at(0);
  EXPECT_FALSE(witness.contains("exact"));
  EXPECT_THAT(witness.at("notes").dump(), testing::HasSubstr("the constant pi"));
}

TEST(IrReader, RunsEverythingThatComesBeforeMain) {
  SKIP_IF(missing_program("clang++"));
  const Scratch scratch;
  const auto source = scratch.write("early.cpp", R"(#include <cmath>
    template <class T> struct Roots { static inline const double of_four = std::sqrt(T(4)); };
    static double offset;
    __attribute__((constructor(300))) static void second() { offset *= 2; }
    __attribute__((constructor(200))) static void first() { offset = 3; }
    double f(double x) { return x * Roots<double>::of_four + offset; })");
  const auto witness =
      audit(source, "-t gcc -t clang --function f --at x=1").record.at("witnesses").at(0);
  EXPECT_EQ(witness.value("exact", ""), "0x4020000000000000") << witness;
}

TEST(IrReader, FollowsOverflowChecksThreadLocalsAndOddWidths) {
  SKIP_IF(missing_program("clang++"));
  const Scratch scratch;
  const auto source = scratch.write("odd.cpp", R"(
    thread_local double scale = 3;
    struct __attribute__((packed)) Bits { unsigned low : 20; unsigned high : 4; char next; };
    double f(double x, unsigned n) {
      unsigned product = 0;
      const bool overflowed = __builtin_mul_overflow(n, 65536U, &product);
      Bits bits = {0, 0, 5};
      bits.low = 9;
      return x * scale + (overflowed ? 100 : 0) + bits.low + bits.next;
    })");
  const auto witnesses =
      audit(source, "-t gcc -t clang --function f --at x=1,n=65535 --at x=1,n=65536")
          .record.at("witnesses");
  EXPECT_EQ(witnesses.at(0).value("exact", ""), "0x4031000000000000") << witnesses[0];
  EXPECT_EQ(witnesses.at(1).value("exact", ""), "0x405d400000000000") << witnesses[1];
}

}  // namespace
}  // namespace ulpscope::test
