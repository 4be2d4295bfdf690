#include "device/opencl/opencl_kernels.h"
#include "src/judge/opencl_bounds.h"
#include "src/judge/opencl_flushing.h"
#include "src/targets/operation_build.h"
#include "tests/devices/pocl.h"

namespace ulpscope::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(OpenCl, AMissingLoaderOrDeviceIsNamed) {
  EXPECT_TRUE(
      is_refused(run({"check", "-t", "opencl*"}, {"ULPSCOPE_OPENCL=/none"}), "no OpenCL loader"));
  SKIP_IF(missing_pocl());
  EXPECT_TRUE(is_refused(run({"check", "-t", "opencl3"}, on_pocl()), "no OpenCL device 3"));
  EXPECT_TRUE(is_refused(run({"check", "-t", "opencl:x87"}, on_pocl()), "has no x87 mode"));
}

TEST(OpenCl, TheStrictModeRoundsCorrectlyAndEachOtherShowsItsCause) {
  SKIP_IF(missing_pocl());
  const auto [status, out, err, record] = run_json(
      "check -t opencl:strict -t opencl:fma -t opencl:ftz -t opencl:fast-math --op "
      "mul,div,mul_add,add_sub --format f32",
      {}, on_pocl());
  EXPECT_EQ(status, 0) << err;
  for (const char* subject : {"mul f32", "div f32", "mul_add f32", "add_sub f32"}) {
    EXPECT_EQ(result_for(record, "opencl:strict", subject)["misrounded"], 0) << subject;
  }
  EXPECT_THAT(kinds_in(result_for(record, "opencl:ftz", "mul f32")), Contains("flushed-result"));
  EXPECT_THAT(kinds_in(result_for(record, "opencl:fma", "mul_add f32")), Contains("contraction"));
  EXPECT_THAT(kinds_in(result_for(record, "opencl:fast-math", "add_sub f32")),
              Contains("reassociation"));
}

TEST(OpenCl, ConversionsFollowEachRoundingMode) {
  SKIP_IF(missing_pocl());
  const auto record =
      run_json("check -t opencl --op to_f16,rint_to_i32 --format f32", {}, on_pocl()).record;
  EXPECT_EQ(record["results"].size(), 8);
  for (const auto& result : record["results"]) {
    EXPECT_EQ(result["misrounded"], 0) << subject_of(result);
  }
}

TEST(OpenCl, FlushingIsAFindingOnlyWhereTheDeviceClaimsSubnormals) {
  SKIP_IF(missing_pocl());
  const std::string flush = "LIE_OPTION=-cl-denorms-are-zero";
  const std::string check = "check -t opencl --op mul --format f32";
  EXPECT_THAT(undocumented_in(run_json(check, {}, on_lying_pocl({flush})).record),
              Contains("opencl mul f32: flushed-result"));
  const auto honest = run_json(check, {}, on_lying_pocl({flush, "LIE_HIDE_F32=1"}));
  EXPECT_EQ(honest.status, 0);
  EXPECT_THAT(kinds_in(honest.record["results"][0]), Contains("flushed-result"));

  const auto listed = run({"devices"}, on_lying_pocl({flush, "LIE_HIDE_F64=0xff"}));
  EXPECT_EQ(listed.status, 1);
  EXPECT_THAT(listed.out, HasSubstr("opencl: it claims denormals in f32, but"));
}

TEST(OpenCl, ADeviceWithoutSubnormalsMayFlushToEitherZero) {
  SKIP_IF(missing_pocl());
  const auto sine_of_subnormals = [](const std::string& result) {
    return run_json(
        "check -t opencl --op sin --format f32", {},
        on_lying_pocl(
            {"LIE_OPTION=-cl-denorms-are-zero", "LIE_HIDE_F32=1", "LIE_REPLACE=#define sinf(a) ",
             "LIE_WITH=#define sinf(a) (as_uint(a) << 1) - 1 < 0xffffff ? " + result + " : "}));
  };
  EXPECT_EQ(sine_of_subnormals("0.0f").status, 0);
  EXPECT_EQ(sine_of_subnormals("0x1p-100f").status, 1);
}

TEST(OpenClFlushing, AllowsWhatTheSpecificationListsAndNoMore) {
  const auto causes = [](const char* name, const std::vector<Bits>& operands, Bits got) {
    return flushing_that_opencl_allows({find_operation(name), &f32}, operands, got);
  };
  constexpr Bits one = 0x3f800000;
  constexpr Bits least_normal = 0x00800000;
  EXPECT_EQ(causes("nextafter", {0, one}, least_normal), Causes{Cause::flushed_result});
  EXPECT_EQ(causes("add", {1, least_normal}, least_normal), Causes{Cause::flushed_input});
  EXPECT_EQ(causes("div", {one, 1}, 0xff800000), Causes{Cause::flushed_input});
  EXPECT_TRUE(causes("nextafter", {0, one}, least_normal + 1).empty());
  EXPECT_TRUE(causes("add", {0, 1}, least_normal).empty());
  EXPECT_TRUE(causes("mul", {least_normal, one}, 0).empty());
  EXPECT_TRUE(causes("mul", {0, one}, 0x80000000).empty());
}

