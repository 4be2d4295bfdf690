#include <algorithm>
#include <numeric>

#include "src/arrays/layout.h"
#include "support/error.h"
#include "tests/arrays/sample_files.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(BinaryFiles, Hdf5TypesAreReadAsTheLibraryMeansThem) {
  const auto file = sample("h5py_particular.h5");
  EXPECT_THAT(doubles_in(named(file, "twelve_bits")), ElementsAre(-5, 6, 7));
  EXPECT_THAT(doubles_in(named(file, "spots.radius")), ElementsAre(1.5));
  EXPECT_THAT(doubles_in(named(file, "spots.count")), ElementsAre(-3));
  EXPECT_THAT(doubles_in(named(file, "pairs.intensity")), ElementsAre(2.5));
  EXPECT_THAT(doubles_in(named(file, "x")), ElementsAre(4));
  const auto hash_of = [&](const std::string& name) {
    std::uint64_t hash = 0;
    named(file, name).open()(0, 1, reinterpret_cast<std::byte*>(&hash));
    return hash;
  };
  EXPECT_EQ(hash_of("blank_padded"), hash_of("null_padded"));
}

TEST(BinaryFiles, FortranMayBeginWithAnEmptyRecordAndRawValuesWithZeros) {
  const Scratch scratch;
  const auto read = [&](const std::vector<std::int32_t>& words) {
    return read_array_file(scratch.write("u.bin", bytes_of(words)), {.format = &i32});
  };
  EXPECT_THAT(doubles_in(named(read({0, 0, 8, 5, 6, 8}), "record 2")), ElementsAre(5, 6));
  EXPECT_EQ(read({0, 0, 0, 0, 8, 5}).container, Container::raw);
}

TEST(BinaryFiles, ASafetensorsHeaderMayBeSpreadOverLines) {
  const auto header = "{\n \"w\": {\"dtype\": \"U8\", \"shape\": [1], \"data_offsets\": [0, 1]}\n}";
  EXPECT_EQ(binary_refusal("w.safetensors", safetensors(header, "x")), "");
}

TEST(BinaryFiles, EveryTypeThatNumpyAndH5pyWriteIsRead) {
  for (const auto& file : {sample("numpy_deflated.npz"), sample("h5py.h5")}) {
    for (const auto& [name, format] : {std::pair{"f16", &f16},
                                       {"f32", &f32},
                                       {"f32_big", &f32},
                                       {"f64_big", &f64},
                                       {"f80", &f80}}) {
      EXPECT_EQ(named(file, name).format, format);
      EXPECT_THAT(named(file, name).shape, ElementsAre(2, 3, 4));
      EXPECT_EQ(doubles_in(named(file, name)), u()) << file.name << " " << name;
    }
    std::vector<double> z;
    for (const double value : u()) {
      z.insert(z.end(), {value, value + 100});
    }
    EXPECT_EQ(doubles_in(named(file, "complex")), z);
    EXPECT_EQ(doubles_in(named(file, "complex_big")), z);
    EXPECT_EQ(doubles_in(named(file, "i16_big")), u(8));
    EXPECT_EQ(doubles_in(named(file, "rows.u")), u());
    EXPECT_EQ(doubles_in(named(file, "rows.id")).back(), 23);
    EXPECT_TRUE(named(file, "rows.label").holds_strings);
    EXPECT_THAT(doubles_in(named(file, "scalar")), ElementsAre(0.25));
    EXPECT_EQ(named(file, "empty").values(), 0);
  }
}

TEST(BinaryFiles, OrderVersionChunksAndCompressionDoNotChangeTheValues) {
  EXPECT_EQ(doubles_in(named(sample("numpy_stored.npz"), "fortran")), u());
  EXPECT_EQ(doubles_in(sample("numpy_version3.npy").arrays.at(0)), u());
  EXPECT_EQ(doubles_in(named(sample("h5py.h5"), "group/chunked")), u());
  const auto archive = sample("numpy_deflated.npz");
  EXPECT_EQ(doubles_in(in_order(named(archive, "complex_fortran"), false)),
            doubles_in(named(archive, "complex")));
}

TEST(BinaryFiles, NetcdfGivesItsVariablesUnpackedButNotItsDimensions) {
  const auto file = sample("netcdf4.nc");
  EXPECT_EQ(file.arrays.size(), 2);
  EXPECT_EQ(doubles_in(named(file, "u")), u());
  EXPECT_EQ(named(file, "u").fill_value, -9999);
  EXPECT_EQ(doubles_in(named(file, "packed")), u());
}

TEST(BinaryFiles, GfortransRecordsAreReadWhateverTheirMarkers) {
  for (const char* name :
       {"gfortran.bin", "gfortran_big_subrecords.bin", "gfortran_long_markers.bin"}) {
    EXPECT_EQ(doubles_in(sample(name, {.format = &f64, .shape = Shape{2, 3, 4}}).arrays.at(0)), u())
        << name;
  }
  const auto mixed = sample("gfortran_mixed.bin", {.format = &f64});
  ASSERT_EQ(mixed.arrays.size(), 3);
  EXPECT_THAT(doubles_in(mixed.arrays[0]), ElementsAre(24));
}

