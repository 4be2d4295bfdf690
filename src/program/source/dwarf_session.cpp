#include "src/program/source/dwarf_session.h"

namespace ulpscope {
namespace {

int find_no_other_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/,
                       Dwarf_Addr /*base*/, const char* /*file*/, const char* /*link*/,
                       GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}

const Dwfl_Callbacks callbacks{nullptr, find_no_other_file, dwfl_offline_section_address, nullptr};

}  // namespace

DwarfSession new_dwarf_session() { return {dwfl_begin(&callbacks), dwfl_end}; }

}  // namespace ulpscope
