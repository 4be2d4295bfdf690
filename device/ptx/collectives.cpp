#include "device/ptx/collectives.h"

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

// After the PTX ISA, 9.7.9 (shfl.sync) and 9.7.13 (synchronisation and communication).
namespace ulpscope::ptx {
namespace {

constexpr Type signed32{32, true};

class Collective {
 public:
  Collective(OperandReader& reader, const std::string& opcode, const OperandList& operands)
      : reader_(reader),
        build_(reader.build),
        operands_(operands),
        words_(split(opcode, ".")),
        type_(step_for(opcode).type) {}

  bool lower(bool is_as_written) {
    const std::string& stem = words_.at(0);
    if (stem == "bar" || stem == "barrier") {
      barrier();
    } else if (stem == "membar" || stem == "fence") {
      build_.append({"fence"});
    } else if (stem == "shfl" && has("sync")) {
      shuffle();
    } else if (stem == "vote" && has("sync")) {
      vote();
    } else if (stem == "activemask") {
      give(build_.result_of({.op = "warp.active", .type = word32}));
    } else if (stem == "redux") {
      reduce();
    } else if (stem == "match" && has("any")) {
      match();
    } else if (stem == "atom" || stem == "red") {
      atomic(stem == "atom" ? 1 : 0, is_as_written);
    } else {
      return false;
    }
    return true;
  }

 private:
  bool has(std::string_view word) const { return std::ranges::count(words_, word) != 0; }

  std::string one_of(std::string_view choices) const {
    const auto all = split(choices);
    const auto found = std::ranges::find_first_of(words_, all);
    if (found == words_.end()) {
      throw Error("no such instruction");
    }
    return *found;
  }

  const Operand& operand(std::size_t position) const {
    require(position < operands_.size());
    return operands_[position];
  }
  Register word(std::size_t position, const Type& type = word32) {
    return build_.resized(reader_.value(operand(position), type), type.is_wide());
  }
  Register op(const std::string& name, std::vector<Register> in, const Type& type = word32) {
    return build_.compute(name, type, std::move(in));
  }
  void give(Register value) { build_.assign(reader_.destination(operand(0), word32), value); }

  void barrier() {
    if (has("warp")) {
      return build_.append({.op = "warp.sync", .in = {word(0)}});
    }
    const bool counts = has("red");
    if ((!counts && !has("sync")) || has("cluster") || operands_.size() != (counts ? 3 : 1)) {
      throw Error("a barrier for other threads than all of a block");
    }
    if (!counts) {
      return build_.append({"barrier"});
    }
    const Register holds = has("and") ? op("not", {word(2)}, predicate) : word(2);
    const Register count = build_.result_of({.op = "barrier", .type = word32, .in = {holds}});
    give(has("popc") ? count : op(has("and") ? "setp.eq" : "setp.ne", {count, reader_.number(0)}));
  }

  void shuffle() {
    const auto mode = one_of("up down bfly idx");
    const Register lane = reader_.lane();
    const Register five_bits = reader_.number(31);
    const Register given = op("and", {word(2), five_bits});
    const Register segment = op("and", {op("shr", {word(3), reader_.number(8)}), five_bits});
    const Register inside = op("xor", {segment, five_bits});
    const Register first = op("and", {lane, segment});
    const Register limit = op("or", {first, op("and", {word(3), inside})});
    static const std::map<std::string, std::string> ways{
        {"up", "sub"}, {"down", "add"}, {"bfly", "xor"}};
    const Register source = mode == "idx" ? op("or", {first, op("and", {given, inside})})
                                          : op(ways.at(mode), {lane, given});
    const Register is_valid = op(mode == "up" ? "setp.ge" : "setp.le", {source, limit}, signed32);
    const Register value =
        shuffled(reader_, word(4), word(1), op("selp", {source, lane, is_valid}));
    const bool gives_validity = operand(0).kind == Operand::Kind::pair;
    const auto results = gives_validity ? operand(0).elements : OperandList{operand(0)};
    build_.assign(reader_.destination(results[0], word32), value);
    if (gives_validity) {
      build_.assign(reader_.destination(results[1], predicate), is_valid);
    }
  }

  Register ballot(Register mask, Register holds) {
    return build_.result_of({.op = "warp.ballot", .type = word32, .in = {mask, holds}});
  }

  void vote() {
    const auto mode = one_of("ballot any all uni");
    const Register ayes = ballot(word(2), word(1));
    if (mode == "ballot" || mode == "any") {
      return give(mode == "any" ? op("setp.ne", {ayes, reader_.number(0)}) : ayes);
    }
    const Register noes = ballot(word(2), op("not", {word(1)}, predicate));
    give(op("setp.eq", {mode == "all" ? noes : op("min", {ayes, noes}), reader_.number(0)}));
  }

