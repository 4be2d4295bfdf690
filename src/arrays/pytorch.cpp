#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "src/arrays/kept_values.h"
#include "src/arrays/pytorch_tensor.h"
#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

// torch.save writes a zip archive with a pickle, FOLDER/data.pkl, and a member FOLDER/data/KEY for
// each storage. The calls that the pickle asks for are recognised by name, and none is made.
namespace ulpscope {
namespace {

constexpr std::string_view pickle_name = "/data.pkl";
constexpr std::size_t largest_pickle = 64 * mebibyte;

bool is_the_pickle(const ZipMember& member) {
  return member.name.ends_with(pickle_name) && std::ranges::count(member.name, '/') == 1;
}

/// Protocol 2 has no bytes, and spells each one as the character of that number.
std::string pickled_bytes(const Pickled& value) {
  if (value.called() != "_codecs.encode") {
    return std::string(value.text);
  }
  const auto text = (*value.arguments)[0].text;
  std::string bytes;
  for (std::size_t index = 0; index < text.size(); ++index) {
    const int lead = text[index] & 0xff;
    const bool is_pair = lead >= 0x80 && index + 1 < text.size();
    bytes += static_cast<char>(is_pair ? lead << 6 | (text[++index] & 0x3f) : lead);
  }
  return bytes;
}

/// Finds the arrays in what was saved, and names each by the keys and indices that lead to it.
class SavedObject {
 public:
  explicit SavedObject(const TensorStorages& storages) : storages_(storages) {}

  std::vector<Array> arrays;

  void add(const std::string& name, const Pickled& value, int depth) {
    refuse_too_many(arrays.size());
    // A pickle may name one value many times, or within itself.
    if (depth > 64 || name.size() > 1024 ||
        (work_ += 1 + value.items.size() + value.text.size()) > 2 * largest_pickle) {
      throw Error("'{}' contains itself, or is nested beyond the limit of 64", excerpt(name));
    }
    const bool is_dictionary = value.kind == Kind::dictionary ||
                               value.called() == "collections.OrderedDict" ||
                               value.called() == "collections.defaultdict" ||
                               (value.called() == "collections.Counter" && !value.items.empty());
    if (is_dictionary) {
      add_dictionary(name, value, depth);
    } else if (value.kind == Kind::list) {
      add_list(name, value, depth);
    } else if (is_number(&value)) {
      add_numbers(name, {}, {&value});
    } else if (value.kind == Kind::string || value.kind == Kind::name) {
      arrays.push_back(kept_.words(name, value.text));
    } else if (const Pickled* content = content_of(value)) {
      add(name, *content, depth + 1);
    } else {
      add_object(name, value);
    }
    if (const Pickled* attributes = attributes_of(value)) {
      add_attributes(name, *attributes, depth + 1);
    }
  }

 private:
  using Kind = Pickled::Kind;

  static bool is_number(const Pickled* value) {
    return value->kind == Kind::integer || value->kind == Kind::real;
  }

  static std::string within(const std::string& name, std::string_view part) {
    return fmt::format("{}{}{}", name, name.empty() ? "" : ".", part);
  }

  /// Null unless the call only wraps its first argument.
  static const Pickled* content_of(const Pickled& value) {
    constexpr std::array wrappers{"torch._utils._rebuild_parameter",
                                  "torch._utils._rebuild_parameter_with_state",
                                  "torch.Size",
                                  "torch.torch_version.TorchVersion",
                                  "collections.Counter",
                                  "_codecs.encode"};
    return std::ranges::count(wrappers, value.called()) > 0 && !value.arguments->items.empty()
               ? &(*value.arguments)[0]
               : nullptr;
  }

  /// What a program has set on a tensor, a parameter or a dictionary, as in `weight.scale = 2`.
  static const Pickled* attributes_of(const Pickled& value) {
    const auto called = value.called();
    if (called == "torch._utils._rebuild_parameter_with_state" ||
        called == "torch._tensor._rebuild_from_type_v2") {
      return &(*value.arguments)[3];
    }
    return called.starts_with("collections.") ? value.state : nullptr;
  }

