#include "src/arrays/netcdf_check.h"

#include <netcdf.h>

#include <algorithm>
#include <array>

#include "src/arrays/header_fields.h"
#include "src/arrays/readers.h"
#include "support/text.h"

// The grammar is that of the NetCDF User's Guide, appendix B, and of PnetCDF's CDF-5.
namespace ulpscope {
namespace {

Bits padded_to_four(Bits bytes) { return (bytes + 3) / 4 * 4; }

class NetcdfHeader {
 public:
  explicit NetcdfHeader(const Storage& file) : file_(file), version_(take(4) & 0xff) {}

  /// The size that the file must have.
  Bits claimed_bytes() {
    const auto records = count(file_.size());
    Shape dimensions(list_length());
    for (auto& length : dimensions) {
      skip_name();
      length = count(UINT64_MAX);
    }
    skip_attributes();
    Bits end = 0;
    Bits end_of_first_record = 0;
    std::vector<Bits> slices;  // What each variable adds to a record.
    for (auto left = list_length(); left > 0; --left) {
      skip_name();
      Shape shape(count(64));
      for (auto& length : shape) {
        const auto index = count(UINT64_MAX);
        require(index < dimensions.size());
        length = dimensions[index];
      }
      const bool has_records = !shape.empty() && shape.front() == 0;
      shape.erase(shape.begin(), shape.begin() + (has_records ? 1 : 0));
      skip_attributes();
      const Bits bytes = Bits{element_count(shape)} * value_bytes();
      count(UINT64_MAX);  // Its size again, but that field overflows.
      Bits& furthest = has_records ? end_of_first_record : end;
      furthest = std::max(furthest, take(version_ == 1 ? 4 : 8) + bytes);
      if (has_records) {
        slices.push_back(bytes);
      }
    }
    Bits record = 0;
    for (const Bits slice : slices) {
      record += slices.size() == 1 ? slice : padded_to_four(slice);
    }
    return records == 0 ? end : std::max(end, end_of_first_record + (records - 1) * record);
  }

 private:
  void require(bool is_sound) const {
    if (!is_sound) {
      throw Error("is truncated, or its header is damaged before byte {}", position_);
    }
  }

  std::uint64_t take(std::size_t bytes) {
    return field_at(file_, std::exchange(position_, position_ + bytes), bytes, true);
  }

  std::uint64_t count(std::uint64_t most) {
    const auto value = take(version_ == 5 ? 8 : 4);
    require(value <= most);
    return value;
  }

  std::uint64_t list_length() {
    take(4);  // What it is a list of.
    const auto length = count(file_.size());
    refuse_too_many(length);
    return length;
  }

  std::size_t value_bytes() {
    const Packing packing = netcdf_packing(take(4));
    require(packing.format != nullptr);
    return packing.bytes;
  }

  void skip(Bits bytes) {
    require(position_ + padded_to_four(bytes) <= file_.size());
    position_ += static_cast<std::uint64_t>(padded_to_four(bytes));
  }

  void skip_name() { skip(count(NC_MAX_NAME)); }

  void skip_attributes() {
    for (auto left = list_length(); left > 0; --left) {
      skip_name();
      const Bits size = value_bytes();
      skip(size * count(file_.size()));
    }
  }

  const Storage& file_;
  std::uint64_t position_ = 0;
  std::uint64_t version_;
};

}  // namespace

void check_netcdf(const Storage& file) {
  if (NetcdfHeader(file).claimed_bytes() > file.size()) {
    throw Error("is truncated: its header claims more data than its {} bytes hold",
                with_commas(file.size()));
  }
}

Packing netcdf_packing(std::uint64_t type) {
  if (type == NC_CHAR) {
    return {.format = &u64, .bytes = 1, .is_string = true};
  }
  // From NC_NAT to NC_UINT64.
  constexpr std::array<const Format*, 12> formats{nullptr, &i8, nullptr, &i16, &i32, &f32,
                                                  &f64,    &u8, &u16,    &u32, &i64, &u64};
  const Format* format = type < formats.size() ? formats[type] : nullptr;
  return {format, format != nullptr ? format->storage_bytes() : 0};
}

}  // namespace ulpscope
