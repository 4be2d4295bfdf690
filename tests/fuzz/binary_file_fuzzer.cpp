#include "tests/fuzz/array_checks.h"

namespace ulpscope::fuzz {
namespace {

/// npy, npz, safetensors, Fortran records and raw bytes. HDF5's parser is the library's.
void read_binary(std::string_view bytes) {
  const ArraySource source(as_file("data.bin", bytes));
  const ReadOptions options{.format = &f32, .threads = 1};
  if (source.container(options) != Container::hdf5) {
    read_through(source.read(options));
  }
}

const Registration binary_file_fuzzer("binary_file", read_binary);

}  // namespace
}  // namespace ulpscope::fuzz