  void add_attributes(const std::string& name, const Pickled& state, int depth) {
    // A class with __slots__ has a pair of dictionaries, of which one may be None.
    const bool is_pair = state.kind == Kind::list && state.items.size() == 2;
    for (const Pickled* part : is_pair ? state.items : std::vector{&state}) {
      if (part->kind != Kind::dictionary) {
        if (part->text != "None") {
          add(within(name, "__state__"), *part, depth + 1);
        }
        continue;
      }
      for (std::size_t index = 0; index + 1 < part->items.size(); index += 2) {
        // state_dict() keeps the versions of its modules' code there.
        if (const auto key = part->items[index]->text; key != "_metadata") {
          add(within(name, key), *part->items[index + 1], depth + 1);
        }
      }
    }
  }

  void add_dictionary(const std::string& name, const Pickled& value, int depth) {
    // Python 2 gave the items as an argument.
    if (value.called() == "collections.OrderedDict" && !value.arguments->items.empty()) {
      add(name, (*value.arguments)[0], depth + 1);
    } else if (value.items.empty()) {
      add_numbers(name, {0}, {});
    }
    for (std::size_t index = 0; index + 1 < value.items.size(); index += 2) {
      const Pickled& key = *value.items[index];
      if (const auto text = key_text(key)) {
        add(within(name, *text), *value.items[index + 1], depth + 1);
      } else {
        arrays.push_back(unreadable_array(name, "a dictionary with objects as keys"));
        return;
      }
    }
  }

  static std::optional<std::string> key_text(const Pickled& key, bool may_be_tuple = true) {
    if (key.kind == Kind::string) {
      return std::string(key.text);
    }
    if (is_number(&key)) {
      return key.kind == Kind::real ? fmt::to_string(std::bit_cast<double>(key.bits))
                                    : fmt::to_string(key.bits);
    }
    if (key.kind != Kind::list || !may_be_tuple || key.items.size() > 16) {
      return std::nullopt;
    }
    std::vector<std::string> parts;
    for (const Pickled* item : key.items) {
      const auto part = key_text(*item, false);
      if (!part) {
        return std::nullopt;
      }
      parts.push_back(*part);
    }
    return join(parts, ",");
  }

  void add_list(const std::string& name, const Pickled& list, int depth) {
    const auto is_integer = [](const Pickled* item) { return item->kind == Kind::integer; };
    const auto fits_binary64 = [&](const Pickled* item) {
      constexpr std::int64_t most = std::int64_t{1} << 53;
      return is_integer(item) ? item->bits >= -most && item->bits <= most : is_number(item);
    };
    if (std::ranges::all_of(list.items, is_integer) ||
        std::ranges::all_of(list.items, fits_binary64)) {
      add_numbers(name, {list.items.size()}, list.items);
      return;
    }
    for (std::size_t index = 0; index < list.items.size(); ++index) {
      add(within(name, std::to_string(index)), list[index], depth + 1);
    }
  }

  void add_numbers(const std::string& name, Shape shape,
                   const std::vector<const Pickled*>& numbers) {
    const bool has_reals = std::ranges::count(numbers, Kind::real, &Pickled::kind) > 0;
    std::vector<std::int64_t> words;
    for (const Pickled* number : numbers) {
      words.push_back(has_reals && number->kind == Kind::integer
                          ? std::bit_cast<std::int64_t>(static_cast<double>(number->bits))
                          : number->bits);
    }
    arrays.push_back(kept_.array(name, std::move(shape), {has_reals ? &f64 : &i64, 8},
                                 {reinterpret_cast<const char*>(words.data()), 8 * words.size()}));
  }

