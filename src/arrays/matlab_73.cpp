#include <algorithm>
#include <array>

#include "src/arrays/attributes.h"
#include "src/arrays/hdf5_attributes.h"
#include "src/arrays/hdf5_datasets.h"
#include "src/arrays/matlab.h"
#include "src/arrays/readers.h"
#include "support/context.h"
#include "support/text.h"

// A variable is a dataset with its axes reversed, or a group, and its attribute MATLAB_class says
// what it is. Cells and arrays of structures are datasets of references. HDF5 reads these itself:
// matio 1.5.23 would hold each variable in memory, and misreads the classes that Python writes.
namespace ulpscope {
namespace {

/// Those of a group, except MATLAB's own #refs# and #subsystem#.
std::vector<std::string> members_of(hid_t group) {
  using Links = std::vector<std::pair<std::string, H5L_type_t>>;
  Links links;
  checked(H5Literate(
      group, H5_INDEX_NAME, H5_ITER_INC, nullptr,
      [](hid_t, const char* name, const H5L_info_t* link, void* list) {
        static_cast<Links*>(list)->emplace_back(name, link->type);
        return herr_t{0};
      },
      &links));
  std::vector<std::string> names;
  for (const auto& [name, kind] : links) {
    if (kind != H5L_TYPE_HARD) {
      throw Error("has the link '{}', which MATLAB does not write", excerpt(name));
    }
    if (name != "#refs#" && name != "#subsystem#") {
      names.push_back(name);
    }
  }
  return names;
}

Handle member_of(hid_t group, const std::string& name) {
  return Handle(H5Oopen(group, name.c_str(), H5P_DEFAULT));
}

class MatlabWorkspace {
 public:
  explicit MatlabWorkspace(const SharedStorage& storage)
      : storage_(storage), attributes_(storage->size()) {}

  std::vector<Array> arrays;

  void add(const Handle& object, const std::string& name, int depth) {
    constexpr std::array numeric{"double", "single", "logical", "int8",  "uint8", "int16",
                                 "uint16", "int32",  "uint32",  "int64", "uint64"};
    throw_if_interrupted();
    refuse_too_many(arrays.size());
    if (depth > 64) {
      throw Error("'{}' contains itself, or is nested beyond the limit of 64", excerpt(name));
    }
    const auto attributes = attributes_.read(object, name);
    const auto found = std::ranges::find(attributes, "MATLAB_class", &Attribute::key);
    const auto kind = found != attributes.end() ? found->text : "";
    const bool is_dataset = H5Iget_type(object) == H5I_DATASET;
    if (is_dataset && numbers_of(attributes, "MATLAB_empty") == std::vector{1.0}) {
      add_empty(object, name, kind);
    } else if (const auto rows = numbers_of(attributes, "MATLAB_sparse"); rows.size() == 1) {
      add_sparse(object, name, static_cast<std::uint64_t>(std::clamp(rows.front(), 0.0, 0x1p63)));
    } else if (is_dataset && std::ranges::count(numeric, kind) > 0) {
      add_numbers(object, name);
    } else if (is_dataset && kind == "char") {
      const BitArray codes = integers_in(object, u32);
      const auto bytes = codes.bytes();
      arrays.push_back(
          kept_.words(name, {reinterpret_cast<const char*>(bytes.data()), bytes.size()}, true));
    } else if (is_dataset && kind == "cell") {
      add_shape(object, name);
      for_each_referent(object, [&](const Handle& cell, std::uint64_t index, std::uint64_t) {
        add(cell, matlab_cell_name(name, index), depth + 1);
      });
    } else if (!is_dataset && kind == "struct") {
      add_structure(object, name, depth);
    } else {
      arrays.push_back(matlab_object(name));
    }
  }

 private:
  std::vector<Array> stored_in(const Handle& dataset, const std::string& name) const {
    ArrayFile file;
    add_dataset(storage_, dataset, name, file);
    if (file.arrays.empty()) {
      throw Error("'{}' is damaged", excerpt(name));
    }
    return file.arrays;
  }

  BitArray integers_in(const Handle& dataset, const Format& format) const {
    return load(stored_in(dataset, "").front(), format, std::uint64_t{1} << 30);
  }

