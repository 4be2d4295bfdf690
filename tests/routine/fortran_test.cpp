// Fortran as programs have it. A port in C or a value worked out here is the independent witness.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "support/process.h"
#include "tests/routine/routine_harness.h"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Fortran : public RoutineTest {
 protected:
  void SetUp() override {
    SKIP_IF(missing_program("gfortran"));
    SKIP_IF(missing_x86_feature("fma"));
  }

  Finished audit_code(const std::string& source, const std::string& words = fusing) const {
    return audit_file(scratch_.write("f.f90", source + "\n"), words);
  }

  static std::string in_module(const std::string& declarations, const std::string& procedures) {
    return fmt::format("module m\n{}\ncontains\n{}\nend module", declarations, procedures);
  }

  static const Json& witness_of(const Finished& finished) {
    return finished.record.at("witnesses").at(0);
  }
  static int line_of_cause(const Finished& finished) {
    return witness_of(finished).at("explanations").at(0).at("place").at("line");
  }
  static double number_in(const std::string& hex) {
    return std::bit_cast<double>(std::stoull(hex, nullptr, 16));
  }
  static double exact_of(const Finished& finished) {
    return number_in(witness_of(finished).at("exact"));
  }
};

TEST_F(Fortran, AFusedProductIsFoundWithItsLineAndItsFix) {
  const auto file =
      scratch_.write("f.f90", "real(8) function f(a, b, c)\nreal(8) a, b, c\nf = a * b + c\nend\n");
  const auto given = audit_file(file, fusing + "--at a=1.1,b=1.1,c=-1.2100000000000002");
  ASSERT_EQ(verdict_of(given), "rounding");
  EXPECT_EQ(number_in(got(witness_of(given), "gcc")), 0);
  EXPECT_EQ(number_in(got(witness_of(given), "gcc:fma")), std::fma(1.1, 1.1, -1.2100000000000002));
  EXPECT_EQ(exact_of(given), std::fma(1.1, 1.1, -1.2100000000000002));
  EXPECT_EQ(line_of_cause(given), 3);
  const auto searched = audit_file(file, fusing + "--function F");
  EXPECT_EQ(searched.record.at("fixes").at(0).at("changes").at(0).at("add"),
            Json{"-ffp-contract=off"});
}

struct Construct {
  const char* name;
  const char* statements;  // They set f from x = 1.5, y = -4, n = 5 and a = [1, 2, 3, 4].
  double value;
};

void PrintTo(const Construct& one, std::ostream* out) { *out << one.name; }  // NOLINT

class FortranConstruct : public Fortran, public testing::WithParamInterface<Construct> {};

TEST_P(FortranConstruct, HasTheExactValueThatTheStandardGivesIt) {
  const auto finished =
      audit_code(in_module("type pair\n real(8) u\n real(4) v(3)\nend type",
                           fmt::format(R"(real(8) function f(x, y, n, a)
real(8) :: x, y, a(4), b(2, 2), own(n)
real(8), allocatable :: more(:)
complex(8) z
type(pair) p, q
character(4) word
{}
contains
real(8) function inner(w)
real(8) w
inner = w * y
end function
end function
real(8) function many(a, b, c, d, e, f, g, h, scale)
real(8) a, b, c, d, e, f, g, h
real(8), optional :: scale
many = a + 2 * g + 3 * h
if (present(scale)) many = many * scale
end function
real(8) function last(v, n)
real(8) v(n)
last = v(n)
end function
real(8) function twice(v)
real(8) v
twice = 2 * v
end function
real(8) function through(g, v)
real(8) g, v
through = g(g(v))
end function)",
                                       GetParam().statements)),
                 "-t gcc -t gcc:-O0 --function f --at x=1.5,y=-4,n=5,a=[1,2,3,4]");
  ASSERT_EQ(verdict_of(finished), "same-bits") << finished.err;
  EXPECT_DOUBLE_EQ(exact_of(finished), GetParam().value);
  EXPECT_DOUBLE_EQ(number_in(got(witness_of(finished), "gcc")), GetParam().value);
}

