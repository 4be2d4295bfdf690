#include <matio.h>

#include <array>
#include <mutex>

#include "src/arrays/matlab.h"
#include "src/arrays/matlab_check.h"
#include "src/arrays/readers.h"
#include "support/context.h"
#include "support/error.h"
#include "support/text.h"

// MAT-files of versions 5 to 7, through matio, which gives one whole variable at a time.
namespace ulpscope {
namespace {

/// matio tells of many faults only in its log.
thread_local std::string matio_complaint;

void keep_complaint(int level, char* message) {
  if (level <= (MATIO_LOG_LEVEL_CRITICAL) && matio_complaint.empty()) {
    matio_complaint = message;
  }
}

void require_matio(bool has_succeeded) {
  if (!has_succeeded || !matio_complaint.empty()) {
    throw Error("cannot be read as a MAT-file: {}",
                matio_complaint.empty() ? "it is truncated or damaged" : excerpt(matio_complaint));
  }
}

const Format* format_of_matlab(matio_types type) {
  constexpr std::array<const Format*, 14> formats{
      nullptr, &i8, &u8, &i16, &u16, &i32, &u32, &f32, nullptr, &f64, nullptr, nullptr, &i64, &u64};
  return static_cast<std::size_t>(type) < formats.size() ? formats[type] : nullptr;
}

Shape shape_of_matlab(const matvar_t& variable) {
  return variable.dims == nullptr ? Shape{0, 0}
                                  : Shape(variable.dims, variable.dims + variable.rank);
}

class MatlabArrays {
 public:
  std::vector<Array> arrays;

  /// Adds the arrays within structures and cells under the names that MATLAB would show.
  void add(matvar_t* variable, const std::string& name) {
    require_matio(variable != nullptr);
    const Shape shape = shape_of_matlab(*variable);
    const auto count = element_count(shape);
    const bool is_cell = variable->class_type == MAT_C_CELL;
    const auto fields =
        variable->class_type == MAT_C_STRUCT ? Mat_VarGetNumberOfFields(variable) : 0U;
    if (count == 0 || (!is_cell && fields == 0)) {
      add_leaf(*variable, name);
      return;
    }
    refuse_too_many(count);
    add_shape_of_container(name, shape, kept_, arrays);
    auto* const* members = static_cast<matvar_t**>(variable->data);
    char* const* field_names = Mat_VarGetStructFieldnames(variable);
    require_matio(members != nullptr && (is_cell || field_names != nullptr));
    for (std::uint64_t index = 0; index < count; ++index) {
      if (is_cell) {
        add(members[index], matlab_cell_name(name, index));
      }
      for (unsigned field = 0; field < fields; ++field) {
        require_matio(field_names[field] != nullptr);
        add(members[index * fields + field],
            matlab_field_name(name, index, count, field_names[field]));
      }
    }
  }

 private:
  void add_leaf(const matvar_t& variable, const std::string& name) {
    refuse_too_many(arrays.size());
    const Shape shape = shape_of_matlab(variable);
    const auto kind = variable.class_type;
    if (kind == MAT_C_CHAR) {
      add_words(variable, name);
    } else if (kind == MAT_C_OBJECT || kind == MAT_C_FUNCTION || kind == MAT_C_OPAQUE ||
               (kind == MAT_C_EMPTY && element_count(shape) > 0)) {
      arrays.push_back(matlab_object(name));
    } else if (element_count(shape) == 0 || kind == MAT_C_STRUCT) {
      arrays.push_back(
          kept_.array(name, kind == MAT_C_STRUCT ? Shape{0, 0} : shape, {&f64, 8}, ""));
    } else if (kind == MAT_C_SPARSE) {
      add_sparse(variable, name);
    } else {
      require_matio(variable.nbytes >= element_count(shape) * Mat_SizeOf(variable.data_type));
      add_numbers(variable, name, shape, variable.data);
    }
  }

