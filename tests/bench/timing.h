#pragma once

#include <chrono>

#include "src/commands/sweep/sweep.h"

namespace ulpscope {

template <class Work>
double seconds_for(const Work& work) {
  const auto began = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

inline sweep::Options sweep_of(const std::string& function, const std::string& target) {
  sweep::Options options;
  options.request.ops = {function};
  options.request.targets = {target};
  return options;
}

}  // namespace ulpscope
