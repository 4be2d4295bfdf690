#include <numeric>

#include "src/arrays/layout.h"
#include "src/arrays/pickle.h"
#include "tests/arrays/sample_files.h"
#include "vectors/sampler.h"

// The files of NetCDF, PyTorch and MATLAB, as those who made them would read them.
namespace ulpscope::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

const std::string sample_folder = "tests/arrays/files/";

std::vector<double> part_of_u(std::ptrdiff_t first, std::ptrdiff_t count) {
  const auto all = u();
  return {all.begin() + first, all.begin() + first + count};
}

std::vector<double> complex_u(double sign) {
  std::vector<double> parts;
  for (const double value : u()) {
    parts.insert(parts.end(), {value, sign * (value + 100)});
  }
  return parts;
}

bool holds_string(const Array& array, std::string_view text) {
  std::uint64_t hash = 0;
  array.open()(0, 1, reinterpret_cast<std::byte*>(&hash));
  return array.holds_strings && hash == string_hash(text);
}

TEST(ClassicNetcdf, EachFormatIsReadWithItsPackingAndGaps) {
  for (const char* name : {"netcdf_cdf1.nc", "netcdf_cdf2.nc", "netcdf_cdf5.nc"}) {
    const auto file = sample(name);
    EXPECT_EQ(named(file, "u").shape, (Shape{2, 3, 4})) << name;
    EXPECT_EQ(doubles_in(named(file, "u")), u()) << name;
    EXPECT_THAT(doubles_in(named(file, "packed")), ElementsAre(1, 1.5, 2, 0, -1, testing::IsNan()));
    EXPECT_THAT(doubles_in(named(file, "byte")), ElementsAre(1, 2, 255));
    EXPECT_THAT(doubles_in(named(file, "one")), ElementsAre(1.5));
    EXPECT_THAT(doubles_in(named(file, "last")), ElementsAre(1, 2));
    EXPECT_TRUE(holds_string(named(file, "label"), "a"));
  }
}

TEST(ClassicNetcdf, AttributesAreComparedAlsoWithNetcdf4) {
  const Scratch scratch;
  const auto original = sample_folder + "netcdf_cdf1.nc";
  auto bytes = read_file(original);
  bytes[bytes.find("\1m") + 1] = 's';
  const auto changed = run_json("diff", {original, scratch.write("b.nc", bytes)});
  EXPECT_EQ(changed.record.at("problems").at(0).at("name"), "u@units");
  const auto across = run_json("diff", {original, sample_folder + "netcdf4.nc"});
  EXPECT_THAT(across.record.dump(), HasSubstr("'@dt' is in"));
}

TEST(TruncatedFiles, AreRefusedWhereverTheyEnd) {
  for (const std::string name : {"netcdf_cdf1.nc", "netcdf_cdf5.nc", "scipy_v5.mat"}) {
    const auto bytes = read_file(sample_folder + name);
    // A MAT-file of its header alone is an empty workspace.
    for (std::size_t size = name.ends_with(".mat") ? 129 : 4; size < bytes.size(); size += 5) {
      EXPECT_THAT(binary_refusal(name, bytes.substr(0, size)), HasSubstr("truncated")) << size;
    }
    EXPECT_THAT(binary_refusal(name, bytes.substr(0, bytes.size() - 1)), HasSubstr("truncated"));
  }
  EXPECT_THAT(binary_refusal("a.pt", read_file(sample_folder + "torch.pt").substr(0, 4000)),
              HasSubstr("truncated"));
}

TEST(Pytorch, TensorsAreReadThroughTheirViews) {
  const auto file = sample("torch.pt");
  for (const char* name : {"model.u", "model.parameter", "views.0", "views.1", "bf16"}) {
    EXPECT_EQ(named(file, name).shape, (Shape{2, 3, 4})) << name;
    EXPECT_EQ(doubles_in(named(file, name)), u()) << name;
  }
  EXPECT_EQ(doubles_in(named(file, "second_half")), part_of_u(12, 12));
  EXPECT_EQ(doubles_in(named(file, "e4m3")), part_of_u(0, 12));
  EXPECT_THAT(doubles_in(named(file, "repeated")),
              ElementsAre(-0.625, -0.5, -0.375, -0.25, -0.625, -0.5, -0.375, -0.25));
  EXPECT_EQ(doubles_in(named(file, "z")), complex_u(1));
  EXPECT_EQ(doubles_in(named(file, "negated")).back(), -(u().back() + 100));
}

