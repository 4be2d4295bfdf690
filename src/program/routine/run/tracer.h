#pragma once

#include <set>

#include "device/ptx/machine.h"
#include "src/program/routine/run/tags.h"

namespace ulpscope::routine {

/// A value that nothing has set decides a branch, an address or a result.
struct UnsetUse {
  const ptx::Step*
      read;  // The load or the shuffle that gave it; null for a variable in a register.
  ptx::SourceLine used;
  std::uint64_t block;
  std::size_t lane;
};

/// Runs a program as written with its floating-point steps in any arithmetic. The machine does all
/// else, and moves the tags that stand for the numbers along with the bytes.
/// It throws `UnsetUse`, and what the arithmetic throws.
class Tracer : public ptx::Observer {
 public:
  /// `instructions` is from `instructions_of`.
  Tracer(const ptx::Machine& machine, const ir::Program& instructions, ir::Numbers& numbers);

  /// The arithmetic is told when a number is assigned to these places, each an argument and a byte.
  std::set<std::pair<std::size_t, std::size_t>> watched;

  /// After the launch, the bytes of an argument at that offset.
  TaggedWord word_at(const Launch& launch, std::size_t argument, std::size_t offset,
                     std::size_t bytes) const;
  /// These take a word of which no byte is unset.
  ir::Number number_in(TaggedWord word, const Format& format, const ir::Site& site = {});
  std::uint64_t bits_of(TaggedWord word, std::size_t bytes, const ir::Site& site = {});

  /// If any of those bytes is unset, its `UnsetUse::read`.
  std::optional<const ptx::Step*> unset_in(const TaggedWord& word, std::size_t bytes) const;

  /// For each step, whether any thread has run it.
  std::vector<bool> has_run;

  /// Where the bits of a computed number were first used as something else.
  std::optional<ir::Site> from_bits() const { return from_bits_; }

  void begin_launch(const ptx::Memory& memory, std::span<const std::byte> registers) override;
  void begin_block(std::uint64_t block) override;
  bool before(const ptx::LaneOperands& operands, const ptx::ActiveLanes& lanes) override;
  void shuffle(const ptx::LaneOperands& operands, const ptx::ActiveLanes& lanes,
               std::span<const int> sources) override;

 private:
  enum class Kind : std::uint8_t {
    nothing,
    integer,
    copy,
    floating,
    load,
    store,
    branch,
    exchange
  };

  static constexpr std::size_t page_bytes = 4096;
  using Page = std::array<Tag, page_bytes>;

  /// The tags of one object. Where there is no page, all are `usual`.
  struct Shadow {
    Tag usual;
    std::vector<std::unique_ptr<Page>> pages;
  };

  /// One step, with the tags of its registers.
  struct Bound {
    Kind kind;
    std::array<std::uint8_t, 5>
        widths{};                        // In bytes, of each operand's lane and then the result's.
    std::array<std::uint8_t, 4> used{};  // The bytes of each operand that matter.
  };

  Tag* tags_of(const std::byte* values, std::size_t lane, std::size_t width) {
    return &register_tags_[values - registers_ + lane * width];
  }
  TaggedWord operand(const ptx::LaneOperands& operands, const Bound& bound, std::size_t position,
                     std::size_t lane);
  void give(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane,
            const TaggedWord& result);
  void require_set(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane);

  void access(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane);
  void integer_step(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane);
  TaggedWord floating_step(const ir::Instruction& instruction, const ptx::Step& step,
                           std::span<TaggedWord> in);
  TaggedWord word_for(ir::Number number, const Format& format, const ir::Site& site);

  const ptx::Machine& machine_;
  const std::vector<ir::Instruction>& instructions_;
  ir::Numbers& numbers_;
  const bool swaps_;
  std::vector<Bound> code_;
  const ptx::Memory* memory_ = nullptr;
  const std::byte* registers_ = nullptr;
  std::vector<Tag> register_tags_;
  std::vector<Tag> first_tags_;  // Those that a block begins with.
  std::vector<Shadow> shadows_;  // By view.
  std::map<std::size_t, std::size_t> views_of_arguments_;
  std::uint64_t block_ = 0;
  std::optional<ir::Site> from_bits_;
};

}  // namespace ulpscope::routine
