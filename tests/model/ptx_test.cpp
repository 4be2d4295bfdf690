#include <fmt/core.h>

#include "device/ptx/assembler.h"
#include "device/ptx/lowering.h"
#include "device/ptx/machine.h"
#include "support/error.h"
#include "tests/harness.h"

// PTX written by hand, so that these need no CUDA.
namespace ulpscope::test {
namespace {

using ptx::Contraction;
using testing::HasSubstr;
using testing::ThrowsMessage;

struct Ran {
  std::vector<float> results;
  std::vector<std::uint8_t> uncertain;
};

/// `body` sets r from x, which is the thread's input, and i, its number.
Ran run_ptx(const std::string& body, const std::vector<float>& inputs,
            const std::string& before = "", Contraction contraction = Contraction::as_ptxas) {
  const auto text = fmt::format(
      "{}\n.entry k (.param .u64 count, .param .u64 in, .param .u64 out) {{\n"
      ".reg .f32 x, r, f<9>; .reg .u32 i, n<9>; .reg .u64 at, a<9>; .reg .pred p;\n"
      "mad.lo.u32 i, %ctaid.x, %ntid.x, %tid.x;\n"
      "ld.param.u64 at, [in]; mad.wide.u32 at, i, 4, at; ld.global.f32 x, [at];\n{}\n"
      "ld.param.u64 at, [out]; mad.wide.u32 at, i, 4, at; st.global.f32 [at], r; }}",
      before, body);
  const ptx::Machine machine(ptx::assemble(ptx::lower(ptx::parse(text), "k"), contraction));
  Ran ran{inputs, {}};
  ran.uncertain =
      machine
          .run({.entry = "k",
                .grid = Dimensions::of((inputs.size() + 127) / 128),
                .block = {128},
                .arguments = {argument::number(inputs.size()),
                              argument::input(std::as_bytes(std::span(inputs))),
                              argument::output(std::as_writable_bytes(std::span(ran.results)))},
                .cases = inputs.size(),
                .limit = std::chrono::seconds(1)})
          .uncertain;
  return ran;
}

// Its square is 1 + 2^-11 + 2^-24, whose last term only a fused product keeps.
constexpr float telling = 1 + 0x1p-12F;
constexpr float kept = 0x1p-24F;

float on_telling(const std::string& body) {
  return run_ptx("mul.rn.f32 f0, x, x;" + body, {telling}).results[0];
}

TEST(Ptx, ThreadsThatLoopForDifferentCountsKeepTheirOwnValues) {
  std::vector<float> inputs(700, 1);
  const auto ran = run_ptx(
      "rem.u32 n0, i, 13; mov.f32 r, x; again: setp.eq.u32 p, n0, 0; @p bra done;"
      "add.f32 r, r, r; sub.u32 n0, n0, 1; bra again; done:",
      inputs);
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    ASSERT_EQ(ran.results[index], 1 << index % 13);
  }
}

TEST(Ptx, CallsTablesAndLocalArraysWork) {
  const auto ran = run_ptx(
      ".local .align 4 .b8 own[8]; mov.u64 a0, table; mad.wide.u32 a0, i, 4, a0; ld.const.f32 f0, "
      "[a0];"
      "st.local.f32 [own+4], f0; ld.local.f32 f1, [own+4];"
      "{ .param .b32 to; .param .b32 from; st.param.f32 [to], f1; call.uni (from), twice, (to);"
      "ld.param.f32 r, [from+0]; }",
      {0, 0, 0},
      ".const .f32 table[3] = {0f3f800000, 2.5, -4.0};"
      ".func (.param .b32 out) twice (.param .b32 in) { .reg .f32 v; ld.param.f32 v, [in];"
      "add.f32 v, v, v; st.param.f32 [out], v; ret; }");
  EXPECT_THAT(ran.results, testing::ElementsAre(2, 5, -8));
}

TEST(Ptx, AProductIsFusedOnlyIfNothingElseNeedsIt) {
  EXPECT_EQ(on_telling("mul.f32 f1, x, x; sub.f32 r, f1, f0;"), kept);
  EXPECT_EQ(on_telling("mul.f32 f1, x, x; sub.rn.f32 r, f1, f0;"), 0);
  EXPECT_EQ(on_telling("mul.f32 f1, x, x; sub.f32 f2, f1, f0; min.f32 r, f2, f1;"), 0);
}

TEST(Ptx, OfTwoProductsTheLeftIsFused) {
  EXPECT_EQ(on_telling("mul.f32 f1, x, x; mul.f32 f2, x, x; sub.f32 r, f2, f1;"), kept);
}

TEST(Ptx, OnlyAProductWithAConstantIsFusedAcrossADivision) {
  const std::string rest = "div.rn.f32 f2, f0, 1.0; sub.f32 r, f1, f2;";
  EXPECT_EQ(on_telling("mul.f32 f1, x, x;" + rest), 0);
  EXPECT_EQ(on_telling("mul.f32 f1, x, 0f3f800800;" + rest), kept);
}

TEST(Ptx, AChoiceThatCannotBePredictedIsUncertainWhereItMatters) {
  const auto ran = run_ptx("mul.f32 f1, x, x; mul.f32 f2, x, x; sub.f32 r, f2, f1;", {telling, 3},
                           "", Contraction::fused);
  EXPECT_THAT(ran.uncertain, testing::ElementsAre(1, 0));
}

TEST(Ptx, WhatIsNotModelledIsRefusedByName) {
  for (const auto& [body, message] : std::vector<std::pair<std::string, std::string>>{
           {"bar.sync 1, 64;", "a barrier for other threads than all of a block"},
           {"mov.u32 n0, %clock;", "%clock"},
           {"tex.1d.v4.f32.s32 {f0, f1, f2, f3}, [at, {i}];", "tex.1d.v4.f32.s32"},
           {"fma.rn.relu.f32 r, x, x, x;", "fma.rn.relu.f32"},
           {".shared .b8 tile[300000];", "more than 232,448 bytes"},
           {".local .b8 huge[999999999999];", "more than 524,288 bytes"},
           {"call.uni malloc, ();", "malloc"},
           {"call.uni k, (at, at, at);", "operands of this form"},
           {"call.uni self;", "recursion"},
           {"st.global.f32 [counter], x;", "write to a global variable"},
           {"ld.global.f32 r, [at+4];", "invalid or misaligned"},
           {"trap;", "trapped"},
           {"forever: bra forever;", "no answer in 1 s"},
           {std::string(100, '{'), "fewer nested blocks"},
           {"add.f32 r x;", "PTX line 6"}}) {
    EXPECT_THAT(
        [&text = body] {
          run_ptx(text, {1}, ".global .f32 counter; .func self { call.uni self; }");
        },
        ThrowsMessage<Error>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace ulpscope::test
