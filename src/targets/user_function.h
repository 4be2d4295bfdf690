#pragma once

#include <memory>
#include <string>

#include "device/kernel.h"

namespace ulpscope {

/// Without a byte-order mark, which compilers accept only at the very start of a file.
std::string read_source(const std::string& file);

/// Throws unless `name` is a name and `file` can be read. It may also be an object file or a
/// library, which must then define `name`.
std::shared_ptr<const UserFunction> read_user_function(const std::string& file,
                                                       const std::string& name);

}  // namespace ulpscope
