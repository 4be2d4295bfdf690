#pragma once

#include <elfutils/libdwfl.h>

#include <memory>

namespace ulpscope {

using DwarfSession = std::unique_ptr<Dwfl, void (*)(Dwfl*)>;

/// It reads only the files that it is given, and asks no server for their debugging information.
DwarfSession new_dwarf_session();

}  // namespace ulpscope
