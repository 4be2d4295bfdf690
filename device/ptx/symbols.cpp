#include "device/ptx/symbols.h"

#include <bit>
#include <cstring>

#include "device/kernels/model_addresses.h"
#include "device/trace/signature.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::ptx {
namespace {

std::size_t element_bytes(const Type& type) {
  return (type.width + 7) / 8 * (type.is_pair ? 2 : 1);
}

/// Takes room for `length` elements from `used`, aligned for any access. Returns its offset.
std::size_t allocate(std::size_t& used, const Type& type, std::uint64_t length, std::size_t limit) {
  const std::size_t offset = (used + 15) / 16 * 16;
  if (length > limit || offset + length * element_bytes(type) > limit) {
    throw Error("arrays of more than {} bytes", with_commas(limit));
  }
  used = offset + length * element_bytes(type);
  return offset;
}

}  // namespace

Type type_named(const std::string& name) {
  const auto type = find_type(name);
  if (!type) {
    throw Error("the type .{}", excerpt(name));
  }
  return *type;
}

std::uint64_t literal_bits(const Operand& number, const Type& type) {
  if (number.kind == Operand::Kind::binary64 && type.format == &f32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(std::bit_cast<double>(number.value)));
  }
  if (number.kind == Operand::Kind::binary32 && type.format == &f64) {
    return std::bit_cast<std::uint64_t>(
        double{std::bit_cast<float>(static_cast<std::uint32_t>(number.value))});
  }
  if (number.kind != Operand::Kind::integer && number.kind != Operand::Kind::binary32 &&
      number.kind != Operand::Kind::binary64) {
    throw Error("an operand of this form");
  }
  return number.value;
}

void Symbols::enter_block() { scopes_.push_back({{}, {}, local_bytes_}); }

void Symbols::leave_block() {
  local_bytes_ = scopes_.back().local_bytes_before;
  scopes_.pop_back();
}

std::uint64_t Symbols::add_object(MemoryObject object) {
  if (object.space == Space::shared) {
    if (program_->shared_objects.size() == ulpscope_addresses::most_shared_objects) {
      throw Error("more than {} shared variables", ulpscope_addresses::most_shared_objects);
    }
    program_->shared_objects.push_back(std::move(object));
    return ulpscope_addresses::of_shared(program_->shared_objects.size() - 1);
  }
  const auto mark = object.space == Space::local ? ulpscope_addresses::local_mark : 0;
  program_->objects.push_back(std::move(object));
  return ulpscope_addresses::of_other(program_->objects.size() - 1) | mark;
}

void Symbols::declare(const Declaration& declared, const Type& type) {
  if (declared.is_numbered) {
    scopes_.back().stems[declared.name] = type.is_wide();
  } else if (declared.space == "reg") {
    bind(declared.name, {Symbol::Kind::value, program_->add_register(type.is_wide())});
  } else if (declared.space == "local" || declared.space == "param") {
    const auto offset = allocate(local_bytes_, type, declared.length, max_local_bytes);
    program_->local_bytes = std::max(program_->local_bytes, local_bytes_);
    bind(declared.name,
         {Symbol::Kind::memory, add_object({Space::local, "", local_bytes_ - offset, offset})});
  } else {
    bind(declared.name, {Symbol::Kind::memory, address_of_variable(declared)});
  }
}

void Symbols::declare_parameter(const Declaration& declared) {
  std::size_t bytes = 0;
  allocate(bytes, type_named(declared.type), declared.length, max_local_bytes);
  const auto number = program_->parameter_bytes.size();
  program_->parameter_bytes.push_back(bytes);
  bind(declared.name, {Symbol::Kind::memory, add_object({Space::parameter, "", bytes, number})});
}

std::uint64_t Symbols::address_of_variable(const Declaration& variable, int depth) {
  const bool is_shared = variable.space == "shared";
  // All the shared arrays without a length are one and the same.
  const auto key = is_shared && variable.length == 0 ? "" : variable.name;
  if (const auto known = variables_.find(key); known != variables_.end()) {
    return known->second;
  }
  if ((!is_shared && variable.space != "global" && variable.space != "const") ||
      depth > max_nesting) {
    throw Error("the {} variable {}", variable.space, excerpt(variable.name));
  }
  const Type type = type_named(variable.type);
  const auto length = std::max<std::uint64_t>(variable.length, variable.initial.size());
  const std::size_t bytes = length * element_bytes(type);
  const auto name = source_name(variable.name);
  if (is_shared) {
    allocate(shared_bytes_, type, length, max_shared_bytes);
    return variables_[key] = add_object({Space::shared, name, bytes});
  }
  allocate(variable_bytes_, type, length, max_variable_bytes);
  const auto number = program_->objects.size();
  variables_[key] =
      add_object({variable.space == "const" ? Space::constant : Space::global, name, bytes, 0,
                  std::vector<std::byte>(bytes), !variable.initial.empty()});
  std::size_t offset = 0;
  for (const Operand& value : variable.initial) {
    const auto pointee = address_in_unit(value.name, depth + 1);
    const std::uint64_t bits = pointee ? *pointee + value.value : literal_bits(value, type);
    std::memcpy(&program_->objects[number].initial[offset], &bits, element_bytes(type));
    offset += element_bytes(type);
  }
  return variables_[key];
}

std::optional<std::uint64_t> Symbols::address_in_unit(const std::string& name, int depth) {
  if (const auto found = unit_->variables.find(name); found != unit_->variables.end()) {
    return address_of_variable(found->second, depth);
  }
  if (const auto found = unit_->functions.find(name); found != unit_->functions.end()) {
    return 1 + std::distance(unit_->functions.begin(), found);
  }
  return std::nullopt;
}

Symbol Symbols::find(const std::string& name) {
  const auto stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) {
      return found->second;
    }
    if (const auto found = scope->stems.find(stem); found != scope->stems.end() && stem != name) {
      return scope->names[name] = {Symbol::Kind::value, program_->add_register(found->second)};
    }
  }
  if (const auto address = address_in_unit(name, 0)) {
    return {Symbol::Kind::memory, *address};
  }
  throw Error("{}", excerpt(name));
}

std::string source_name(const std::string& symbol) {
  std::string name = trace::demangled(symbol);
  for (const std::string_view hidden : {"_INTERNAL_", "(anonymous namespace)"}) {
    for (auto start = name.find(hidden); start != name.npos && name.find("::", start) != name.npos;
         start = name.find(hidden)) {
      name.erase(start, name.find("::", start) + 2 - start);
    }
  }
  // A variable inside a function follows that function's parameters.
  const auto inside = name.rfind(")::");
  return inside != name.npos ? name.substr(inside + 3) : name.substr(0, name.find('('));
}

}  // namespace ulpscope::ptx
