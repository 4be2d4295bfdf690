#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "device/ptx/source_line.h"
#include "reference/rounding.h"

// One kernel as a flat list of steps that are each one machine operation: calls are inlined, and
// what ptxas expands into several instructions is expanded.
namespace ulpscope::ptx {

struct Type {
  int width = 0;  // Of one element; 1 for a predicate.
  bool is_signed = false;
  const Format* format = nullptr;  // Null unless it is a floating-point type.
  bool is_pair = false;

  bool is_wide() const { return width * (is_pair ? 2 : 1) > 32; }
  /// Of one element. Untyped bits are named as unsigned.
  std::string name() const;

  friend bool operator==(const Type&, const Type&) = default;
};

inline constexpr Type predicate{1};
inline constexpr Type word32{32};
inline constexpr Type word64{64};

/// Empty unless `name` is a type such as "s32" or "f16x2".
std::optional<Type> find_type(std::string_view name);

using Register = std::uint32_t;
inline constexpr Register no_register = ~Register{0};

inline constexpr std::uint64_t first_lack = 2;

enum class Atomicity : std::uint8_t {
  none,
  any_order,  // Several threads leave the same value whichever goes first.
  ordered,
};

/// Besides PTX's arithmetic, `op` is one of:
///   load, store    at in[0] + `number`; a store's value is in[1], and an atomic sum's term in[2]
///   label          called `number`
///   branch         to label `number` where in[0] holds
///   trap           the thread fails; `number` is not 0 if that is the model's own lack, and from
///                  `first_lack` on it counts through the program's `lacks`
///   doubt          the thread's result is uncertain unless in[0] and in[1] are the same bits
///   mufu.NAME      the special-function unit
///   call.NAME      a function of the reference's catalogue, in a program that is read as written
///   serial.begin   up to serial.end, the threads run one after another
///   unordered      a copy of in[0], which depends on the order of the threads
///   fence          the thread's accesses so far come before its later ones
///   barrier        waits for the block; with a result, counts the threads in which in[0] holds
///   warp.sync      waits for the lanes of the mask in[0], as do the next two
///   warp.shuffle   in[1] of lane in[2]
///   warp.ballot    a bit for each lane in which in[1] holds
///   warp.active    a bit for each lane that runs this step together with this one
///   dot            a tensor core's sum of products; `in` holds a's words, then b's, then c
struct Step {
  std::string op;  // With the modifiers that have no member below, as in "setp.lt".
  Type type{};
  Type from{};  // Of a conversion's operand.
  Rounding rounding = Rounding::nearest;
  bool states_rounding = false;  // ptxas fuses no instruction that does.
  bool to_integral = false;
  bool flushes = false;
  bool saturates = false;
  Register out = no_register;
  std::vector<Register> in{};
  std::uint64_t number = 0;
  std::uint8_t alignment = 1;             // That the first access of a vector needs, in bytes.
  Atomicity atomicity = Atomicity::none;  // Of an access, and of the arithmetic between two.
  bool is_of_matrix_product = false;
  bool is_same_math = false;    // Of a call: the source names ulpscope::same, not the library.
  SourceLine line{};            // The last one of the user's own that led here.
  bool is_users = false;        // It stands on that line itself, and not in a library's function.
  std::size_t text_offset = 0;  // Of its opcode in the PTX; of a doubt, that of its sum if unfused.

  bool waits_for_others() const { return op == "barrier" || op.starts_with("warp."); }
};

/// Takes an opcode such as "cvt.rzi.ftz.s32.f32" apart.
Step step_for(std::string_view opcode);

struct RegisterFacts {
  bool is_wide = false;  // 64 bits; every other register has 32.
  std::optional<std::uint64_t> constant{};
  bool is_input = false;
};

/// A register that a launch fills, and no step writes.
struct LaunchInput {
  enum class Kind : std::uint8_t {
    thread,  // For these four, `index` is the axis.
    block,
    block_size,
    grid_size,
    thread_rank,  // In its block, with x counting fastest.
    shared_bytes,
    parameter,  // Of `type`, at `offset` in parameter number `index`.
  };

  Kind kind;
  std::size_t index = 0;
  std::size_t offset = 0;
  Type type = word32;
  Register value = no_register;
};

enum class Space : std::uint8_t { parameter, global, constant, local, shared, heap };

/// A variable or an array. Each has addresses of its own, far from all others, so that an access
/// beyond its end reaches nothing else.
struct MemoryObject {
  Space space;
  std::string name;
  std::size_t bytes;       // 0 for the shared memory whose size the launch gives.
  std::size_t offset = 0;  // In a thread's local memory; or a parameter's number.
  std::vector<std::byte> initial{};
  bool has_initializer = false;
};

struct Program {
  std::vector<RegisterFacts> registers;
  std::vector<Step> steps;
  std::vector<LaunchInput> inputs;
  std::vector<std::size_t> parameter_bytes;
  /// Numbered as in kernels/model_addresses.h: the shared ones apart from all others.
  std::vector<MemoryObject> objects;
  std::vector<MemoryObject> shared_objects;
  std::size_t local_bytes = 0;
  int capability = 0;
  std::set<SourceLine> printing_lines;
  /// Functions of CUDA's math library whose approximations stand in a program that is read as
  /// written, because the reference does not have them.
  std::set<std::string> unknown_functions;
  std::vector<std::string> lacks;  // Such words as "calls f, which none of the files defines".

  Register add_register(bool is_wide, std::optional<std::uint64_t> constant = std::nullopt) {
    registers.push_back({is_wide, constant});
    return static_cast<Register>(registers.size() - 1);
  }
};

/// Whether threads use compare-and-swap, as those do that build an atomic operation of their own.
bool swaps_atomically(const Program& program);

/// Whether an atomic operation can give other results if the threads come to it in another order.
bool depends_on_order(const Program& program);

}  // namespace ulpscope::ptx
