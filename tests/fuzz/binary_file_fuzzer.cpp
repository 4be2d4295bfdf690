#include "tests/fuzz/array_checks.h"

namespace ulpscope::fuzz {
namespace {

/// Every binary kind of file but HDF5, whose parser is the library's.
void read_binary(std::string_view bytes) {
  const ArraySource source(as_file("data.bin", bytes));
  const ReadOptions options{.format = &f32, .threads = 1};
  if (source.container(options) != Container::hdf5 && bytes.find("\x89HDF") == bytes.npos) {
    read_through(source.read(options));
  }
}

const Registration binary_file_fuzzer("binary_file", read_binary);

}  // namespace
}  // namespace ulpscope::fuzz