  void add_numbers(const Handle& dataset, const std::string& name) {
    for (Array& array : stored_in(dataset, name)) {
      std::ranges::reverse(array.shape);
      array.column_major = true;
      arrays.push_back(std::move(array));
    }
  }

  void add_shape(const Handle& references, const std::string& name) {
    Shape shape = shape_of(Handle(H5Dget_space(references)));
    std::ranges::reverse(shape);
    add_shape_of_container(name, shape, kept_, arrays);
  }

  /// The dataset holds the shape.
  void add_empty(const Handle& dataset, const std::string& name, const std::string& kind) {
    const BitArray sizes = integers_in(dataset, u64);
    Shape shape;
    for (std::size_t axis = 0; axis < std::min<std::size_t>(sizes.size(), 64); ++axis) {
      shape.push_back(static_cast<std::uint64_t>(sizes[axis]));
    }
    if (kind == "struct" || element_count(shape) > 0) {
      shape = {0, 0};
    }
    arrays.push_back(kind == "char" ? kept_.words(name, "")
                                    : kept_.array(name, shape, {&f64, 8}, ""));
  }

  void add_sparse(const Handle& group, const std::string& name, std::uint64_t rows) {
    const BitArray starts = integers_in(member_of(group, "jc"), u32);
    if (rows == 0 || starts.size() <= 1) {
      const auto columns = std::max<std::uint64_t>(starts.size(), 1) - 1;
      arrays.push_back(kept_.array(name, {rows, columns}, {&f64, 8}, ""));
      return;
    }
    // The datasets may have room for more values than there are.
    const auto count = static_cast<std::uint64_t>(starts[starts.size() - 1]);
    BitArray places(u32, 0);
    if (count > 0) {
      places = integers_in(member_of(group, "ir"), u32);
      const auto values = stored_in(member_of(group, "data"), name);
      if (values.size() > 1 || count > places.size() || count > element_count(values[0].shape)) {
        throw Error("'{}' is damaged", excerpt(name));
      }
      arrays.push_back(values[0]);
      arrays.back().shape = {count};
    }
    arrays.push_back(sparse_pattern(name, {rows, starts.size() - 1},
                                    places.bytes().first(4 * count), starts.bytes(), kept_));
  }

  void add_structure(const Handle& group, const std::string& name, int depth) {
    const auto fields = members_of(group);
    if (fields.empty()) {
      arrays.push_back(kept_.array(name, {0, 0}, {&f64, 8}, ""));
    }
    for (const auto& field : fields) {
      // In an array of structures, a field has no class of its own.
      if (const Handle member = member_of(group, field); H5Aexists(member, "MATLAB_class") > 0) {
        add(member, matlab_field_name(name, 0, 1, field), depth + 1);
      } else {
        if (field == fields.front()) {
          add_shape(member, name);
        }
        for_each_referent(member,
                          [&](const Handle& value, std::uint64_t index, std::uint64_t count) {
                            add(value, matlab_field_name(name, index, count, field), depth + 1);
                          });
      }
    }
  }

  static void for_each_referent(
      const Handle& dataset,
      const std::function<void(const Handle&, std::uint64_t index, std::uint64_t count)>& visit) {
    const auto count = element_count(shape_of(Handle(H5Dget_space(dataset))));
    refuse_too_many(count);
    if (count == 0) {
      throw Error("is damaged: a list of references is empty");
    }
    std::vector<hobj_ref_t> references(count);
    checked(H5Dread(dataset, H5T_STD_REF_OBJ, H5S_ALL, H5S_ALL, H5P_DEFAULT, references.data()));
    for (std::uint64_t index = 0; index < count; ++index) {
      visit(Handle(H5Rdereference2(dataset, H5P_DEFAULT, H5R_OBJECT, &references[index])), index,
            count);
    }
  }

  SharedStorage storage_;
  AttributeReader attributes_;
  KeptValues kept_;
};

}  // namespace

std::vector<Array> read_matlab_73(const SharedStorage& file) {
  const Handle root = open_hdf5(*file);
  MatlabWorkspace workspace(file);
  for (const auto& name : members_of(root)) {
    workspace.add(member_of(root, name), name, 0);
  }
  return std::move(workspace.arrays);
}

}  // namespace ulpscope
