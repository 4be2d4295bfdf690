#include "src/output/json_value.h"

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "support/error.h"

namespace ulpscope {

void JsonOut::put(bool value) const { *json_ = value; }
void JsonOut::put(int value) const { *json_ = value; }
void JsonOut::put(std::uint32_t value) const { *json_ = value; }
void JsonOut::put(std::uint64_t value) const { *json_ = value; }
void JsonOut::put(double value) const { *json_ = std::isinf(value) ? Json("inf") : Json(value); }
void JsonOut::put(const std::string& value) const { *json_ = value; }
void JsonOut::put_json(Json&& value) const { *json_ = std::move(value); }

void JsonOut::make_list() const { *json_ = Json::array(); }
void JsonOut::make_object() const { *json_ = Json::object(); }
JsonOut JsonOut::add_element() const { return JsonOut(json_->emplace_back()); }
JsonOut JsonOut::add_member(std::string_view key) const {
  return JsonOut((*json_)[std::string(key)]);
}

template <class T>
void JsonIn::convert(T& value) const {
  try {
    json_->get_to(value);
  } catch (const Json::exception&) {
    throw Error("{} has the wrong type", place());
  }
}

void JsonIn::get(bool& value) const { convert(value); }
void JsonIn::get(int& value) const { convert(value); }
void JsonIn::get(std::uint32_t& value) const { convert(value); }
void JsonIn::get(std::uint64_t& value) const { convert(value); }
void JsonIn::get(std::string& value) const { convert(value); }

void JsonIn::get(double& value) const {
  if (!json_->is_number() && *json_ != "inf") {
    throw Error("{} is not a number", place());
  }
  value = json_->is_number() ? json_->get<double>() : std::numeric_limits<double>::infinity();
}

bool JsonIn::is_list() const { return json_->is_array(); }

std::size_t JsonIn::length() const {
  if (!is_list()) {
    throw Error("{} is not a list", place());
  }
  return json_->size();
}

bool JsonIn::has(std::string_view key) const { return json_->contains(key); }

std::vector<std::string> JsonIn::keys() const {
  if (!json_->is_object()) {
    throw Error("{} has the wrong type", place());
  }
  std::vector<std::string> all;
  for (const auto& entry : json_->items()) {
    all.push_back(entry.key());
  }
  return all;
}

JsonIn JsonIn::element(std::size_t index) const {
  JsonIn inner((*json_)[index], "");
  inner.owner_ = this;
  inner.index_ = index;
  return inner;
}

JsonIn JsonIn::member(std::string_view key) const {
  const auto found = json_->find(key);
  if (found == json_->end()) {
    throw Error("{}.{} is missing", place(), key);
  }
  JsonIn inner(*found, key);
  inner.owner_ = this;
  return inner;
}

std::string JsonIn::place() const {
  if (owner_ == nullptr) {
    return std::string(key_);
  }
  return owner_->place() + (key_.empty() ? fmt::format("[{}]", index_) : "." + std::string(key_));
}

}  // namespace ulpscope
