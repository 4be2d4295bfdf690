#pragma once

#include <map>
#include <set>

#include "src/program/source/openmp.h"

// What a Fortran file offers and needs, as far as its lines show. That only decides which files
// the compiler gets, which then has the last word.
namespace ulpscope::fortran {

/// Its names are in lower case.
struct Outline {
  Outline(const std::string& file, const std::string& source);

  std::set<std::string> modules;  // A submodule is "parent:name".
  std::set<std::string> used;
  std::vector<std::string> procedures;
  std::map<std::string, std::set<std::string>> optional_arguments;  // By procedure.
  bool has_block_data = false;
  std::vector<OpenMpRegion> openmp_regions;

  /// The name may be in any case, and follow its module and "::".
  bool defines(const std::string& name) const;
};

}  // namespace ulpscope::fortran
