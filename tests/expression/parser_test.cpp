#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "src/program/expression/expression.h"

namespace ulpscope {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string tidied(const std::string& text) { return spell(parse_expression(text)).back(); }

std::string refusal(const std::string& text) {
  try {
    parse_expression(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Expression, KeepsExactlyTheParenthesesThatChangeTheOrder) {
  for (const auto& [written, tidy] : std::vector<std::pair<std::string, std::string>>{
           {"((a+b))+c", "a + b + c"},
           {"a+(b+c)", "a + (b + c)"},
           {"a - -b", "a - (-b)"},
           {"-(a*b)/(c*d)", "-(a*b)/(c*d)"},
           {"-(1)", "-(1)"},
           {"a+1E-3F*-0X1.8P+1", "a + 1e-3f*(-0x1.8p+1)"},
           {"a+b<c==(d>=e)", "a + b < c == d >= e"},
           {" SQRTF( fabs(x) )\t", "sqrtf(abs(x))"},
           {"erf(x)-erff(M_PI)", "erf(x) - erff(pi)"}}) {
    EXPECT_EQ(tidied(written), tidy);
    EXPECT_EQ(tidied(tidy), tidy);
  }
}

TEST(Expression, APowerBindsMoreTightlyThanASignAndGroupsFromTheRight) {
  for (const auto& [written, tidy] : std::vector<std::pair<std::string, std::string>>{
           {"x^2", "pow(x, 2)"},
           {"-x**2", "-pow(x, 2)"},
           {"-3^2", "-pow(3, 2)"},
           {"(-2)^2", "pow(-2, 2)"},
           {"2^3^2", "pow(2, pow(3, 2))"},
           {"-2^2^3", "-pow(2, 2^3)"},
           {"(2^3)^2", "pow(2^3, 2)"},
           {"2^-3^2", "pow(2, -pow(3, 2))"},
           {"2^(3)^2", "pow(2, pow(3, 2))"},
           {"a*x^2/b", "a*pow(x, 2)/b"},
           {"x^-y*3", "pow(x, -y)*3"},
           {"2^0.5", "pow(2, 0.5)"},
           {"2^1e1", "pow(2, 1e1)"},
           {"2^(1/2)", "pow(2, 1/2)"},
           {"20^2 + 100^2 + 2.5^2", "pow(20, 2) + pow(100, 2) + pow(2.5, 2)"},
           {"2^-24*3", "2^-24*3"},
           {"2^3-1", "2^3 - 1"},
           {"1 - 2.0 ** ( -53 )", "1 - 2^-53"},
           {"sin(x)^2", "pow(sin(x), 2)"}}) {
    EXPECT_EQ(tidied(written), tidy);
    EXPECT_EQ(tidied(tidy), tidy);
  }
  EXPECT_EQ(to_c(parse_expression("-2^2*x^3 + 10**-3 - 2^-24"), f32),
            "-0x1p2f*powf(x, 3.0f) + 1e-3f - 0x1p-24f");
}

TEST(Expression, TakesUsualNamesButLeavesEAVariable) {
  EXPECT_EQ(tidied("ln(max(a, min(b, math.pi))) + math.sqrt(math.e)"),
            "log(fmax(a, fmin(b, pi))) + sqrt(M_E)");
  EXPECT_THAT(parse_expression("e*m_e + FLT_MAX").variables, ElementsAre("e", "m_e"));
  EXPECT_EQ(to_c(parse_expression("x*DBL_EPSILON - INT_MIN"), f64), "x*0x1p-52 - (-2147483648.0)");
}

TEST(Expression, EqualPartsAreOneNodeAndVariablesComeInOrder) {
  const auto expression = parse_expression("(y+x)*(y+x)");
  EXPECT_THAT(spell(expression), ElementsAre("y", "x", "y + x", "(y + x)*(y + x)"));
  EXPECT_THAT(expression.variables, ElementsAre("y", "x"));
}

TEST(Expression, PrintsAsCInTheVariablesType) {
  const auto expression = parse_expression("abs(x)/3 + exp(0.1)*rcp(x)");
  EXPECT_EQ(to_c(expression, f32), "fabsf(x)/3.0f + expf(0.1f)*(1.0f/(x))");
  EXPECT_EQ(to_c(expression, f64), "fabs(x)/3.0 + exp(0.1)*(1.0/(x))");
}

TEST(Expression, ASyntaxErrorPointsAtItsColumn) {
  EXPECT_EQ(refusal("a*(b+)"), "column 6: expected a number, a name or '('\n  a*(b+)\n       ^");
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {"", "column 1: the expression ends"},
           {"a*(b+c", "column 3: this '(' is never closed"},
           {"a+b)", "column 4: this ')' closes nothing"},
           {"2 x", "column 3: expected an operator"},
           {"x^", "column 3: the expression ends"},
           {"x^^2", "column 3: expected a number"},
           {"x* *2", "column 4: expected a number"},
           {"7//2", "column 2: there is no floor division"},
           {"np.round(x)", "column 3: expected an operator; a function or a constant is written"},
           {"math.x", "column 1: no such constant"},
           {"1+1.2.3", "column 3: not a number"},
           {"1+0x3f800000", "column 3: a bit pattern goes in as name="},
           {"1+sine(x)", "column 3: no function 'sine'"},
           {"pow(x)", "column 1: pow takes 2 arguments, not 1"},
           {"(float)x", "column 2: there are no casts"},
           {"a\xc3\x97"
            "b",
            "column 2: expected an operator"},
           {std::string(100, '(') + "x", "nested deeper than the limit of 64"},
           {std::string(5000, '1'), "longer than the limit of 4,096"}}) {
    EXPECT_THAT(refusal(text), HasSubstr(message));
  }
}

}  // namespace
}  // namespace ulpscope
