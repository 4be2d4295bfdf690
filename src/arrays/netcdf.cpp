#include <netcdf.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "src/arrays/attributes.h"
#include "src/arrays/kept_values.h"
#include "src/arrays/layout.h"
#include "src/arrays/netcdf_check.h"
#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/shared_library.h"
#include "support/text.h"

// The classic formats CDF-1, CDF-2 and CDF-5. NetCDF's library has no static build, so it is loaded
// when the first such file is read.
namespace ulpscope {
namespace {

struct NetcdfLibrary {
  SharedLibrary library{
      {"libnetcdf.so", "libnetcdf.so.22", "libnetcdf.so.19", "libnetcdf.so.18", "libnetcdf.so.15"},
      "is classic NetCDF, which needs NetCDF's library; install it (Debian's libnetcdf-dev, or a "
      "cluster's netcdf module), or convert the file elsewhere with 'nccopy -k nc4'"};
  decltype(&nc_strerror) message = library["nc_strerror"];
  decltype(&nc_open) open = library["nc_open"];
  decltype(&nc_close) close = library["nc_close"];
  decltype(&nc_inq) about_file = library["nc_inq"];
  decltype(&nc_inq_dim) about_dimension = library["nc_inq_dim"];
  decltype(&nc_inq_var) about_variable = library["nc_inq_var"];
  decltype(&nc_inq_attname) attribute_name = library["nc_inq_attname"];
  decltype(&nc_inq_att) about_attribute = library["nc_inq_att"];
  decltype(&nc_get_att) get_attribute = library["nc_get_att"];
  decltype(&nc_get_vara) get_box = library["nc_get_vara"];
  std::mutex mutex{};  // The library is not safe for threads.
};

NetcdfLibrary& netcdf() {
  static NetcdfLibrary library;
  return library;
}

using NetcdfName = std::array<char, NC_MAX_NAME + 1>;

class NetcdfFile {
 public:
  explicit NetcdfFile(SharedStorage storage) : storage_(std::move(storage)) {
    // The library would take some names for addresses on the network.
    const auto path = fmt::format("/proc/self/fd/{}", storage_->descriptor());
    const std::lock_guard lock(netcdf().mutex);
    require_success(netcdf().open(path.c_str(), NC_NOWRITE, &id_));
  }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;
  ~NetcdfFile() {
    const std::lock_guard lock(netcdf().mutex);
    netcdf().close(id_);
  }

  template <class Function, class... Arguments>
  void call(Function function, Arguments... arguments) const {
    const std::lock_guard lock(netcdf().mutex);
    require_success(function(id_, arguments...));
  }

  std::vector<Attribute> attributes(int variable, int count, const std::string& owner,
                                    KeptValues& kept) const {
    std::vector<Attribute> all;
    for (int index = 0; index < count; ++index) {
      NetcdfName name{};
      nc_type type = NC_NAT;
      std::size_t length = 0;
      call(netcdf().attribute_name, variable, index, name.data());
      call(netcdf().about_attribute, variable, name.data(), &type, &length);
      const Packing packing = netcdf_packing(type);
      std::string bytes(length * packing.bytes, '\0');
      call(netcdf().get_attribute, variable, name.data(), bytes.data());
      const std::string key = name.data();
      if (type == NC_CHAR || length == 0) {
        all.push_back({owner, key, bytes.substr(0, bytes.find('\0'))});
      } else {
        all.push_back({owner, key, "", kept.array(owner + "@" + key, {length}, packing, bytes),
                       marks_gaps(key)});
      }
    }
    return all;
  }

  Region values(int variable, const Shape& shape, std::size_t element_bytes) const {
    const auto copy = Storage::temporary();
    if (element_count(shape) == 0) {
      return {copy};
    }
    Shape tile(shape.size(), 1);
    for (auto axis = shape.size(); axis-- > 0;) {
      tile[axis] = std::min(shape[axis], mebibyte / element_count(tile));
    }
    std::vector<std::byte> elements(element_count(tile) * element_bytes);
    for_each_box(shape, tile, [&](const Box& box) {
      call(netcdf().get_box, variable, box.start.data(), box.extent.data(), elements.data());
      write_box(*copy, shape, box, element_bytes, elements.data());
    });
    return {copy};
  }

 private:
  static void require_success(int status) {
    if (status != NC_NOERR) {
      throw Error("NetCDF cannot read it: {}", netcdf().message(status));
    }
  }

  SharedStorage storage_;
  int id_ = 0;
};

void add_netcdf_variable(const std::shared_ptr<const NetcdfFile>& file, int variable,
                         KeptValues& kept, ArrayFile& into) {
  NetcdfName name{};
  nc_type type = NC_NAT;
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> axes{};
  int attribute_count = 0;
  file->call(netcdf().about_variable, variable, name.data(), &type, &rank, axes.data(),
             &attribute_count);
  Shape shape(static_cast<std::size_t>(rank));
  std::vector<std::string> axis_names;
  for (int axis = 0; axis < rank; ++axis) {
    NetcdfName axis_name{};
    file->call(netcdf().about_dimension, axes[axis], axis_name.data(), &shape[axis]);
    axis_names.emplace_back(axis_name.data());
  }
  const Packing packing = netcdf_packing(type);
  Array array = packed_array(name.data(), shape, packing,
                             [=] { return file->values(variable, shape, packing.bytes); });
  auto attributes = file->attributes(variable, attribute_count, array.name, kept);
  if (!array.holds_strings) {
    apply_attributes(array, attributes, true);
  }
  if (rank > 1) {
    attributes.push_back({array.name, std::string(dimensions_key), join(axis_names, ", ")});
  }
  std::ranges::move(attributes, std::back_inserter(into.attributes));
  into.arrays.push_back(std::move(array));
}

}  // namespace

void read_netcdf(const SharedStorage& storage, ArrayFile& into) {
  check_netcdf(*storage);
  const auto file = std::make_shared<const NetcdfFile>(storage);
  int variables = 0;
  int attributes = 0;
  file->call(netcdf().about_file, nullptr, &variables, &attributes, nullptr);
  KeptValues kept;
  into.attributes = file->attributes(NC_GLOBAL, attributes, "", kept);
  for (int variable = 0; variable < variables; ++variable) {
    add_netcdf_variable(file, variable, kept, into);
  }
}

}  // namespace ulpscope