TEST(Pytorch, SoAreTheNumbersAndStringsBesideThem) {
  const auto file = sample("torch.pt");
  EXPECT_THAT(doubles_in(named(file, "epoch")), ElementsAre(-3));
  EXPECT_THAT(doubles_in(named(file, "losses")), ElementsAre(0.5, 2));
  EXPECT_THAT(doubles_in(named(file, "best")), ElementsAre(-0.375));
  EXPECT_THAT(doubles_in(named(file, "7")), ElementsAre(1));
  EXPECT_EQ(doubles_in(named(file, "array")), part_of_u(0, 12));
  EXPECT_TRUE(holds_string(named(file, "name"), "run"));
}

TEST(Pytorch, NothingIsRunAndWhatWouldNeedItIsNoPass) {
  const auto path = sample_folder + "torch_objects.pt";
  const auto all = run_json("diff", {path, path});
  EXPECT_TRUE(is_refused(all, "'call' is a Python object (posix.mkdir)"));
  EXPECT_TRUE(is_refused(all, "to_dense()"));
  EXPECT_FALSE(std::filesystem::exists("made-by-a-pickle"));
  EXPECT_EQ(run_json("diff --only u", {path, path}).status, 0);
  EXPECT_THAT([] { sample("torch_legacy.pt"); }, ThrowsMessage<Error>(HasSubstr("save it again")));
  EXPECT_THAT([] { Pickle("\x80\x02h\x05."); }, ThrowsMessage<Error>(HasSubstr("at byte 4")));
}

TEST(Pytorch, AttributesOfTensorsAndDictionariesAreRead) {
  const auto file = sample("torch_attributes.pt");
  EXPECT_THAT(doubles_in(named(file, "parameter.scale")), ElementsAre(2));
  EXPECT_THAT(doubles_in(named(file, "tensor.scale")), ElementsAre(3));
  EXPECT_THAT(doubles_in(named(file, "ordered.loss")), ElementsAre(4));
  EXPECT_EQ(file.arrays.size(), 7);  // The versions that state_dict() keeps are not among them.
  const auto path = sample_folder + "torch_attributes.pt";
  EXPECT_EQ(run_json("diff --only tensor", {path, path}).record.at("results").size(), 2);
}

