#pragma once

#include "src/arrays/storage.h"

namespace ulpscope {

/// One temporary file for the values that a reader finds in memory and not in a file of their own.
class KeptValues {
 public:
  Region keep(std::string_view bytes) {
    if (!file_) {
      file_ = Storage::temporary();
    }
    const auto offset = file_->size();
    file_->write(offset, bytes.size(), bytes.data());
    return {file_, offset};
  }

  Array array(std::string name, Shape shape, const Packing& packing, std::string_view bytes) {
    return packed_array(std::move(name), std::move(shape), packing,
                        [region = keep(bytes)] { return region; });
  }

  /// One string.
  Array words(std::string name, std::string_view text, bool is_utf32 = false) {
    return array(std::move(name), {},
                 {.format = &u64, .bytes = text.size(), .is_string = true, .is_utf32 = is_utf32},
                 text);
  }

 private:
  std::shared_ptr<Storage> file_;
};

}  // namespace ulpscope
