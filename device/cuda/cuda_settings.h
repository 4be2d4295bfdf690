#pragma once

#include <string>
#include <vector>

#include "device/mode.h"

namespace ulpscope {

/// What CUDA's options for arithmetic come to, as NVRTC documents them.
struct CudaSettings {
  bool is_fast_math;
  bool flushes;
  bool approximates_division;
  bool approximates_root;
  bool fuses;

  friend bool operator==(const CudaSettings&, const CudaSettings&) = default;
};

/// `flags` in their long spellings, and of two settings of one option only the last.
std::vector<std::string> with_last_settings(const std::vector<std::string>& flags);

// These take flags in that form.
bool is_arithmetic_setting(const std::string& flag);
CudaSettings cuda_settings(const std::vector<std::string>& flags);
Expectation cuda_expectation(const std::vector<std::string>& flags);

}  // namespace ulpscope
