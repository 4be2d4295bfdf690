#include "src/commands/trace/call_stack.h"

#include <gmock/gmock.h>

#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;

TEST(TraceStack, HasTheLineOfTheLaunchWhenTheKernelsStubIsInlined) {
  const Scratch scratch;
  const auto source = scratch.write("app.cpp", R"(#include <cstdio>
__attribute__((noinline)) void launch() { printf("%lu", (long)__builtin_return_address(0) - 1); }
namespace physics { __attribute__((always_inline)) inline void scale() { launch(); } }
__attribute__((always_inline)) inline void step() { physics::scale(); }
int main() { step(); }
)");
  const auto program = scratch.path("app");
  const auto limit = std::chrono::minutes(1);
  ASSERT_EQ(
      run_to_completion({"c++", "-g", "-O1", "-no-pie", source, "-o", program}, limit).failure, "");
  const auto address = run_to_completion({program}, limit).output;
  EXPECT_THAT(trace::stack_in(program + "\t" + address + "\n", "physics::scale"),
              ElementsAre("step at app.cpp:4", "main at app.cpp:5"));
}

TEST(TraceStack, KeepsTheUsersPythonAndTheFirstCallOfAPackage) {
  const std::string stack =
      "File \"site-packages/inner.py\"\nFile \"site-packages/conv.py\"\nFile \"model.py\"\n"
      "File \"site-packages/module.py\"\nFile \"train.py\"\n";
  EXPECT_THAT(trace::stack_in(stack, "k"), ElementsAre("File \"site-packages/conv.py\"",
                                                       "File \"model.py\"", "File \"train.py\""));
}

}  // namespace
}  // namespace ulpscope::test
