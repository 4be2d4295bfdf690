#pragma once

#include <deque>

#include "device/host/fortran_compiler.h"
#include "src/program/fortran/outline.h"
#include "src/program/rtl/unit.h"

namespace ulpscope::fortran {

/// The user's files. Each is compiled, without optimising, once something needs it.
class Project {
 public:
  explicit Project(const UserFunction& user);

  /// `name` is in any case, and may follow its module and "::". Throws `Error`.
  rtl::Definition procedure(const std::string& name);

  /// Compiles the files that define what those reach.
  rtl::Reach reach_of(const std::vector<rtl::Definition>& roots);

  /// Compiles C that is no part of the user's program.
  const rtl::Unit& add_own(const std::string& source);

  const rtl::Units& units() const { return units_; }

  /// The files compiled so far, as a target must compile them so that `entry` can be called.
  std::vector<UserFunction> sources_for(const rtl::Definition& entry) const;

 private:
  struct File {
    UserFunction source;
    Outline outline;
    bool is_tried = false;
    const rtl::Unit* unit = nullptr;
    std::string failure{};
  };

  const rtl::Unit& compile(const UserFunction& source, bool is_users);
  /// After the files whose modules it uses.
  void try_file(File& file);
  void require(File& file);
  bool may_define(const File& file, const std::string& symbol) const;

  FortranCompiler compiler_{{"gfortran"}};
  std::vector<File> files_;
  std::vector<const File*> order_;
  std::deque<rtl::Unit> compiled_;
  rtl::Units units_;
};

}  // namespace ulpscope::fortran