TEST(BinaryFiles, MoreRecordsThanCanBeNamedAreOneArray) {
  std::vector<std::int32_t> words;
  for (int record = 0; record < 20'001; ++record) {
    words.insert(words.end(), {4, record, 4});
  }
  const auto file = read_array_file(Scratch().write("many.bin", bytes_of(words)), {.format = &i32});
  ASSERT_EQ(file.arrays.size(), 1);
  EXPECT_EQ(doubles_in(file.arrays[0]).back(), 20'000);
}

TEST(BinaryFiles, SafetensorsHoldBf16AndFp8) {
  const auto file = read_array_file(Scratch().write(
      "w.safetensors",
      safetensors(
          R"({"__metadata__":{"a":"b"},"b":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]},)"
          R"("e":{"dtype":"F8_E4M3","shape":[1,1],"data_offsets":[4,5]},"f":{"dtype":"F8_E5M2","shape":[],"data_offsets":[5,6]}})",
          "\x80\x3f\x20\xc0\x7e\x7b")));
  EXPECT_THAT(doubles_in(named(file, "b")), ElementsAre(1, -2.5));
  EXPECT_THAT(doubles_in(named(file, "e")), ElementsAre(448));
  EXPECT_THAT(doubles_in(named(file, "f")), ElementsAre(57344));
}

TEST(BinaryFiles, RawBytesFollowTheOptions) {
  const Scratch scratch;
  const auto file = read_array_file(scratch.write("a.dat", std::string("abc\0\1\0\2\0\3\0\4", 11)),
                                    {.format = &i16,
                                     .shape = Shape{2, 2},
                                     .column_major = true,
                                     .big_endian = true,
                                     .offset = 3});
  EXPECT_THAT(doubles_in(file.arrays.at(0)), ElementsAre(1, 3, 2, 4));
  EXPECT_THAT(binary_refusal("a.bin", "abcd"), HasSubstr("--format"));
  EXPECT_THAT(binary_refusal("a.f32", "abcde"), HasSubstr("no whole number of f32"));
}

TEST(BinaryFiles, ReorderingIsRightAcrossTiles) {
  for (const Shape& shape : {Shape{1100, 1030}, {3, 400'000}, {40, 1, 37, 800}}) {
    std::vector<std::uint32_t> stored(element_count(shape));
    std::iota(stored.begin(), stored.end(), 0);
    const Array array = read_array_file(Scratch().write("a.bin", bytes_of(stored)),
                                        {.format = &u32, .shape = shape, .column_major = true})
                            .arrays.at(0);
    const BitArray rows = load(array, u32);
    for (std::uint64_t position = 0; position < stored.size(); position += 997) {
      std::uint64_t place = 0;
      std::uint64_t rest = position;
      for (std::size_t axis = 0; axis < shape.size(); rest /= shape[axis++]) {
        place = place * shape[axis] + rest % shape[axis];
      }
      ASSERT_EQ(static_cast<std::uint64_t>(rows[place]), position) << shape_text(shape);
    }
  }
}

TEST(BinaryFiles, AFileCutAnywhereIsRefused) {
  for (const char* name :
       {"numpy_version3.npy", "numpy_stored.npz", "h5py.h5", "gfortran_mixed.bin"}) {
    const auto whole = read_file(std::string("tests/arrays/files/") + name);
    const ReadOptions options{.format = &f64, .container = Container::fortran};
    for (std::size_t length = 13; length < whole.size() - 8; length += 1 + whole.size() / 100) {
      EXPECT_THAT(binary_refusal(name, whole.substr(0, length), options), HasSubstr(name))
          << length;
    }
  }
}

TEST(BinaryFiles, AHeaderThatClaimsMoreThanTheFileHoldsIsRefused) {
  EXPECT_THAT(binary_refusal("a.npy", npy("<f4", "1000000, 1000000", "abcd")),
              HasSubstr("claims 1,000,000,000,000 elements"));
  EXPECT_THAT(binary_refusal("a.npy", npy("<f4", "4294967296, 4294967296", "")),
              HasSubstr("claims more"));
  EXPECT_THAT(
      binary_refusal(
          "a.safetensors",
          safetensors(R"({"a":{"dtype":"F32","shape":[100],"data_offsets":[0,400]}})", "abcd")),
      HasSubstr("truncated"));
  EXPECT_THAT(
      binary_refusal(
          "a.safetensors",
          safetensors(R"({"a":{"dtype":"F32","shape":[100],"data_offsets":[0,4]}})", "abcd")),
      HasSubstr("claims 400 bytes"));
  EXPECT_THAT([] { sample("h5py_boastful.h5"); }, ThrowsMessage<Error>(HasSubstr("claims more")));
}

TEST(BinaryFiles, WhatCannotBeReadIsNamed) {
  EXPECT_THAT([] { sample("numpy_pickle.npy"); }, ThrowsMessage<Error>(HasSubstr("pickled")));
  const auto file = sample("h5py_unreadable.h5");
  EXPECT_THAT(named(file, "elsewhere").defect, HasSubstr("link to another file"));
  auto damaged = read_file("tests/arrays/files/numpy_deflated.npz");
  damaged[160] ^= 4;
  EXPECT_THAT(binary_refusal("a.npz", damaged), HasSubstr("damaged"));
}

}  // namespace
}  // namespace ulpscope::test
