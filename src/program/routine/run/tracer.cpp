#include "src/program/routine/run/tracer.h"

#include <algorithm>

namespace ulpscope::routine {
namespace {

Tag highest_tag(const Tag* tags, std::size_t count) {
  return *std::max_element(tags, tags + count);
}

TaggedWord filled_word(std::uint64_t bits, Tag all) {
  TaggedWord word{bits};
  word.tags.fill(all);
  return word;
}

std::optional<Tag> unset_tag(const TaggedWord& word, std::size_t bytes) {
  const auto* const found = std::find_if(word.tags.data(), word.tags.data() + bytes, tag::is_unset);
  return found == word.tags.data() + bytes ? std::nullopt : std::optional(*found);
}

/// The bytes of an operand that the step looks at.
std::size_t used_bytes(const ptx::Step& step, std::size_t position, std::size_t lane_bytes) {
  const int width = step.from.width != 0 ? step.from.width : step.type.width;
  const bool is_data = position == 0 || (step.op != "shl" && step.op != "shr");
  return width >= 8 && is_data ? std::min<std::size_t>(width / 8, lane_bytes)
                               : std::min<std::size_t>(lane_bytes, 4);
}

}  // namespace

Tracer::Tracer(const ptx::Machine& machine, const ir::Program& instructions, ir::Numbers& numbers)
    : machine_(machine),
      instructions_(instructions.functions.front().instructions),
      numbers_(numbers),
      swaps_(ptx::swaps_atomically(machine.program())) {
  static const std::map<std::string, Kind> kinds{
      {"load", Kind::load}, {"store", Kind::store}, {"branch", Kind::branch}, {"mov", Kind::copy}};
  const ptx::Program& program = machine.program();
  for (const ptx::Step& step : program.steps) {
    Bound bound{step.waits_for_others() ? Kind::exchange : Kind::integer};
    if (kinds.contains(step.op)) {
      bound.kind = kinds.at(step.op);
    } else if (step.out == ptx::no_register) {
      bound.kind = Kind::nothing;
    } else if (instructions_[code_.size()].opcode != ir::Opcode::copy) {
      bound.kind = Kind::floating;
    }
    for (std::size_t position = 0; position < step.in.size(); ++position) {
      bound.widths.at(position) = program.registers[step.in[position]].is_wide ? 8 : 4;
      bound.used.at(position) =
          static_cast<std::uint8_t>(used_bytes(step, position, bound.widths[position]));
    }
    bound.widths.back() =
        step.out != ptx::no_register && program.registers[step.out].is_wide ? 8 : 4;
    code_.push_back(bound);
  }
  has_run.resize(code_.size());
}

void Tracer::begin_launch(const ptx::Memory& memory, std::span<const std::byte> registers) {
  memory_ = &memory;
  registers_ = registers.data();
  first_tags_.assign(registers.size(), tag::unset);
  const ptx::Program& program = machine_.program();
  for (ptx::Register value = 0; value < program.registers.size(); ++value) {
    const ptx::RegisterFacts& facts = program.registers[value];
    if (const auto offset = machine_.offset_of(value, registers.size());
        offset && (facts.constant || facts.is_input)) {
      std::fill_n(&first_tags_[*offset],
                  machine_.word_bytes(registers.size()) * (facts.is_wide ? 2 : 1),
                  facts.constant ? tag::plain : tag::given);
    }
  }
  for (const ptx::MemoryView& view : memory.views()) {
    const bool is_scratch = view.space >= ptx::Space::local;
    const bool is_literal = view.object != nullptr && view.object->has_initializer;
    if (view.argument) {
      views_of_arguments_[*view.argument] = shadows_.size();
    }
    const Tag at_first = is_literal ? tag::plain : tag::given;
    shadows_.push_back({is_scratch ? tag::unset : at_first, {}});
  }
}

void Tracer::begin_block(std::uint64_t block) {
  block_ = block;
  register_tags_ = first_tags_;
  for (Shadow& shadow : shadows_) {
    if (shadow.usual == tag::unset) {
      shadow.pages.clear();
    }
  }
}

TaggedWord Tracer::operand(const ptx::LaneOperands& operands, const Bound& bound,
                           std::size_t position, std::size_t lane) {
  const std::size_t width = bound.widths[position];
  TaggedWord word;
  std::memcpy(&word.bits, operands.in[position] + lane * width, width);
  std::copy_n(tags_of(operands.in[position], lane, width), width, word.tags.begin());
  return word;
}

void Tracer::give(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane,
                  const TaggedWord& result) {
  const std::size_t width = bound.widths.back();
  std::memcpy(operands.out + lane * width, &result.bits, width);
  std::copy_n(result.tags.begin(), width, tags_of(operands.out, lane, width));
}

std::optional<const ptx::Step*> Tracer::unset_in(const TaggedWord& word, std::size_t bytes) const {
  const auto found = unset_tag(word, bytes);
  if (!found) {
    return std::nullopt;
  }
  return *found == tag::unset ? nullptr : &machine_.program().steps[*found - tag::unset - 1];
}

/// Of the first operand, which is an address or a condition.
void Tracer::require_set(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane) {
  if (*tags_of(operands.in[0], lane, bound.widths[0]) <= tag::given) {
    return;
  }
  if (const auto read = unset_in(operand(operands, bound, 0, lane), 1)) {
    throw UnsetUse{*read, operands.step->line, block_, lane};
  }
}

bool Tracer::before(const ptx::LaneOperands& operands, const ptx::ActiveLanes& lanes) {
  const ptx::Step& step = *operands.step;
  const auto place = static_cast<std::size_t>(&step - machine_.program().steps.data());
  const Bound& bound = code_[place];
  has_run[place] = true;
  const std::size_t width = bound.widths.back();
  switch (bound.kind) {
    case Kind::nothing:
      return false;
    case Kind::branch:
      lanes.for_each([&](std::size_t lane) { require_set(operands, bound, lane); });
      return false;
    case Kind::load:
    case Kind::store:
      lanes.for_each([&](std::size_t lane) { access(operands, bound, lane); });
      return false;
    case Kind::copy:
      lanes.for_each([&](std::size_t lane) {
        std::memmove(tags_of(operands.out, lane, width), tags_of(operands.in[0], lane, width),
                     width * sizeof(Tag));
      });
      return false;
    case Kind::exchange:
      lanes.for_each([&](std::size_t lane) {
        std::fill_n(tags_of(operands.out, lane, width), width, tag::given);
      });
      return false;
    case Kind::integer:
      lanes.for_each([&](std::size_t lane) { integer_step(operands, bound, lane); });
      return false;
    case Kind::floating:
      break;
  }
  lanes.for_each([&](std::size_t lane) {
    std::array<TaggedWord, 4> in;
    for (std::size_t position = 0; position < step.in.size(); ++position) {
      in[position] = operand(operands, bound, position, lane);
      if (const auto unset = unset_tag(in[position], bound.used[position])) {
        return give(operands, bound, lane, filled_word(0, *unset));
      }
    }
    give(operands, bound, lane,
         floating_step(instructions_[place], step, std::span(in).first(step.in.size())));
  });
  return true;
}

void Tracer::shuffle(const ptx::LaneOperands& operands, const ptx::ActiveLanes& lanes,
                     std::span<const int> sources) {
  const auto place = static_cast<Tag>(operands.step - machine_.program().steps.data());
  const std::size_t width = code_[place].widths.back();
  lanes.for_each([&](std::size_t lane) {
    Tag* const tags = tags_of(operands.out, lane, width);
    sources[lane] < 0 ? std::fill_n(tags, width, tag::unset + 1 + place)
                      : std::copy_n(tags_of(operands.in[1], sources[lane], width), width, tags);
  });
}

void Tracer::access(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane) {
  require_set(operands, bound, lane);
  const auto [number, offset] = memory_->place_of(operands, lane);
  const ptx::MemoryView& view = memory_->views()[number];
  Shadow& shadow = shadows_[number];
  const std::size_t bytes = operands.step->type.width / 8;
  const std::size_t place =
      (view.lane_stride != 0 ? lane * ((view.bytes + 7) / 8 * 8) : 0) + offset;
  shadow.pages.resize(std::max(shadow.pages.size(), place / page_bytes + 1));
  auto& page = shadow.pages[place / page_bytes];
  if (bound.kind == Kind::store) {
    if (!page) {
      page = std::make_unique<Page>();
      page->fill(shadow.usual);
    }
    const Tag* const tags = tags_of(operands.in[1], lane, bound.widths[1]);
    std::copy_n(tags, bytes, &(*page)[place % page_bytes]);
    for (std::size_t byte = 0; view.argument && !watched.empty() && byte < bytes; byte += 2) {
      if (tag::is_number(tags[byte]) && watched.contains({*view.argument, offset + byte})) {
        numbers_.assign(tag::number_of(tags[byte]), tag::format_of(tags[byte]));
      }
    }
    return;
  }
  const auto loaded_unset = static_cast<Tag>(tag::unset + 1 + (&bound - code_.data()));
  Tag* const tags = tags_of(operands.out, lane, bound.widths.back());
  for (std::size_t byte = 0; byte < bytes; ++byte) {
    const Tag found = page ? (*page)[place % page_bytes + byte] : shadow.usual;
    tags[byte] = found == tag::unset ? loaded_unset : found;
  }
  std::fill(tags + bytes, tags + bound.widths.back(),
            operands.step->type.is_signed ? tags[bytes - 1] : tag::plain);
}

void Tracer::integer_step(const ptx::LaneOperands& operands, const Bound& bound, std::size_t lane) {
  const ptx::Step& step = *operands.step;
  const std::size_t width = bound.widths.back();
  Tag highest = tag::plain;
  for (std::size_t position = 0; position < step.in.size(); ++position) {
    highest =
        std::max(highest, highest_tag(tags_of(operands.in[position], lane, bound.widths[position]),
                                      bound.used[position]));
  }
  Tag* const result = tags_of(operands.out, lane, width);
  if (highest <= tag::given && step.op != "selp") {
    std::fill_n(result, width, highest);
    return;
  }
  std::array<TaggedWord, 4> in;
  for (std::size_t position = 0; position < step.in.size(); ++position) {
    in[position] = operand(operands, bound, position, lane);
  }
  if (const auto moved = moved_tags(step, in)) {
    std::copy_n(moved->begin(), width, result);
    return;
  }
  // A loop of compare-and-swap asks whether a number is still the very one that it has read.
  const bool asks_identity = swaps_ && (step.op == "setp.eq" || step.op == "setp.ne");
  Tag made = tag::given;
  for (std::size_t position = 0; position < step.in.size(); ++position) {
    const auto unset = unset_tag(in[position], bound.used[position]);
    made = unset.value_or(made);
    if (!unset && tag::is_number(highest_tag(in[position].tags.data(), bound.used[position]))) {
      const std::uint64_t bits =
          asks_identity
              ? ~std::uint64_t{tag::number_of(in[position].tags[0])}
              : bits_of(in[position], bound.used[position], {step.line.file, step.line.line});
      std::memcpy(const_cast<std::byte*>(operands.in[position]) + lane * bound.widths[position],
                  &bits, bound.used[position]);
    }
  }
  std::fill_n(result, width, made);
}

std::uint64_t Tracer::bits_of(TaggedWord word, std::size_t bytes, const ir::Site& site) {
  for (std::size_t byte = 0; byte < bytes; ++byte) {
    if (const Tag one = word.tags[byte]; tag::is_number(one)) {
      const Bits bits =
          encode(tag::format_of(one), numbers_.value_to_classify(tag::number_of(one)));
      reinterpret_cast<std::uint8_t*>(&word.bits)[byte] =
          static_cast<std::uint8_t>(bits >> 8 * tag::byte_of(one));
      from_bits_ = from_bits_.value_or(site);
    }
  }
  return word.bits & static_cast<std::uint64_t>(low_bits(static_cast<int>(8 * bytes)));
}

ir::Number Tracer::number_in(TaggedWord word, const Format& format, const ir::Site& site) {
  const std::size_t bytes = format.storage_bytes();
  const Tag last = word.tags[bytes - 1];
  if (tag::is_number(last) && bytes > 1) {
    // A bfloat16 is also the upper half of the binary32 number with its value.
    const bool is_widened = format == f32 && tag::format_of(last) == bf16 &&
                            (word.bits & 0xffff) == 0 &&
                            highest_tag(word.tags.data(), 2) <= tag::given;
    const Tag first = tag::of(tag::number_of(last), is_widened ? bf16 : format);
    bool is_whole = true;
    for (std::size_t byte = is_widened ? 2 : 0, part = 0; byte < bytes; ++byte, ++part) {
      is_whole = is_whole && word.tags[byte] == first + part;
    }
    if (is_whole) {
      return tag::number_of(last);
    }
  }
  return numbers_.leaf(format, decode(format, bits_of(word, bytes, site)),
                       highest_tag(word.tags.data(), bytes) == tag::plain);
}

TaggedWord Tracer::word_for(ir::Number number, const Format& format, const ir::Site& site) {
  if (number >= tag::most_numbers) {
    throw ir::Remark{ir::Remark::Kind::too_long, site, "more than 2^28 operations"};
  }
  if (format.width < 16) {
    from_bits_ = from_bits_.value_or(site);
    return filled_word(
        static_cast<std::uint64_t>(encode(format, numbers_.value_to_classify(number))), tag::given);
  }
  TaggedWord word;
  for (std::size_t byte = 0; byte < format.storage_bytes(); ++byte) {
    word.tags[byte] = tag::of(number, format) + static_cast<Tag>(byte);
  }
  return word;
}

TaggedWord Tracer::floating_step(const ir::Instruction& instruction, const ptx::Step& step,
                                 std::span<TaggedWord> in) {
  const ir::Step at{&instruction, instruction.site};
  const Format& format = *instruction.format;
  std::array<ir::Number, 4> numbers{};
  if (instruction.opcode == ir::Opcode::from_integer) {
    const std::uint64_t bits = bits_of(in[0], instruction.width / 8, at.site);
    const bool is_negative = instruction.is_signed && bits >> (instruction.width - 1) != 0;
    numbers[0] = numbers_.leaf(
        i64, Real::scaled(is_negative, is_negative ? bit(instruction.width) - bits : bits), false);
  }
  for (std::size_t position = 0;
       instruction.opcode != ir::Opcode::from_integer && position < in.size(); ++position) {
    numbers[position] = number_in(in[position], *instruction.operand_format, at.site);
  }
  switch (instruction.opcode) {
    case ir::Opcode::compare:
      return filled_word(
          (numbers_.compare(at, numbers[0], numbers[1]) & instruction.variant) != 0 ? 1 : 0,
          tag::given);
    case ir::Opcode::classify: {
      const Real value = numbers_.value_to_classify(numbers[0]);
      const int kind = value.is_below_normal(format) ? 4 : static_cast<int>(value.category);
      return filled_word(instruction.variant >> kind & 1, tag::given);
    }
    case ir::Opcode::to_integer:
      return filled_word(static_cast<std::uint64_t>(numbers_.to_integer(at, numbers[0])),
                         tag::given);
    default:
      break;
  }
  if (instruction.block != 0) {  // A saturation.
    numbers[1] = numbers_.leaf(format, Real::zero(), true);
    numbers = {numbers_.apply(at, std::span(numbers).first(2)),
               numbers_.leaf(format, from_double(1), true)};
    return word_for(
        numbers_.apply({&instructions_[instruction.block], at.site}, std::span(numbers).first(2)),
        format, at.site);
  }
  if (instruction.operation->family == Family::sign && step.in.size() == 2) {
    std::swap(numbers[0], numbers[1]);  // PTX's copysign takes the sign first.
  }
  return word_for(numbers_.apply(at, std::span(numbers).first(in.size())), format, at.site);
}

TaggedWord Tracer::word_at(const Launch& launch, std::size_t argument, std::size_t offset,
                           std::size_t bytes) const {
  TaggedWord word = filled_word(0, tag::given);
  std::memcpy(&word.bits, &launch.arguments[argument].bytes[offset], bytes);
  if (const auto view = views_of_arguments_.find(argument); view != views_of_arguments_.end()) {
    const auto& pages = shadows_[view->second].pages;
    if (offset / page_bytes < pages.size() && pages[offset / page_bytes]) {
      std::copy_n(&(*pages[offset / page_bytes])[offset % page_bytes], bytes, word.tags.begin());
    }
  }
  return word;
}

}  // namespace ulpscope::routine