TEST(Strides, AnyAreGatheredAsIndexingWould) {
  Random random(1);
  std::vector<std::uint32_t> stored(3'000'000);  // More than one box.
  std::iota(stored.begin(), stored.end(), 0);
  const auto storage = Storage::temporary();
  storage->write(0, 4 * stored.size(), stored.data());
  for (int turn = 0; turn < 20; ++turn) {
    const Shape shape{3, 5, 7};
    Shape strides;
    for (const auto length : shape) {
      strides.push_back(turn % 4 == 0 ? random.next() % 3
                                      : random.next() % (999'000 / (length - 1)));
    }
    std::vector<std::uint32_t> found(element_count(shape));
    gathered({storage, 8}, shape, strides, 4).storage->read(0, 4 * found.size(), found.data());
    for (std::uint64_t at = 0; at < found.size(); ++at) {
      ASSERT_EQ(found[at],
                2 + at / 35 * strides[0] + at / 7 % 5 * strides[1] + at % 7 * strides[2]);
    }
  }
}

TEST(Matlab, BothFormatsGiveTheSameNamesShapesAndValues) {
  EXPECT_EQ(doubles_in(named(sample("scipy_v5.mat"), "u")), u());
  for (const char* name : {"scipy_v7.mat", "hdf5storage_v73.mat"}) {
    const auto file = sample(name);
    EXPECT_EQ(named(file, "u").shape, (Shape{2, 3, 4})) << name;
    EXPECT_EQ(doubles_in(named(file, "u")), u()) << name;
    EXPECT_EQ(doubles_in(named(file, "c{1}")), u()) << name;
    EXPECT_TRUE(holds_string(named(file, "c{2}"), "run")) << name;
    EXPECT_THAT(doubles_in(named(file, "s.inner.row")), ElementsAre(1, 2, 3));
    EXPECT_THAT(doubles_in(named(file, "each(2).a")), ElementsAre(2.5));
    EXPECT_EQ(named(file, "s.none").shape, (Shape{0, 0}));
    EXPECT_EQ(doubles_in(in_order(named(file, "z"), false)), complex_u(1)) << name;
  }
  EXPECT_THAT(doubles_in(named(sample("scipy_v7.mat"), "sparse")), ElementsAre(1.5, 2.5));
}

TEST(Matlab, ARowMatchesAListButNoOtherMatrix) {
  const auto against = [](const std::string& shape) {
    const Scratch scratch;
    return run_json("diff --only s.inner.row",
                    {sample_folder + "scipy_v7.mat",
                     scratch.write("b.npy", npy(std::vector{1.0, 2.0, 3.0}, shape))})
        .status;
  };
  EXPECT_EQ(against("3,"), 0);
  EXPECT_EQ(against("3, 1"), 1);
}

TEST(Matlab, AVariableIsChosenWithItsPatternOrShape) {
  const Words files{sample_folder + "scipy_parts_a.mat", sample_folder + "scipy_parts_b.mat"};
  for (const std::string name : {"sparse", "cells", "structures"}) {
    EXPECT_EQ(run_json("diff --only " + name, files).status, 1) << name;
    EXPECT_EQ(run_json("diff --only " + name, {files[0], files[0]}).status, 0) << name;
  }
  EXPECT_EQ(run_json("diff --skip sparse --skip cells --skip structures", files).status, 0);
}

TEST(Matlab, ShapesOfCellsAndEmptySparseMatricesAreAlikeInBothFormats) {
  const auto against = [](const char* name) {
    return run_json("diff --skip sparse", {sample_folder + name, sample_folder + "h5py_parts.mat"})
        .status;
  };
  EXPECT_EQ(against("scipy_parts_a.mat"), 0);
  EXPECT_EQ(against("scipy_parts_b.mat"), 1);
}

TEST(Matlab, DamageUnderCompressionIsFound) {
  auto bytes = read_file(sample_folder + "scipy_v7.mat");
  bytes.back() ^= 1;
  EXPECT_THAT(binary_refusal("a.mat", bytes), HasSubstr("damaged"));
}

TEST(Hdf5Filters, TheUsualAreUndoneAndAnotherIsNamed) {
  const auto file = sample("h5py_filters.h5");
  for (const char* name : {"lzf", "szip", "zstd"}) {
    const auto values = doubles_in(named(file, name));
    EXPECT_EQ(std::vector(values.end() - 24, values.end()), u()) << name;
  }
  EXPECT_THAT(named(file, "blosc").open, ThrowsMessage<Error>(HasSubstr("the filter Blosc")));
}

TEST(Hdf5Versions, ANewerFormatIsNamedWithTheRemedy) {
  const auto refusal = binary_refusal("a.h5", read_file(sample_folder + "h5py_latest.h5"));
  // HDF5 2.0 and later read the file.
  EXPECT_THAT(refusal, testing::AnyOf("", HasSubstr("without libver='latest'")));
}

TEST(OtherFormats, AreNamedAndNeverTakenForRawValues) {
  const std::string filling(5000, '\0');
  for (const auto& [bytes, name] :
       {std::pair{"PAR1" + filling + "PAR1", "Parquet"},
        {"ARROW1" + filling + "  ", "Arrow"},
        {"# vtk DataFile Version 3.0\nrun\nBINARY\n" + filling, "binary VTK"},
        {"<?xml version=\"1.0\"?>\n<VTKFile>\n<DataArray format=\"binary\">AAAA", "binary VTK"},
        {"\x80\x04\x95" + filling + ".", "pickle"},
        {"GRIB\0\0\0\2"s + filling, "GRIB"},
        {"SIMPLE  =                    T" + std::string(2850, ' '), "FITS"},
        {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + filling, "Excel"}}) {
    for (const Format* format : {static_cast<const Format*>(nullptr), &f32}) {
      EXPECT_THAT(binary_refusal("a.dat", bytes, {.format = format}),
                  AllOf(HasSubstr(name), Not(HasSubstr("--format"))));
    }
  }
  EXPECT_EQ(binary_refusal("a.vtk", "# vtk DataFile Version 3.0\nrun\nASCII\nPOINTS 1 float\n"),
            "");
  EXPECT_EQ(binary_refusal("a.bin", "PAR1" + filling, {.format = &f32}), "");
  EXPECT_EQ(binary_refusal("a.f32", "GRIB\0\0\0\2"s), "");
}

}  // namespace
}  // namespace ulpscope::test