  void add_object(const std::string& name, const Pickled& value) {
    auto called = value.called();
    const Pickled* arguments = value.arguments;
    try {
      // A subclass of Tensor, or a tensor with attributes.
      if (called == "torch._tensor._rebuild_from_type_v2") {
        called = (*arguments)[0].text;
        arguments = &(*arguments)[2];
      }
      if (called == "torch._utils._rebuild_tensor_v2" ||
          called == "torch._utils._rebuild_tensor_v3") {
        arrays.push_back(read_pickled_tensor(name, *arguments, called.ends_with('3'), storages_));
      } else if (called.starts_with("numpy.") && called.ends_with("core.multiarray.scalar")) {
        add_numpy(name, (*arguments)[0], {}, false, (*arguments)[1]);
      } else if (called.starts_with("numpy.") && called.ends_with("core.multiarray._reconstruct") &&
                 value.state != nullptr) {
        const Pickled& state = *value.state;
        add_numpy(name, state[2], pickled_sizes(state[1]), state[3].bits != 0, state[4]);
      } else if (called != "torch.device") {  // Where a run took place is no result of it.
        throw Error("{}", refusal_of(called));
      }
    } catch (const Error& error) {
      arrays.push_back({.name = name,
                        .defect = name.empty()
                                      ? error.what()
                                      : fmt::format("'{}' {}", excerpt(name), error.what())});
    }
  }

  static std::string refusal_of(std::string_view called) {
    if (called == "torch._utils._rebuild_sparse_tensor") {
      return "is a sparse tensor, which ulpscope does not read; save its to_dense()";
    }
    if (called == "torch._utils._rebuild_qtensor") {
      return "is a quantized tensor, which ulpscope does not read; save its dequantize()";
    }
    return fmt::format(
        "is a Python object ({}), which only running code could rebuild; save tensors, such as a "
        "model's state_dict(), or leave it out with --skip",
        called.empty() ? "of no known class" : excerpt(called));
  }

  /// Gives the values the header that numpy.save would, so that one reader knows numpy's types.
  void add_numpy(const std::string& name, const Pickled& type, const Shape& shape,
                 bool column_major, const Pickled& data) {
    const auto code =
        type.called() == "numpy.dtype" && type.state != nullptr
            ? fmt::format("{:.1}{:.8}", (*type.state)[1].text, (*type.arguments)[0].text)
            : "";
    if (code.size() < 3 || std::string_view("fciub").find(code[1]) == code.npos) {
      throw Error("is a numpy array of something else than numbers, which ulpscope does not read");
    }
    const auto header = fmt::format("{{'descr':'{}','fortran_order':{},'shape':({})}}", code,
                                    column_major ? "True" : "False", fmt::join(shape, ","));
    const auto head = std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size() & 0xff) +
                      static_cast<char>(header.size() >> 8) + header;
    const auto whole = head + pickled_bytes(data);
    work_ += whole.size();
    arrays.push_back(
        read_npy(name, head, whole.size(), [region = kept_.keep(whole)] { return region; }, {})
            .at(0));
  }

  const TensorStorages& storages_;
  KeptValues kept_;
  std::uint64_t work_ = 0;
};

}  // namespace

bool is_pytorch(const std::vector<ZipMember>& members) {
  return std::ranges::any_of(members, is_the_pickle);
}

std::vector<Array> read_pytorch(const std::vector<ZipMember>& members, const Storage& file) {
  const ZipMember& description = *std::ranges::find_if(members, is_the_pickle);
  if (description.size > largest_pickle) {
    throw Error(
        "its pickle is larger than the limit of {} MiB; save long lists and numpy's arrays as "
        "tensors",
        largest_pickle / mebibyte);
  }
  const auto folder = description.name.substr(0, description.name.find('/'));
  TensorStorages storages{file};
  for (const ZipMember& member : members) {
    if (const auto prefix = folder + "/data/"; member.name.starts_with(prefix)) {
      storages.by_key[member.name.substr(prefix.size())] = &member;
    } else if (member.name == folder + "/byteorder") {
      storages.big_endian = member.head(8) == "big";
    }
  }
  const Pickle pickle(description.head(description.size));
  SavedObject saved(storages);
  saved.add("", pickle.root(), 0);
  return std::move(saved.arrays);
}

}  // namespace ulpscope