TEST(OpenCl, ADeviceWithoutBinary64StillRunsBinary32) {
  SKIP_IF(missing_pocl());
  const auto record = run_json("check -t opencl:fma --op mul_add --format f32,f64", {},
                               on_lying_pocl({"LIE_HIDE_F64=0xff"}))
                          .record;
  ASSERT_EQ(record["results"].size(), 1);
  EXPECT_EQ(record["environment"]["compilers"][0]["canary"], Json{"contraction"});
}

TEST(OpenCl, AnApproximateDivisionIsHeldToItsBound) {
  SKIP_IF(missing_pocl());
  const auto with_division = [](const std::string& text) {
    return run_json(
        "check -t opencl --op div --format f32", {},
        on_lying_pocl(
            {"LIE_HIDE_F32=0x80", "LIE_REPLACE=result = a / b",
             "LIE_WITH=result = a / b; if (isnormal(2 * result) && isnormal(result)) " + text}));
  };
  const auto near = with_division("result = as_float(as_uint(result) + 1)");
  EXPECT_EQ(near.status, 0) << near.err;
  EXPECT_THAT(kinds_in(near.record["results"][0]), Contains("approximation"));
  EXPECT_THAT(undocumented_in(with_division("result = as_float(as_uint(result) + 3)").record),
              Contains("opencl div f32: approximation"));
}

TEST(OpenCl, ASweepMeasuresTheBoundAgainstTheExactValue) {
  SKIP_IF(missing_pocl());
  const Scratch scratch;
  // Three steps from the correctly rounded result meet a bound of 3 in NVIDIA's measure, but not in
  // OpenCL's.
  for (const auto& [steps, verdict] : {std::pair{2, "holds"}, {3, "exceeded"}}) {
    const auto source = scratch.write("f.c",
                                      "#include <math.h>\nfloat length(float x) { return "
                                      "__uint_as_float(__float_as_uint((float)exp((double)x)) + " +
                                          std::to_string(steps) + "); }\n");
    const auto finished =
        run_json("sweep -t opencl --function length --against exp --range 1:1.01 --source",
                 {source}, on_pocl());
    ASSERT_FALSE(finished.record["results"].empty()) << finished.err;
    EXPECT_EQ(finished.record["results"][0]["bound_verdict"], verdict);
  }
}

TEST(OpenCl, ACrashOrAHangIsThatTargetsResult) {
  SKIP_IF(missing_pocl());
  // A sanitizer would report a wild store as our own fault.
  for (const auto& [code, failure] : {std::pair{"__builtin_trap()", "ended"},
                                      {"for (volatile int k = 1; k;) {}", "gave no answer"}}) {
    const auto finished =
        run_json("check -t opencl --op sub,add --format f32 -j 1", {},
                 on_lying_pocl({"ULPSCOPE_TIMEOUT=8", "LIE_REPLACE=result = a - b",
                                std::string("LIE_WITH=result = a - b; ") + code}));
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(result_for(finished.record, "opencl", "sub f32").value("failure", ""),
                HasSubstr(failure));
    EXPECT_GT(result_for(finished.record, "opencl", "add f32")["cases"], 0);
  }
}

TEST(OpenCl, ADeviceWithSmallWorkGroupsIsSkippedWithTheReason) {
  SKIP_IF(missing_pocl());
  Words settings = on_pocl();
  settings.emplace_back("POCL_MAX_WORK_GROUP_SIZE=64");
  const auto finished = run_json("check -t host -t opencl --op add --format f32", {}, settings);
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.record["skipped"].dump(), HasSubstr("no work-group of 128 items"));
}

TEST(OpenCl, AnAuditNamesTheCauseAndAFixInOpenClsOwnWords) {
  SKIP_IF(missing_pocl());
  const auto finished = run_json(
      "audit --expr a*b+c --at a=1.1,b=1.3,c=-1.43 -t opencl:strict -t opencl", {}, on_pocl());
  ASSERT_EQ(finished.record["witnesses"].size(), 1) << finished.err;
  EXPECT_EQ(finished.record["witnesses"][0]["causes"], Json{"contraction"});
  EXPECT_THAT(finished.record["fixes"].dump(), HasSubstr("#pragma OPENCL FP_CONTRACT OFF"));
}

TEST(OpenCl, AnAuditReportsAFunctionThatHangsThereAndGoesOnWithTheDevice) {
  SKIP_IF(missing_pocl());
  const Scratch scratch;
  const auto file =
      scratch.write("f.c",
                    "float f(float a, float b, float c) {\n#ifdef HANG\nfor (volatile "
                    "int k = 1; k;) {}\n#endif\nreturn a * b + c; }\n");
  const auto audited =
      run_json("audit --at a=1.1,b=1.3,c=-1.43 -t host:strict -t opencl:-DHANG -t opencl", {file},
               on_pocl());
  EXPECT_EQ(audited.status, 1) << audited.err;
  EXPECT_THAT(audited.out, HasSubstr("it gave no answer in 10 s"));
  EXPECT_THAT(audited.out, HasSubstr("\"contraction\""));
}