INSTANTIATE_TEST_SUITE_P(
    , FortranConstruct,
    testing::Values(
        Construct{"Signs", "f = sign(x * x, y) + 10 * sign(2d0, x) + abs(y) * 100", 417.75},
        Construct{"Extremes", "f = max(x, y) + 10 * minval(a) + 100 * maxloc(a, 1) + dim(x, y)",
                  417},
        Construct{"Whole", "f = nint(x) + 10 * floor(-x) + 100 * ceiling(x) + aint(x) + int(y / 3)",
                  182},
        Construct{"Remainders",
                  "f = mod(y, x) + 10 * modulo(y, x) + 100 * mod(n, 3) + int(n, 8) / 2", 206},
        Construct{"Powers", "f = x**5 + y**n + x**(-2) * 9 + n**n + 4**x", 2120.59375},
        Construct{"Library", "f = exp(x) * atan2(y, x) + log10(x)",
                  std::exp(1.5) * std::atan2(-4, 1.5) + std::log10(1.5)},
        Construct{
            "Complex",
            "z = cmplx(3, y, 8)\nf = abs(z) + 10 * aimag(z * z / conjg(z) * 25) + real(sqrt(z))",
            -433},
        Construct{"Arrays",
                  "own = x\nown(2:4) = a(3:1:-1)\nf = sum(own) + dot_product(a, a) + norm2(a(3:))",
                  44},
        Construct{"Where", "where (a > 2) a = -a\nf = product(a) + count(a < 0)\na = abs(a)", 26},
        Construct{"Matrices", "b(:, 1) = a(:2)\nb(:, 2) = a(3:)\nf = sum(matmul(b, transpose(b)))",
                  58},
        Construct{"Reshapes",
                  "b = reshape(a, [2, 2])\nf = b(1, 2) + sum(b * spread(a(:2), 1, 2)) + "
                  "dot_product(cshift(a, 1), a)",
                  44},
        Construct{"Allocation", "more = [a, x]\nmore = [more, y]\nf = sum(more) * size(more)", 45},
        Construct{"Types", "p = pair(x, [1, 2, 3])\nq = p\nq%v(2) = 7\nf = q%u + sum(q%v) + p%v(2)",
                  14.5},
        Construct{"Texts",
                  "word = 'ab'\nselect case (trim(word) // 'c')\ncase ('abc')\nf = x\ncase "
                  "default\nf = y\nend select",
                  1.5},
        Construct{
            "Calls",
            "f = many(x, x, x, x, x, x, y, a(2)) + many(x, x, x, x, x, x, x, x, y) + inner(x)",
            -42.5},
        Construct{"Sections", "f = last(a(1:3:2), 2) + through(twice, x)", 9},
        Construct{"Jumps",
                  "f = 0\ndo 10 i = n, 1, -2\nif (i - 3) 10, 20, 20\n20 f = f + i * x\n10 continue",
                  12}),
    [](const auto& one) { return one.param.name; });

const std::string smooth = R"(subroutine smooth(u, v, w)
real(8), intent(in) :: u(:), w
real(8), intent(out) :: v(:)
do i = 2, size(u) - 1
  v(i) = u(i) + w * (u(i - 1) - u(i + 1))
end do
end subroutine)";

TEST_F(Fortran, APortInCudaIsRoundingUnlessItsFormulaDiffers) {
  SKIP_IF(missing_nvrtc());
  const auto original = scratch_.write("f.f90", in_module("", smooth));
  for (const auto& [neighbour, verdict] :
       {std::pair("i - 1", "rounding"), {"i", "different-formula"}}) {
    const auto finished = audit_source(
        fmt::format(R"(__global__ void port(const double* u, double* v, double w, int n) {{
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i > 0 && i < n - 1) v[i] = u[i] + w * (u[{}] - u[i + 1]);
}})",
                    neighbour),
        "--function port --against " + original + ":smooth");
    EXPECT_EQ(verdict_of(finished), verdict) << finished.err;
  }
}

