#include "src/arrays/pickle.h"

#include <cstring>
#include <unordered_map>

#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

// The instructions are those of Python's pickletools, whose names the comments give.
namespace ulpscope {

class Pickle::Parser {
 public:
  explicit Parser(Pickle& pickle) : pickle_(pickle), rest_(pickle.bytes_) {}

  const Pickled* parse() {
    for (char code = take(1)[0]; code != '.'; code = take(1)[0]) {
      if (!adds_value(code) && !builds(code) && !keeps_books(code)) {
        throw fault(fmt::format("the instruction 0x{:02x}, which is not read", code & 0xff));
      }
    }
    return pop();
  }

 private:
  using Kind = Pickled::Kind;

  bool adds_value(char code) {
    switch (code) {
      case 'N':
        return add({Kind::string, 0, "None"});
      case '\x88':  // NEWTRUE
      case '\x89':
        return add({Kind::integer, code == '\x88' ? 1 : 0});
      case 'K':  // BININT1
        return add({Kind::integer, static_cast<std::int64_t>(number(1))});
      case 'M':
        return add({Kind::integer, static_cast<std::int64_t>(number(2))});
      case 'J':
        return add_signed(4);
      case '\x8a':  // LONG1
        return add_signed(number(1));
      case '\x8b':
        return add_signed(number(4));
      case 'G':  // BINFLOAT
        return add({Kind::real, static_cast<std::int64_t>(__builtin_bswap64(number(8)))});
      case 'U':  // The short strings and bytes.
      case 'C':
      case '\x8c':
        return add({Kind::string, 0, take(number(1))});
      case 'T':
      case 'B':
      case 'X':
        return add({Kind::string, 0, take(number(4))});
      case '\x8d':
      case '\x8e':
      case '\x96':
        return add({Kind::string, 0, take(number(8))});
      case '}':
        return add({Kind::dictionary});
      case ']':
      case ')':
      case '\x8f':  // EMPTY_SET
        return add({Kind::list});
      case 'c': {  // GLOBAL
        const auto module = line();
        return add_name(module, line());
      }
      default:
        return false;
    }
  }

  bool builds(char code) {
    switch (code) {
      case '\x85':  // TUPLE1 to TUPLE3
      case '\x86':
      case '\x87':
        return add({.kind = Kind::list, .items = pop_many((code & 0xff) - 0x84)});
      case 't':
      case '\x91':  // FROZENSET
        return add({.kind = Kind::list, .items = pop_to_mark()});
      case 'a':  // APPEND
        return extend(pop_many(1));
      case 's':  // SETITEM
        return extend(pop_many(2));
      case 'e':
      case 'u':
      case '\x90':  // ADDITEMS
        return extend(pop_to_mark());
      case '\x93': {  // STACK_GLOBAL
        const auto parts = pop_many(2);
        return add_name(parts[0]->text, parts[1]->text);
      }
      case 'R':       // REDUCE
      case '\x81': {  // NEWOBJ
        const auto parts = pop_many(2);
        return add({.kind = Kind::call, .callee = parts[0], .arguments = parts[1]});
      }
      case 'Q':  // BINPERSID
        return add({.kind = Kind::reference, .arguments = pop()});
      case 'b': {  // BUILD
        const Pickled* state = pop();
        top()->state = state;
        return true;
      }
      default:
        return false;
    }
  }

  bool keeps_books(char code) {
    switch (code) {
      case '\x80':  // PROTO
      case '\x95':  // FRAME
        take(code == '\x80' ? 1 : 8);
        return true;
      case '(':
        marks_.push_back(stack_.size());
        return true;
      case 'q':  // BINPUT
      case 'r':
        memo_.insert_or_assign(number(code == 'q' ? 1 : 4), top());
        return true;
      case '\x94':  // MEMOIZE
        memo_.insert_or_assign(memo_.size(), top());
        return true;
      case 'h':  // BINGET
      case 'j':
        if (const auto found = memo_.find(number(code == 'h' ? 1 : 4)); found != memo_.end()) {
          stack_.push_back(found->second);
          return true;
        }
        throw fault("a reference to nothing");
      default:
        return false;
    }
  }

  Error fault(std::string_view what) const {
    return Error("its pickle has {}, at byte {}", what, pickle_.bytes_.size() - rest_.size());
  }

  std::string_view take(std::uint64_t count) {
    if (count > rest_.size()) {
      throw fault("an early end");
    }
    const auto bytes = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return bytes;
  }

  std::string_view line() {
    const auto text = take(rest_.find('\n'));
    take(1);
    return text;
  }

  std::uint64_t number(std::size_t bytes) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(bytes).data(), bytes);
    return value;
  }

  bool add(Pickled value) {
    constexpr std::size_t most_values = 4'000'000;
    if (pickle_.values_.size() == most_values) {
      throw Error("holds more Python values than the limit of {}; save long lists as tensors",
                  with_commas(most_values));
    }
    throw_if_interrupted();
    stack_.push_back(&pickle_.values_.emplace_back(std::move(value)));
    return true;
  }

  bool add_signed(std::uint64_t bytes) {
    if (bytes > sizeof(std::int64_t)) {
      return add({Kind::string, 0, take(bytes)});
    }
    const auto unused = (64 - 8 * bytes) % 64;
    return add({Kind::integer, static_cast<std::int64_t>(number(bytes) << unused) >> unused});
  }

  bool add_name(std::string_view module, std::string_view name) {
    return add(
        {Kind::name, 0, pickle_.names_.emplace_back(fmt::format("{:.100}.{:.100}", module, name))});
  }

  Pickled* top() const {
    if (stack_.empty()) {
      throw fault("an instruction that lacks its values");
    }
    return stack_.back();
  }

  const Pickled* pop() { return pop_many(1).front(); }

  std::vector<const Pickled*> pop_many(std::size_t count) {
    if (count > stack_.size()) {
      throw fault("an instruction that lacks its values");
    }
    std::vector<const Pickled*> values(stack_.end() - static_cast<std::ptrdiff_t>(count),
                                       stack_.end());
    stack_.resize(stack_.size() - count);
    return values;
  }

  std::vector<const Pickled*> pop_to_mark() {
    if (marks_.empty()) {
      throw fault("a list without a start");
    }
    const auto mark = marks_.back();
    marks_.pop_back();
    return pop_many(stack_.size() - mark);
  }

  bool extend(const std::vector<const Pickled*>& items) {
    top()->items.insert(top()->items.end(), items.begin(), items.end());
    return true;
  }

  Pickle& pickle_;
  std::string_view rest_;
  std::vector<Pickled*> stack_;
  std::vector<std::size_t> marks_;
  std::unordered_map<std::uint64_t, Pickled*> memo_;
};

const Pickled& Pickled::operator[](std::size_t index) const {
  if (kind != Kind::list || index >= items.size()) {
    throw Error("is damaged: a part of its description is missing");
  }
  return *items[index];
}

std::string_view Pickled::called() const {
  return kind == Kind::call && callee->kind == Kind::name ? callee->text : "";
}

Pickle::Pickle(std::string bytes) : bytes_(std::move(bytes)) { root_ = Parser(*this).parse(); }

}  // namespace ulpscope
