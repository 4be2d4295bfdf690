#include <algorithm>
#include <array>

#include "src/arrays/readers.h"
#include "src/arrays/text/pattern.h"
#include "support/error.h"
#include "support/text.h"

// Formats that people have and we do not read. Taken for raw values, their headers and compression
// would give a verdict that means nothing.
namespace ulpscope {
namespace {

struct OtherFormat {
  std::string_view name;
  /// Matches the first 4,096 bytes of the file followed by its last 8. It is long enough that raw
  /// values and text do not match by chance.
  std::string_view signature;
  std::string_view remedy;
  std::string_view extensions{};  // That tell it even without the signature.
};

constexpr std::string_view from_spreadsheet = "save each sheet as CSV, with all its digits";
constexpr std::string_view unpack_first = "unpack it first";

constexpr std::array other_formats{
    OtherFormat{"in PyTorch's format from before version 1.6",
                R"(\x80.(?:\x95.{8})?\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19)",
                "save it again with torch.save(torch.load(FILE, weights_only=True), 'new.pt')"},
    OtherFormat{"a Python pickle", R"(\x80(?:[\x02\x03][]})c(\x8a]|[\x04\x05]\x95).*\.\z)",
                "loading one runs code, so save its arrays with numpy.savez or torch.save",
                ".pkl .pickle .joblib"},
    OtherFormat{"Parquet", R"(PAR1.*PAR1\z)",
                "convert it with pandas.read_parquet(FILE).to_csv('new.csv')", ".parquet"},
    OtherFormat{"Arrow or Feather", R"(ARROW1\0\0|FEA1.*FEA1\z)",
                "convert it with pandas.read_feather(FILE).to_csv('new.csv')",
                ".arrow .arrows .feather"},
    OtherFormat{
        "binary VTK",
        R"(# vtk DataFile[^\n]*\n[^\n]*\n\s*(?i:BINARY)|\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<VTKFile.*format=["'](?:binary|appended))",
        "save it as ASCII, as with 'meshio ascii FILE', or save its arrays with numpy.savez"},
    OtherFormat{"binary OpenFOAM data", R"(/\*-.*\nFoamFile\s*\{[^}]*format\s+binary;.*\0)",
                "set writeFormat to ascii and writePrecision to 17, and run foamFormatConvert"},
    OtherFormat{"an Excel workbook or another Office file", R"(\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1)",
                from_spreadsheet},
    OtherFormat{"GRIB", R"(GRIB...[\x01\x02])", "convert it with 'cdo -f nc4 copy FILE new.nc'",
                ".grib .grib2 .grb .grb2"},
    OtherFormat{"FITS", R"(SIMPLE  = {1,21}T[^\n]{50})",
                "convert it with numpy.save('new.npy', astropy.io.fits.getdata(FILE))"},
    OtherFormat{"HDF4", R"(\x0e\x03\x13\x01)", "convert it with h4toh5"},
    OtherFormat{"in Octave's own binary format", "Octave-1-[LB]", "save it with -v7"},
    OtherFormat{"R's data", R"(RD[XAB][23]\n)", "save it with write.csv", ".rds .rdata .rda"},
    OtherFormat{"a ROOT file", R"(root\0[\0-\x20])", "save its arrays with uproot and numpy.savez"},
    OtherFormat{"an SQLite database", R"(SQLite format 3\0)", "export each table as CSV"},
    OtherFormat{"a model in GGUF or ONNX", R"(GGUF.\0\0\0)", "save its tensors as safetensors",
                ".onnx"},
    OtherFormat{"an image", R"(\x89PNG\r\n|\xff\xd8\xff.{3}(?:JFIF|Exif)|v/1\x01\x02)",
                "save its pixels with numpy.save", ".tif .tiff"},
    OtherFormat{"a NIfTI image", R"(.{344}n\+1\0|.{4}n\+2\0\r\n)",
                "convert it with numpy.save('new.npy', nibabel.load(FILE).get_fdata())"},
    OtherFormat{"compressed by gzip under a name without .gz",
                R"(\x1f\x8b\x08[\0\x08].{4}[\0\x02\x04][\0\x03\xff])", "add .gz to its name"},
    OtherFormat{"compressed by bzip2, xz or Zstandard",
                R"(BZh\d1AY&SY|\xfd7zXZ\0|\x28\xb5\x2f\xfd)",
                "unpack it first, or give it as a pipe, such as <(xzcat FILE)"},
    OtherFormat{"a tar archive", R"(.{257}ustar(?:  )?\0)", unpack_first},
};

[[noreturn]] void refuse_format(std::string_view name, std::string_view remedy) {
  throw Error("is {}, which ulpscope does not read; {}", name, remedy);
}

}  // namespace

void refuse_other_formats(const Storage& file, const std::string& extension) {
  static const auto signatures = [] {
    std::vector<Pattern> all;
    for (const OtherFormat& format : other_formats) {
      all.emplace_back(fmt::format(R"((?s)\A(?:{}))", format.signature));
    }
    return all;
  }();
  const auto ends =
      file.bytes(0, 4096) + file.bytes(std::max<std::uint64_t>(file.size(), 4096 + 8) - 8, 8);
  for (std::size_t index = 0; index < other_formats.size(); ++index) {
    const OtherFormat& format = other_formats[index];
    if (signatures[index].find(ends) ||
        std::ranges::count(split(format.extensions), extension) > 0) {
      refuse_format(format.name, format.remedy);
    }
  }
}

void refuse_other_archives(const std::vector<ZipMember>& members) {
  const auto has = [&](std::string_view ending) {
    return std::ranges::any_of(
        members, [&](const ZipMember& member) { return member.name.ends_with(ending); });
  };
  if (members.empty() || has(".npy") || has(".pkl")) {
    return;
  }
  if (has("xl/workbook.xml") || has("xl/workbook.bin")) {
    refuse_format("an Excel workbook", from_spreadsheet);
  }
  if (has("mimetype") && has("content.xml")) {
    refuse_format("an OpenDocument file", from_spreadsheet);
  }
  refuse_format("a zip archive of other files than .npy", unpack_first);
}

}  // namespace ulpscope