TEST_F(Fortran, AnArrayOfTwoDimensionsHasItsColumnsOneAfterAnother) {
  const auto source = in_module(
      "", "real(8) function f(a)\nreal(8) a(0:, :)\nf = a(1, 2) * size(a, 2)\nend function");
  EXPECT_EQ(exact_of(audit_code(source, fusing + "--at a=[1,2,3,4,5,6],a.size1=2,a.size2=3")), 12);
  EXPECT_TRUE(
      is_refused(audit_code(source, fusing + "--at a=[1,2,3,4,5,6]"), "a.size1 times a.size2"));
}

TEST_F(Fortran, AnObjectHasItsMembersAndItsMethods) {
  const auto finished = audit_code(
      in_module(R"(private
type, public :: gas
  real(8) :: gamma
  real(8), allocatable :: table(:)
  type(gas), pointer :: next
contains
  procedure :: scaled
end type)",
                R"(real(8) function scaled(this, x)
class(gas) this
real(8) x
scaled = this%gamma * x
end function
real(8) function pressure(this, i)
class(gas) this
pressure = this%scaled(this%table(i))
end function)"),
      fusing +
          "--function pressure --at this%gamma=1.5,this.table=[2,4,8],this.table.lower=-1,i=0");
  ASSERT_EQ(verdict_of(finished), "same-bits");
  EXPECT_EQ(exact_of(finished), 6);
}

TEST_F(Fortran, FixedFormHasCommonBlocksTextsAndPrivateState) {
  const auto file = scratch_.write("OLD.F", R"(C     A COMMENT ON SUBROUTINE G
      SUBROUTINE F(JOB, X)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      CHARACTER*1 JOB
      DIMENSION X(1)
      COMMON /C/ K, SCALE, TOTAL
      DATA CALLS /0/
      CALLS = CALLS + 1
      IF (JOB .EQ. 'S') TOTAL = SCALE * X(K)
     &  + CALLS
      END
)");
  const auto finished = audit_file(file, fusing + "--range job=S,k=3");
  EXPECT_EQ(verdict_of(finished), "rounding");
  EXPECT_EQ(causes_in(finished.record), Names{"contraction"});
  EXPECT_EQ(exact_of(audit_file(file, fusing + "--range job=S --at x=[1,2,3],k=3,scale=2")), 7);
  EXPECT_TRUE(is_refused(audit_file(file, fusing), "--range job=TEXT"));
}

TEST_F(Fortran, FilesComeInAnyOrderAndAnOldModuleFileIsNotUsed) {
  const auto kinds = [&](const char* value) {
    return scratch_.write("kinds.f90",
                          fmt::format("module kinds\nreal(8), parameter :: g = {}\nend\n", value));
  };
  const auto folder = std::filesystem::path(kinds("1")).parent_path();
  ASSERT_EQ(run_to_completion({"gfortran", "-c", "kinds.f90"}, std::chrono::seconds(60), {}, folder)
                .failure,
            "");
  const Words files{
      scratch_.write("f.f90",
                     "real(8) function f(x)\nuse kinds\nreal(8) x, h\nf = g * h(x)\nif (x > 9) "
                     "call fatal\nend\n"),
      scratch_.write("broken.f90", "subroutine other\nuse mpi_of_ours\nend\n"),
      scratch_.write("h.f90", "real(8) function h(x)\nreal(8) x\nh = x + 1\nend\nprogram p\nend\n"),
      kinds("10")};
  EXPECT_EQ(exact_of(run_json("audit --function f --at x=2" + fusing, files)), 30);
  const auto stopped = run_json("audit --function f --at x=10" + fusing, files);
  EXPECT_EQ(stopped.status, 2);
  EXPECT_THAT(summary_of(stopped),
              HasSubstr("calls fatal, which none of the source files defines"));
  EXPECT_TRUE(is_refused(audit_file(files[1], fusing), "uses the module mpi_of_ours"));
}

