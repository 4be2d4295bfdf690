#pragma once

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "src/output/json.h"
#include "support/error.h"

// Reads and writes any struct for which `fields(visitor, object)` is defined, so that each key is
// named once. Only the files that define those include this heavy header.
namespace ulpscope {

using Json = nlohmann::ordered_json;

/// One result a line, so that records compare well as text.
std::string json_as_text(const Json& json);

/// Throws for text that is not JSON or is nested absurdly deep.
Json parse_json(const std::string& text);

/// Throws unless `json` is a record of our schema that `command` or one of its subcommands wrote.
void require_record_of(std::string_view command, const Json& json);

/// A number that is whole but may exceed 64 bits.
struct WholeNumber {
  double& value;
};

class JsonWriter {
 public:
  template <class T>
  static Json write(const T& value) {
    if constexpr (requires(JsonWriter writer, T object) { fields(writer, object); }) {
      JsonWriter writer;
      fields(writer, const_cast<T&>(value));
      return std::move(writer.object_);
    } else {
      return value;
    }
  }

  template <class T>
  static Json write(const std::vector<T>& values) {
    auto array = Json::array();
    for (const auto& value : values) {
      array.push_back(write(value));
    }
    return array;
  }

  /// JSON has no infinity.
  static Json write(double value) { return std::isinf(value) ? Json("inf") : Json(value); }

  static Json write(const WholeNumber& number) {
    return number.value < 0x1p64 ? Json(static_cast<std::uint64_t>(number.value))
                                 : Json(number.value);
  }

  template <class T>
  void operator()(const char* key, const T& value) {
    object_[key] = write(value);
  }

  template <class T>
  void operator()(const char* key, const std::optional<T>& value) {
    if (value) {
      (*this)(key, *value);
    }
  }

  /// The fields of `part` stand among the object's own; `key` is the one that is always there.
  template <class T>
  void flatten(const char* /*key*/, std::optional<T>& part) {
    if (part) {
      fields(*this, *part);
    }
  }

 private:
  Json object_ = Json::object();
};

/// Ignores keys that it does not know, which a later version may have added.
class JsonReader {
 public:
  template <class T>
  static void read(const Json& json, const std::string& place, T& value) {
    if constexpr (requires(JsonReader reader) { fields(reader, value); }) {
      JsonReader reader(json, place);
      fields(reader, value);
    } else {
      try {
        json.get_to(value);
      } catch (const Json::exception&) {
        throw Error("{} has the wrong type", place);
      }
    }
  }

  template <class T>
  static void read(const Json& json, const std::string& place, std::vector<T>& values) {
    if (!json.is_array()) {
      throw Error("{} is not a list", place);
    }
    // One at a time, so that a long list of the wrong things fails before it has taken memory.
    values.clear();
    for (std::size_t index = 0; index < json.size(); ++index) {
      read(json[index], fmt::format("{}[{}]", place, index), values.emplace_back());
    }
  }
  static void read(const Json& json, const std::string& place, double& value) {
    if (!json.is_number() && json != "inf") {
      throw Error("{} is not a number", place);
    }
    value = json.is_number() ? json.get<double>() : std::numeric_limits<double>::infinity();
  }

  template <class T>
  void operator()(const char* key, T& value) {
    if (!object_->contains(key)) {
      throw Error("{}.{} is missing", place_, key);
    }
    read(object_->at(key), place_ + "." + key, value);
  }

  void operator()(const char* key, WholeNumber number) { (*this)(key, number.value); }

  template <class T>
  void operator()(const char* key, std::optional<T>& value) {
    if (object_->contains(key)) {
      (*this)(key, value.emplace());
    }
  }

  template <class T>
  void flatten(const char* key, std::optional<T>& part) {
    if (object_->contains(key)) {
      fields(*this, part.emplace());
    }
  }

 private:
  JsonReader(const Json& object, std::string place) : object_(&object), place_(std::move(place)) {}

  const Json* object_;
  std::string place_;
};

template <class AnyRecord>
std::string record_as_json(const AnyRecord& record) {
  Json json{{"schema", record_schema}, {"command", AnyRecord::command}};
  json.update(JsonWriter::write(record));
  return json_as_text(json);
}

template <class AnyRecord>
AnyRecord record_from_json(const std::string& text) {
  const auto json = parse_json(text);
  require_record_of(AnyRecord::command, json);
  AnyRecord record;
  JsonReader::read(json, "record", record);
  return record;
}

}  // namespace ulpscope
