#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "device/model/capabilities.h"
#include "device/model/datapath.h"

namespace ulpscope {

/// The cases in which a model is known to give the hardware's bits.
enum class Backing : std::uint8_t { none, ordinary_values, all_values };

struct TensorEvidence {
  Backing backing;
  std::string_view text;
};

/// How one compute capability carries out one form of a matrix instruction.
struct TensorCore {
  int capability;            // 90 for 9.0
  std::string capabilities;  // The same as text: "9.0".
  const Format* input;
  MmaForm form;
  Datapath path;
  TensorEvidence evidence;
};

/// Every row, oldest capability first.
std::span<const TensorCore> all_tensor_cores();

/// Null if that capability lacks the form, or is not modelled.
const TensorCore* find_tensor_core(int capability, const MmaForm& form);

/// Whether the card is one of the 7.5 ones that carry out mma on other units. The driver does not
/// tell, so this goes by its name. No verdict rests on it.
bool lacks_tensor_cores(int capability, std::string_view device_name);

/// The distinct datapaths that a binary32 product with narrowed operands may go through.
std::span<const TensorCore> known_tensor_cores();

/// c + sum of a[i] b[i] on one of those. The operands are values of `core.input`.
Bits tensor_dot(const TensorCore& core, std::span<const Real> a, std::span<const Real> b, Real c);

}  // namespace ulpscope
