#pragma once

#include <functional>

#include "src/program/fortran/outline.h"
#include "src/program/rtl/compiler.h"

namespace ulpscope::fortran {

/// The user's files. Each is compiled, without optimising, once something needs it.
class Project {
 public:
  explicit Project(const UserFunction& user);

  /// `name` is in any case, and may follow its module and "::". Throws `Error`.
  rtl::Definition procedure(const std::string& name);

  /// Compiles the files that define what those reach.
  rtl::Reach reach_of(const std::vector<rtl::Definition>& roots);

  std::set<std::string> optional_arguments(const rtl::Definition& procedure) const;

  /// The files compiled so far, as a target must compile them so that `entry` can be called.
  std::vector<UserFunction> sources_for(const rtl::Definition& entry) const;

  rtl::Compiler compiler{"gfortran"};

 private:
  struct File {
    UserFunction source;
    Outline outline;
    bool is_tried = false;
    const rtl::Unit* unit = nullptr;
    std::string failure{};
  };

  /// Null if no file defines it. Throws `Error` if several do, unless the first file is one.
  File* home_of(const std::string& name, const std::function<bool(const File&)>& defines);
  /// After the files whose modules it uses.
  void try_file(File& file);
  void require(File& file);
  bool may_define(const File& file, const std::string& symbol) const;

  std::string name_;
  std::vector<File> files_;
  std::vector<const File*> order_;
};

}  // namespace ulpscope::fortran