  void add_words(const matvar_t& variable, const std::string& name) {
    const std::string_view units(static_cast<const char*>(variable.data),
                                 variable.data != nullptr ? variable.nbytes : 0);
    const auto size = Mat_SizeOf(variable.data_type);
    if (size != 2) {
      arrays.push_back(kept_.words(name, units, size == 4));
      return;
    }
    std::string wide;
    for (std::size_t start = 0; start + 1 < units.size(); start += 2) {
      wide.append(units.substr(start, 2)).append(2, '\0');
    }
    arrays.push_back(kept_.words(name, wide, true));
  }

  void add_sparse(const matvar_t& variable, const std::string& name) {
    const auto* sparse = static_cast<const mat_sparse_t*>(variable.data);
    require_matio(sparse != nullptr && sparse->jc != nullptr && sparse->njc > 0);
    const auto count = sparse->jc[sparse->njc - 1];
    require_matio(count <= sparse->ndata && count <= sparse->nir &&
                  (count == 0 || sparse->ir != nullptr));
    if (count > 0) {
      add_numbers(variable, name, {count}, sparse->data);
    }
    arrays.push_back(sparse_pattern(name, shape_of_matlab(variable),
                                    std::as_bytes(std::span(sparse->ir, count)),
                                    std::as_bytes(std::span(sparse->jc, sparse->njc)), kept_));
  }

  void add_numbers(const matvar_t& variable, const std::string& name, const Shape& shape,
                   const void* data) {
    const Format* format = format_of_matlab(variable.data_type);
    require_matio(format != nullptr && data != nullptr);
    const auto size = format->storage_bytes();
    const auto bytes = element_count(shape) * size;
    if (variable.isComplex == 0) {
      arrays.push_back(
          kept_.array(name, shape, {format, size}, {static_cast<const char*>(data), bytes}));
    } else {
      const auto& parts = *static_cast<const mat_complex_split_t*>(data);
      require_matio(parts.Re != nullptr && parts.Im != nullptr);
      std::string pairs(2 * bytes, '\0');
      for (std::uint64_t offset = 0; offset < bytes; offset += size) {
        std::memcpy(&pairs[2 * offset], static_cast<const char*>(parts.Re) + offset, size);
        std::memcpy(&pairs[2 * offset + size], static_cast<const char*>(parts.Im) + offset, size);
      }
      arrays.push_back(kept_.array(name, shape, {format, 2 * size, false, true}, pairs));
    }
    arrays.back().column_major = true;
  }

  KeptValues kept_;
};

}  // namespace

std::vector<Array> read_matlab_5(const SharedStorage& file, bool big_endian) {
  static std::once_flag has_log;
  std::call_once(has_log, Mat_LogInitFunc, "ulpscope", keep_complaint);
  matio_complaint.clear();
  const CheckedMatlab sound = checked_matlab(file, big_endian);
  const std::unique_ptr<mat_t, int (*)(mat_t*)> matlab(
      Mat_Open(sound.file->path().c_str(), MAT_ACC_RDONLY), Mat_Close);
  require_matio(matlab != nullptr);
  MatlabArrays found;
  for (std::size_t index = 1; index <= sound.variables; ++index) {
    throw_if_interrupted();
    const std::unique_ptr<matvar_t, void (*)(matvar_t*)> variable(Mat_VarReadNextInfo(matlab.get()),
                                                                  Mat_VarFree);
    require_matio(variable != nullptr);
    const auto name =
        variable->name != nullptr ? variable->name : fmt::format("variable {}", index);
    const auto kind = variable->class_type;
    if (kind != MAT_C_EMPTY && kind != MAT_C_OBJECT && kind < MAT_C_FUNCTION) {
      require_matio(Mat_VarReadDataAll(matlab.get(), variable.get()) == 0);
    }
    found.add(variable.get(), name);
  }
  return std::move(found.arrays);
}

}  // namespace ulpscope
