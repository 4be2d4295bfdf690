#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

// The few things that records need of JSON values. The library's own header is slow to compile, so
// it stays behind these.

namespace ulpscope {

using Json = nlohmann::ordered_json;

/// A value that is being written.
class JsonOut {
 public:
  explicit JsonOut(Json& json) : json_(&json) {}

  void put(bool value) const;
  void put(int value) const;
  void put(std::uint32_t value) const;
  void put(std::uint64_t value) const;
  /// JSON has no infinity, so that becomes "inf".
  void put(double value) const;
  void put(const std::string& value) const;

  /// Takes a value that is already made.
  void put_json(Json&& value) const;

  void make_list() const;
  void make_object() const;
  /// Each is valid until the next is added.
  JsonOut add_element() const;
  JsonOut add_member(std::string_view key) const;

 private:
  Json* json_;
};

/// A value that is being read. All errors name its place, such as record.results[2].cases.
class JsonIn {
 public:
  JsonIn(const Json& json, std::string_view name) : json_(&json), key_(name) {}

  void get(bool& value) const;
  void get(int& value) const;
  void get(std::uint32_t& value) const;
  void get(std::uint64_t& value) const;
  void get(double& value) const;
  void get(std::string& value) const;

  bool is_list() const;
  /// Throws unless it is a list.
  std::size_t length() const;
  bool has(std::string_view key) const;
  /// Throws unless it is an object.
  std::vector<std::string> keys() const;

  // These refer to this object.
  JsonIn element(std::size_t index) const;
  JsonIn member(std::string_view key) const;

 private:
  std::string place() const;
  template <class T>
  void convert(T& value) const;

  const Json* json_;
  const JsonIn* owner_ = nullptr;
  std::string_view key_;  // Empty in a list.
  std::size_t index_ = 0;
};

}  // namespace ulpscope
