#include "src/commands/audit/routine/slots.h"

#include <algorithm>

#include "support/text.h"

namespace ulpscope::audit {
namespace {

using routine::Quantity;

/// Without its letter case and the marks that say on which side it lives, as in d_x and h_x.
std::string bare_name(const std::string& name) {
  auto words = split(lower_case(name), "_");
  const auto marks = split("d h g dev device host gpu cpu");
  const auto is_mark = [&](const std::string& word) {
    return words.size() > 1 && std::ranges::count(marks, word) != 0;
  };
  if (is_mark(words.empty() ? "" : words.front())) {
    words.erase(words.begin());
  } else if (is_mark(words.empty() ? "" : words.back())) {
    words.pop_back();
  }
  return join(words, "_");
}

const Quantity& quantity_named(const routine::Reading& reading, const std::string& name) {
  std::vector<std::string> names;
  for (const Quantity& one : reading.interface.quantities) {
    if (one.name == name) {
      return one;
    }
    names.push_back(one.name);
  }
  throw Error("--pair: {} has no '{}'; it has {}", reading.name, excerpt(name), join(names, ", "));
}

class Pairing {
 public:
  explicit Pairing(const Sides& sides) : sides_(sides) {}

  std::vector<Slot> slots;

  void pair_as_told(const std::vector<std::string>& pairs) {
    for (const auto& pair : split(join(pairs, ","), ", ")) {
      const auto names = split(pair, "=");
      if (names.size() != 2) {
        throw Error("--pair {}: write the name in {}, an equals sign, and the name in {}",
                    excerpt(pair), sides_.versions.back()->name, sides_.versions.front()->name);
      }
      const Quantity& theirs = quantity_named(*sides_.versions.front(), names[1]);
      Slot& slot =
          *std::ranges::find(slots, &quantity_named(*sides_.versions.back(), names[0]), &Slot::own);
      if (slot.quantities.front() != nullptr || is_taken(0, theirs)) {
        throw Error("--pair {}: each name can have only one partner", excerpt(pair));
      }
      slot.quantities.front() = &theirs;
    }
  }

  void add_version(std::size_t version) {
    using Key = std::string (*)(const std::string&);
    const std::array<Key, 3> keys{[](const std::string& name) { return name; }, bare_name,
                                  [](const std::string& name) {
                                    return bare_name(name.substr(name.find_last_of(".:") + 1));
                                  }};
    const routine::Interface& interface = sides_.versions[version]->interface;
    for (const Key key : keys) {
      std::map<std::string, std::pair<std::vector<Slot*>, std::vector<const Quantity*>>> namesakes;
      for (Slot& slot : slots) {
        if (slot.quantities[version] == nullptr) {
          namesakes[key(slot.name())].first.push_back(&slot);
        }
      }
      for (const Quantity& one : interface.quantities) {
        if (!is_taken(version, one)) {
          namesakes[key(one.name)].second.push_back(&one);
        }
      }
      for (const auto& [name, both] : namesakes) {
        if (both.first.size() == 1 && both.second.size() == 1 &&
            (key == keys[0] ||
             may_be_partners(*both.first[0], interface.holders[both.second[0]->argument],
                             key == keys[1]))) {
          both.first[0]->quantities[version] = both.second[0];
        }
      }
    }
    for (const Quantity& one : interface.quantities) {
      if (!is_taken(version, one)) {
        slots.push_back({std::vector<const Quantity*>(sides_.versions.size()), &one,
                         &interface.holders[one.argument]});
        slots.back().quantities[version] = &one;
      }
    }
  }

 private:
  /// Two globals with different names are different things, unless one is a kernel's copy.
  bool may_be_partners(const Slot& slot, const routine::Holder& other, bool differ_in_marks) const {
    const bool has_kernel = sides_.versions.front()->is_kernel || sides_.versions.back()->is_kernel;
    const bool is_one_file =
        sides_.versions.front()->code.for_gpu.file == sides_.versions.back()->code.for_gpu.file;
    return !slot.holder->is_variable() || !other.is_variable() || has_kernel ||
           (differ_in_marks && !is_one_file);
  }

  bool is_taken(std::size_t version, const Quantity& quantity) const {
    return std::ranges::any_of(
        slots, [&](const Slot& slot) { return slot.quantities[version] == &quantity; });
  }

