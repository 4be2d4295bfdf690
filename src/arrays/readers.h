#pragma once

#include "src/arrays/array_file.h"
#include "src/arrays/storage.h"
#include "src/arrays/zip.h"

// The reader of each kind of file. Their errors name the place; the caller adds the file.
namespace ulpscope {

/// The arrays of the .npy file that `open` gives as `size` bytes: one, or one for each field of a
/// structured type. `head` is its start, of which `npy_header_size` bytes are needed.
std::vector<Array> read_npy(const std::string& name, std::string_view head, std::uint64_t size,
                            const std::function<Region()>& open, const ReadOptions& options);
inline constexpr std::size_t npy_prefix_size = 12;
std::size_t npy_header_size(std::string_view prefix);

std::vector<Array> read_npz(const std::vector<ZipMember>& members, const ReadOptions& options);
bool is_pytorch(const std::vector<ZipMember>& members);
std::vector<Array> read_pytorch(const std::vector<ZipMember>& members, const Storage& file);
std::vector<Array> read_matlab(const SharedStorage& file);
void read_netcdf(const SharedStorage& file, ArrayFile& into);
void read_hdf5(const SharedStorage& file, ArrayFile& into);
void read_safetensors(const SharedStorage& file, ArrayFile& into);
Array read_raw(const SharedStorage& file, const ReadOptions& options);

bool starts_with_fortran_record(const Storage& file, const ReadOptions& options);
std::vector<Array> read_fortran(const SharedStorage& file, const ReadOptions& options);

/// Fills in all of `into` but its name. Text that is not of the kind that its `extension` promises
/// is refused instead of being read as a log.
void read_text(const SharedStorage& file, const std::string& extension, const ReadOptions& options,
               ArrayFile& into);

/// Throws, with the way to convert it, if the file is of a well-known format that we do not read.
void refuse_other_formats(const Storage& file, const std::string& extension);
void refuse_other_archives(const std::vector<ZipMember>& members);

/// For formats in which an array may be larger than its file, being compressed, unwritten in part,
/// or one value repeated.
void refuse_implausible_size(const Shape& shape, std::size_t element_bytes, const Storage& file);

/// For readers that could otherwise work long before their arrays are counted.
void refuse_too_many(std::size_t arrays);

/// An array whose type we do not read.
Array unreadable_array(const std::string& name, std::string_view type);

/// Null if there is no integer format of that size.
const Format* integer_format(std::size_t bytes, bool is_signed);

}  // namespace ulpscope
