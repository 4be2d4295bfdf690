#include <cstdio>
#include <exception>

#include "src/cli/commands.h"
#include "support/interrupt.h"

int main(int argc, char** argv) {
  try {
    ulpscope::catch_interrupts();
    const auto invocation = ulpscope::parse_command_line(argc, argv);
    return std::visit([&](const auto& options) { return execute(options, invocation.outputs); },
                      invocation.command);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ulpscope: %s\n", error.what());
    return ulpscope::could_not_do_it;
  }
}