TEST_F(Fortran, ASetUpGivesTheArraysOfAModuleTheirBoundsAndValues) {
  const auto source = in_module("real(8), allocatable :: grid(:, :)", R"(subroutine init
allocate(grid(-1:1, 0:2))
grid = 1
grid(-1, 1) = 5
end subroutine
real(8) function f(x)
real(8) x
f = x * grid(-1, 1) + sum(grid)
end function)");
  EXPECT_EQ(exact_of(audit_code(source, fusing + "--function f --setup init --at x=2")), 23);
}

TEST_F(Fortran, ResultsInMemoryThatItAllocatesAreNeverAPass) {
  const auto finished = audit_code(in_module("", R"(subroutine f(x, y, n)
real(8) x
real(8), pointer :: y(:)
allocate(y(2))
y = x * x + 1
n = 1
end subroutine)"));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(summary_of(finished), HasSubstr("allocates"));
}

TEST_F(Fortran, AnIntegerThatChoosesABranchIsGivenThatValue) {
  const auto finished = audit_code(R"(subroutine f(n, x, direction)
integer direction
real(8) x(n)
x(1) = 2 * x(1)
if (direction == 2) x = x * x + 0.1d0
end)");
  EXPECT_EQ(verdict_of(finished), "rounding");
  EXPECT_EQ(line_of_cause(finished), 5);
}

TEST_F(Fortran, ALineThatNoInputReachesIsNoPassButTheCompilersOwnBranchesAre) {
  const auto with = [&](const char* line) {
    return audit_code(
        in_module("", fmt::format("real(8) function f(a)\nreal(8) a(:)\nreal(8), allocatable :: "
                                  "b(:)\nb = a\nf = maxval(b)\n{}\nend function",
                                  line)));
  };
  EXPECT_EQ(with("").status, 0);
  EXPECT_EQ(with("if (f == 1.234d300) f = 0").status, 2);
}

TEST_F(Fortran, AReductionIsTheOrderOfASumWithItsLine) {
  const auto finished = audit_code(R"(real(8) function f(n, x)
real(8) x(n)
f = 0
!$omp parallel do num_threads(2) &
!$omp reduction(+:f)
do i = 1, n
  f = f + x(i)
end do
end)",
                                   "-t gcc -t gcc:-fopenmp");
  ASSERT_EQ(verdict_of(finished), "rounding");
  EXPECT_EQ(causes_in(finished.record), Names{"reassociation"});
  EXPECT_EQ(line_of_cause(finished), 7);
}

TEST_F(Fortran, VectorMathAndFusedComplexProductsHaveFixesThatHold) {
  for (const auto& [source, target, cause] :
       {std::tuple("subroutine f(n, x)\nreal(8) x(n)\nx = sin(x)\nend", "gcc:-O3", "math-library"),
        {"subroutine f(n, x, y)\ncomplex(8) x(n), y(n)\nx = x * y\nend", "gcc:fma",
         "contraction"}}) {
    const auto finished = audit_code(source, std::string("-t gcc -t ") + target);
    EXPECT_EQ(causes_in(finished.record), Names{cause});
    const auto& fix = finished.record.at("fixes").at(0);
    EXPECT_EQ(fix.at("identical_after"), fix.at("cases"));
  }
}

TEST_F(Fortran, AResultThatIsAnArrayHasTheLengthThatItDeclares) {
  const auto source = in_module("", R"(function twice(x) result(y)
real(8) x(:), y(size(x) + 5)
y = 2 * x(1)
y(2:size(x)) = 2 * x(2:)
end function
function of_first(x) result(y)
real(8) x(:), y(size(x) + 5)
y = 2 * x(1)
end function)");
  EXPECT_EQ(audit_code(source, fusing + "--function twice").status, 0);
  EXPECT_EQ(verdict_of(audit_code(source, "-t gcc --function twice --against of_first")),
            "different-formula");
}

