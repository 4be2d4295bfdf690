#include "src/program/rtl/compiler.h"

namespace ulpscope::rtl {

const Unit& Compiler::add(const UserFunction& source) {
  const auto dump = compiler_.folder() / "dump";
  write_file(dump, "");  // A file without functions leaves none.
  auto flags = reading_flags(dump);
  if (is_fortran_file(source.file)) {
    flags.emplace_back("-fkeep-static-functions");
  } else {  // Else only the file with a class's first virtual method describes it.
    flags.emplace_back("-femit-class-debug-always");
    // The model has one thread.
    flags.insert(flags.end(),
                 {"-fno-threadsafe-statics", "-Dthread_local=", "-D_Thread_local=", "-D__thread="});
  }
  auto object = compiler_.compile(source, flags);
  return *units_.emplace_back(
      &compiled_.emplace_back(read_file(dump, 1024 * mebibyte), std::move(object)));
}

const Unit& Compiler::add_own(const std::string& source) {
  add({"", "ulpscope_caller.c", source, {"-fno-builtin"}});
  compiled_.back().is_users = false;
  return compiled_.back();
}

}  // namespace ulpscope::rtl
