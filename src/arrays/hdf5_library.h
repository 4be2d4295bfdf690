#pragma once

#include <hdf5.h>

#include "src/arrays/storage.h"
#include "support/error.h"

// The HDF5 library's identifiers, errors and types.
namespace ulpscope {

std::string hdf5_message();

template <class Status>
Status checked(Status status) {
  if (status < 0) {
    throw Error("HDF5 cannot read it: {}", hdf5_message());
  }
  return status;
}

/// Any identifier of the library's.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(const Handle& other) : id_(other.id_) { H5Iinc_ref(id_); }
  Handle& operator=(const Handle&) = delete;
  ~Handle() { H5Idec_ref(id_); }

  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

/// The type without what only the library can undo: integers that fill part of their bytes, and
/// Fortran's strings, which blanks pad.
Handle plain_type(hid_t type);

/// The format is null for a type that is not one number or string.
Packing packing_of(hid_t type);

/// Visits a type, or else each member of a compound that is no complex number, with ".member" as
/// its suffix. `to_read` is the type in memory that gives the values of that part alone.
void for_each_part(const Handle& type,
                   const std::function<void(const std::string& suffix, const Handle& part,
                                            const Handle& to_read)>& visit);

/// Those of an enumeration, such as "bad=1, ok=0".
std::string labels_of(hid_t type);

Shape shape_of(hid_t space);

}  // namespace ulpscope