TEST(OpenCl, ExplainsAnExpressionWithConstants) {
  SKIP_IF(missing_pocl());
  const auto finished = run_json("explain rcp(a*b)+0.3 a=1 b=2 -t opencl:strict", {}, on_pocl());
  ASSERT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.record.at("results").at(0).at("got"), "0x3f4ccccd");  // 0.8
}

TEST(Twins, TheOneThatDiffersIsFlagged) {
  SKIP_IF(missing_pocl());
  const std::string check = "check -t opencl* --op exp --format f32";
  const auto alike = run_json(check, {}, on_pocl(2));
  EXPECT_EQ(alike.status, 0);
  EXPECT_EQ(alike.record["request"]["targets"], Json({"opencl", "opencl1"}));

  // The odd one stays within its bound, so only its twins can give it away.
  const Words lies{"LIE_OPTION=-DODD", "LIE_REPLACE=#define ULPSCOPE_FUNCTION",
                   "LIE_WITH=#ifdef ODD\n#undef expf\n#define expf(x) "
                   "(float)exp((double)(x))\n#endif\n#define ULPSCOPE_FUNCTION"};
  const auto [status, out, err, record] = run_json(check, {}, on_lying_pocl(lies, 3));
  EXPECT_EQ(status, 1);
  EXPECT_EQ(undocumented_in(record), Names{});
  EXPECT_FALSE(result_for(record, "opencl", "exp f32").contains("differs_from_twins"));
  EXPECT_EQ(result_for(record, "opencl2", "exp f32")["differs_from_twins"],
            Json({"opencl", "opencl1"}));

  const auto swept = run(split("sweep exp -t opencl* --range 1:1.01"), on_lying_pocl(lies, 3));
  EXPECT_EQ(swept.status, 1);
  EXPECT_THAT(swept.out, HasSubstr("on opencl2: its bits differ from those of opencl, opencl1"));
}

TEST(OpenClOptions, OneCanBeTakenBackFromABundle) {
  const auto options = [](const std::string& flags) {
    return opencl::build_options({}, split(flags));
  };
  EXPECT_THAT(options("-cl-fast-relaxed-math -no-cl-finite-math-only"),
              ElementsAre("-cl-unsafe-math-optimizations"));
  EXPECT_THAT(
      options("-DULPSCOPE_CONTRACT=0 -DULPSCOPE_CONTRACT=1 -cl-fp32-correctly-rounded-divide-sqrt"),
      ElementsAre("-DULPSCOPE_CONTRACT=1"));
}

/// Neither PoCL 3.1 nor NVIDIA's driver has cl_khr_fp16.
TEST(OpenClSources, EveryKernelOfADeviceWithBinary16Compiles) {
  SKIP_IF(missing_program("clang"));
  opencl::DeviceInfo device{};
  device.f16_config = device.f32_config = device.f64_config = 0xff;
  std::vector<Kernel> kernels;
  for (const Operation& operation : all_operations()) {
    for (const Format* format : all_formats()) {
      if (const auto kernel = kernel_for({&operation, format});
          operation.accepts(*format) && opencl::supports(device, kernel)) {
        kernels.push_back(kernel);
      }
    }
  }
  EXPECT_GT(std::ranges::count(kernels, &f16, &Kernel::operand), 70);
  const Scratch scratch;
  const auto compiled =
      run_to_completion({"clang", "-fsyntax-only", "-w", "-target", "spir64", "-cl-std=CL1.2",
                         scratch.write("all.cl", opencl::source_of(device, kernels))},
                        std::chrono::seconds(300));
  EXPECT_EQ(compiled.failure, "") << compiled.output;
}

TEST(OpenClBounds, AreThoseOfTheConformanceSuite) {
  SKIP_IF(missing_public_data());
  int compared = 0;
  for (const auto& row : csv_rows(public_data("published/documented_bounds.csv"))) {
    const std::string name = row[1] == "divide" ? "div" : row[1] == "reciprocal" ? "rcp" : row[1];
    const Operation* operation = find_operation(name);
    if (row[0].starts_with("OpenCL") && operation != nullptr &&
        (!is_basic(operation->family) || row[3] != "0")) {
      const auto bounds = opencl_accuracy(name, *find_format("f" + row[2].substr(6)), false).bounds;
      EXPECT_EQ(bounds.empty() ? -1 : bounds[0].limit, row[3].empty() ? -1 : std::stod(row[3]))
          << name << " " << row[2];
      ++compared;
    }
  }
  EXPECT_GT(compared, 100);
}

}  // namespace
}  // namespace ulpscope::test
