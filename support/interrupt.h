#pragma once

#include <exception>

namespace ulpscope {

/// Unwinds a piece of work after Ctrl-C. It is no `Error`, so that nothing blames it on a target.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, and a closed pipe into a write error.
void catch_interrupts();
bool interrupted();
void throw_if_interrupted();

}  // namespace ulpscope