TEST_F(Fortran, AnOptionalArgumentIsAlsoLeftOut) {
  for (const char* passing : {"", ", value"}) {
    const auto with_default = [&](const char* name, int value) {
      return fmt::format(
          "function {0}(x, s)\nreal, optional{1} :: &\n s\nt = {2}\nif (present(s)) t = s\n{0} = t "
          "* x\nend function\n",
          name, passing, value);
    };
    const auto finished = audit_code(in_module("", with_default("one", 1) + with_default("two", 2)),
                                     "-t gcc --function one --against two");
    EXPECT_EQ(verdict_of(finished), "different-formula");
    EXPECT_THAT(summary_of(finished), HasSubstr("s.present=0"));
  }
}

TEST_F(Fortran, StateForTheNextCallIsNoPass) {
  const std::string source = "function f(x)\nreal :: total = 0\ntotal = total + x\nf = total\nend";
  const auto finished = audit_code(source);
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("keeps the variable total"));
  EXPECT_EQ(audit_code(source, fusing + "--ignore-lines 3").status, 0);
}

TEST_F(Fortran, AnOldAndANewFolderEachHaveTheirOwnModulesAndSetUp) {
  const auto write = [&](const std::string& folder, const char* value) {
    std::filesystem::create_directory(
        std::filesystem::path(scratch_.write("any", "")).parent_path() / folder);
    return Words{
        scratch_.write(
            folder + "/f.f90",
            "function f(x)\nuse c\nf = g * x\nend\nfunction h(x)\nuse c\nh = v * x\nend\n"),
        scratch_.write(folder + "/c.f90",
                       fmt::format("module c\nreal, parameter :: g = {}\nreal "
                                   "v\ncontains\nsubroutine init\nv = g\nend subroutine\nend\n",
                                   value))};
  };
  const auto old = write("old", "1.5");
  const auto files = write("new", "2.5");
  EXPECT_EQ(
      verdict_of(run_json("audit -t gcc --cases 9 --function f --against " + old[0] + ":f", files)),
      "different-formula");
  EXPECT_TRUE(is_refused(
      run_json("audit -t gcc --setup init --function h --against " + old[0] + ":h", files),
      "other values in v"));
  EXPECT_TRUE(is_refused(run_json("audit --function f" + fusing, {files[0], files[1], old[1]}),
                         "name only one"));
}

TEST_F(Fortran, ARougherConstantIsNotCalledMoreAccurate) {
  const auto finished = audit_code(
      "real(8) function f(x)\nreal(8) x\nf = 0.1d0 * x\nend\nreal(8) function g(x)\nreal(8) x\ng = "
      "0.1 * x\nend",
      "-t gcc --function f --against g");
  ASSERT_EQ(verdict_of(finished), "rounding");
  EXPECT_THAT(finished.err, testing::Not(HasSubstr("nearer")));
}

TEST_F(Fortran, WhatCannotBeTakenIsRefusedByItsName) {
  const std::string plain =
      "function f(x)\nf = g(x)\ncontains\nfunction g(y)\ng = y / 3\nend function\nend";
  EXPECT_TRUE(is_refused(audit_code(plain, fusing + "--function g"), "internal procedure"));
  EXPECT_TRUE(is_refused(audit_code(plain, fusing + "--function h"), "This file has f"));
  EXPECT_TRUE(is_refused(audit_code(plain, "--function f -t gcc -t sm_90"),
                         missing_nvrtc().empty() ? "only on a CPU" : "sm_90 could not run"));
  EXPECT_TRUE(is_refused(audit_code(plain, "--function f -t gcc -t clang"), "clang"));
  EXPECT_TRUE(is_refused(audit_code("function f(x)\nf = x +\nend"), "f.f90:2:"));
  EXPECT_TRUE(is_refused(audit_code("function f(x)\nreal(16) w\nw = x\nf = w / 3\nend"),
                         "more than 64 bits"));
  EXPECT_TRUE(is_refused(
      audit_code("recursive function f(x) result(y)\ny = x\nif (x > 1) y = f(x / 2)\nend"),
      "recursively"));
}

}  // namespace
}  // namespace ulpscope::test
