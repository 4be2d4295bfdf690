#include "tests/fuzz/harness.h"
#include "vectors/file_name.h"
#include "vectors/mma_file.h"
#include "vectors/vector_file.h"

namespace ulpscope::fuzz {
namespace {

/// The first line is the file's name, which says what the rest is read as.
void read_vectors(std::string_view bytes) {
  const auto name = bytes.substr(0, bytes.find_first_of(std::string_view("\n\0", 2)));
  const auto path =
      as_file(name.ends_with(".wc") ? "cases.wc" : "cases.txt", bytes.substr(name.size()));
  const auto tensor = read_mma_file_name(name);
  if (const auto hints = read_file_name(name); hints.operation != nullptr) {
    const VectorFile file(path, *hints.operation, hints.format != nullptr ? *hints.format : f64);
    require(file.cases(0, file.size()).size() == file.size(), "every line is a case");
  } else if (tensor.input != nullptr) {
    const auto file =
        read_mma_file(path, {Instruction::mma_sync, tensor.input, tensor.accumulator});
    require(file.results.size() == file.lines.size(), "every case has a result");
  }
}

const Registration vector_file_fuzzer("vector_file", read_vectors);

}  // namespace
}  // namespace ulpscope::fuzz