  /// Calls `visit(theirs, their bit or else 0)` for each lane. A lane that takes no part stands in
  /// for this thread's own.
  template <class Visit>
  void for_each_lane(const Visit& visit) {
    const Register mask = word(2);
    const Register own = word(1, type_);
    const Register members = ballot(mask, reader_.number(1));
    for (std::uint32_t lane = 0; lane < 32; ++lane) {
      const Register bit = op("and", {members, reader_.number(1U << lane)});
      const Register source = op("selp", {reader_.number(lane), reader_.lane(), bit});
      visit(shuffled(reader_, mask, own, source, type_.is_wide()), bit);
    }
  }

  void reduce() {
    const auto how = one_of("add min max and or xor");
    require(type_.format == nullptr);
    Register total = how == "add" || how == "xor" ? reader_.number(0) : word(1);
    for_each_lane([&](Register theirs, Register bit) {
      total = op("selp", {op(how, {total, theirs}, type_), total, bit});
    });
    give(total);
  }

  void match() {
    Register equals = reader_.number(0);
    for_each_lane([&](Register theirs, Register bit) {
      const Register is_equal = op("setp.eq", {theirs, word(1, type_)}, type_);
      equals = op("selp", {op("or", {equals, bit}), equals, is_equal});
    });
    give(equals);
  }

  Register atomic_sum(Register address, Register old, Register term, bool is_as_written) {
    Step sum{.op = "add", .type = type_, .states_rounding = true, .in = {old, term}};
    const Register kept = build_.compute(sum);
    if (type_.format != &f32 || is_as_written) {
      return kept;
    }
    // In global memory, binary32 subnormals are flushed whatever the flags say.
    sum.flushes = true;
    const Register is_shared =
        op("setp.lt", {address, build_.constant(word64, 1ULL << 32)}, word64);
    return op("selp", {kept, build_.compute(sum), is_shared});
  }

  /// `place` is that of the address among the operands.
  void atomic(std::size_t place, bool is_as_written) {
    const auto how = one_of("add min max and or xor inc dec exch cas");
    require(type_.width >= 16 && operand(place + 1).kind != Operand::Kind::list);
    const Type whole{type_.width * (type_.is_pair ? 2 : 1)};
    const auto [base, offset] = reader_.address(operand(place));
    const Register given = word(place + 1, type_);
    const Register replacement = how == "cas" ? word(place + 2, type_) : given;
    const bool is_sum = how == "add" && type_.format != nullptr;
    build_.append({"serial.begin"});
    build_.atomicity =
        is_sum || how == "cas" || how == "exch" ? Atomicity::ordered : Atomicity::any_order;
    const Register old =
        build_.result_of({.op = "load", .type = whole, .in = {base}, .number = offset});
    const Register zero = reader_.number(0);
    const Register one = reader_.number(1);
    Register next = replacement;
    if (is_sum) {
      next = atomic_sum(base, old, given, is_as_written);
    } else if (how == "cas") {
      next = op("selp", {replacement, old, op("setp.eq", {old, given}, whole)}, whole);
    } else if (how == "inc") {
      next = op("selp", {zero, op("add", {old, one}), op("setp.ge", {old, given})});
    } else if (how == "dec") {  // From 0, the difference wraps around and so exceeds the limit.
      next = op("min", {op("sub", {old, one}), given});
    } else if (how != "exch") {
      next = op(how, {old, given}, type_);
    }
    Step store{.op = "store", .type = whole, .in = {base, next}, .number = offset};
    if (is_sum && !type_.is_pair) {
      store.from = type_;
      store.in.push_back(given);
    }
    build_.append(store);
    build_.atomicity = Atomicity::none;
    build_.append({"serial.end"});
    if (place == 1) {
      give(build_.result_of({.op = "unordered", .type = whole, .in = {old}}));
    }
  }

  OperandReader& reader_;
  Builder& build_;
  const OperandList& operands_;
  std::vector<std::string> words_;
  Type type_;
};

}  // namespace

Register shuffled(OperandReader& reader, Register mask, Register value, Register lane,
                  bool is_wide) {
  return reader.build.result_of({.op = "warp.shuffle",
                                 .type = is_wide ? word64 : word32,
                                 .in = {mask, reader.build.resized(value, is_wide), lane}});
}

bool lower_collective(OperandReader& reader, const std::string& opcode, const OperandList& operands,
                      bool is_as_written) {
  return !split(opcode, ".").empty() && Collective(reader, opcode, operands).lower(is_as_written);
}

}  // namespace ulpscope::ptx
