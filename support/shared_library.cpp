#include "support/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "support/error.h"

namespace ulpscope {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates,
                             const std::string& when_missing) {
  for (const auto& candidate : candidates) {
    handle_ = ::dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      name_ = candidate;
      return;
    }
  }
  throw Error("{}", when_missing);
}

SharedLibrary::Symbol SharedLibrary::operator[](const char* name) const {
  void* address = ::dlsym(handle_, name);
  if (address == nullptr) {
    throw Error("{} is too old: it lacks {}", name_, name);
  }
  return {address};
}

void SharedLibrary::load_neighbour(const std::string& name) const {
  if (const link_map* own = nullptr; ::dlinfo(handle_, RTLD_DI_LINKMAP, &own) == 0) {
    ::dlopen(std::filesystem::path(own->l_name).replace_filename(name).c_str(),
             RTLD_NOW | RTLD_LOCAL);
  }
}

}  // namespace ulpscope