  const Sides& sides_;
};

void settle_length(Slot& slot) {
  for (const Quantity* one : slot.quantities) {
    if (one == nullptr) {
      continue;
    }
    const std::size_t length = one->count * one->fields.size();
    bool fits = length == 0 || slot.fixed_length == 0 || length == slot.fixed_length ||
                (one->is_array && slot.own->is_array);
    for (std::size_t index = 0; index < one->fields.size() * slot.own->fields.size(); ++index) {
      fits = fits && one->format_of(index).is_integer() == slot.own->format_of(index).is_integer();
    }
    if (!fits) {
      throw Error("{} and {} do not hold the same kind of numbers, and so cannot be paired",
                  slot.name(), one->name);
    }
    slot.fixed_length = std::max(slot.fixed_length, length);
  }
}

/// If only one version's arrays come with their sizes, the other's only lone integer is that size.
void pair_size_with_count(std::vector<Slot>& slots) {
  const auto is_lone_count = [](const Slot& slot) {
    return !slot.is_paired() && slot.own->is_whole_number() &&
           slot.own->role == Quantity::Role::numbers && !slot.holder->is_variable() &&
           slot.name() != "return";
  };
  const auto count = std::ranges::find_if(slots, is_lone_count);
  if (std::ranges::count_if(slots, is_lone_count) != 1) {
    return;
  }
  const std::size_t theirs =
      count->quantities.front() != nullptr ? 0 : count->quantities.size() - 1;
  const auto size = std::ranges::find_if(slots, [&](const Slot& slot) {
    return slot.own->is_bound() && slot.name().ends_with(".size") &&
           slot.quantities[theirs] == nullptr;
  });
  if (size != slots.end()) {
    count->quantities[count->quantities.size() - 1 - theirs] = size->own;
    slots.erase(size);
  }
}

void link_bounds(std::vector<Slot>& slots, std::size_t version) {
  const auto quantity_of = [&](const Slot& slot) { return slot.quantities[version]; };
  std::map<const Quantity*, std::size_t> numbers;  // They come in the order of the interface.
  for (std::size_t number = 0; number < slots.size(); ++number) {
    if (quantity_of(slots[number]) != nullptr) {
      numbers[quantity_of(slots[number])] = number;
    }
  }
  std::size_t array = 0;
  std::optional<std::size_t> lower;
  bool has_others = false;  // From a later version.
  for (const auto& [quantity, number] : numbers) {
    if (!quantity->is_bound()) {
      array = number;
      has_others = !slots[array].bounds.empty();
      continue;
    }
    if (std::ranges::all_of(slots[number].quantities, [](const Quantity* one) {
          return one == nullptr || one->is_bound();
        })) {
      slots[number].bounded = array;
    }
    if (quantity->role == Quantity::Role::lower_bound) {
      lower = number;
    } else if (const auto own = std::exchange(lower, std::nullopt); !has_others) {
      slots[array].bounds.push_back({own, number});
    }
  }
}

}  // namespace

bool Slot::is_named(const std::string& wanted) const {
  return std::ranges::any_of(
      quantities, [&](const Quantity* one) { return one != nullptr && one->name == wanted; });
}

const Format& Slot::narrowest(std::size_t index) const {
  const Format* found = &own->format_of(index);
  for (const Quantity* one : quantities) {
    found = one != nullptr && one->format_of(index).precision < found->precision
                ? &one->format_of(index)
                : found;
  }
  return *found;
}

std::size_t common_length(const Slot& slot, std::size_t length) {
  for (const Quantity* one : slot.quantities) {
    if (one == nullptr || !one->is_behind_pointer()) {
      length = std::min(length, one == nullptr ? 0 : one->count * one->fields.size());
    }
  }
  return length;
}

std::vector<Slot> slots_of(const Sides& sides, const std::vector<std::string>& pairs) {
  Pairing pairing(sides);
  for (std::size_t version = sides.versions.size(); version-- > 0;) {
    if (version == 0 && sides.has_rival) {
      pairing.pair_as_told(pairs);
    }
    pairing.add_version(version);
  }
  if (sides.has_rival && sides.versions.size() == 2) {
    pair_size_with_count(pairing.slots);
  }
  std::ranges::for_each(pairing.slots, settle_length);
  for (std::size_t version = sides.versions.size(); version-- > 0;) {
    link_bounds(pairing.slots, version);
  }
  return std::move(pairing.slots);
}

}  // namespace ulpscope::audit
