#include <array>

#include "tests/fuzz/array_checks.h"

namespace ulpscope::fuzz {
namespace {

/// The bits of the first byte choose how the rest is read.
void read_text(std::string_view bytes) {
  const unsigned choice = bytes.empty() ? 0 : static_cast<unsigned char>(bytes[0]);
  const ArraySource source(
      as_file(choice % 2 == 0 ? "data.txt" : "data.csv", bytes.substr(bytes.empty() ? 0 : 1)));
  const ReadOptions options{
      .format = std::array<const Format*, 4>{nullptr, &f16, &f128, &i64}[choice / 2 % 4],
      .decimal_mark = choice / 8 % 2 == 0 ? '\0' : ',',
      .threads = 1};
  if (source.container(options) != Container::table) {
    return;
  }
  const ArrayFile file = source.read(options);
  read_through(file);
  if (file.words) {
    std::uint64_t numbers = 0;
    for (const auto next = file.words->read(); const auto token = next();) {
      numbers += token->is_number ? 1 : 0;
    }
    require(numbers <= file.arrays.at(0).values(), "a second reading finds no more numbers");
    if (const auto names = file.words->names ? file.words->names() : nullptr) {
      ArrayFile named{.name = "", .arrays = names(file.arrays.at(0))};
      std::uint64_t values = 0;
      for (const Array& array : named.arrays) {
        values += array.values();
      }
      require(values == file.arrays.at(0).values(), "every number has one name");
      read_through(named);
    }
  }
}

const Registration text_file_fuzzer("text_file", read_text);

}  // namespace
}  // namespace ulpscope::fuzz
