#include "support/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <filesystem>

#include "support/error.h"

namespace ulpscope {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates,
                             const std::string& when_missing) {
  std::string complaints;
  for (const auto& candidate : candidates) {
    handle_ = ::dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      name_ = candidate;
      return;
    }
    // Most places are expected to hold nothing, but not a path that is the only one.
    const std::string reason = ::dlerror();
    const bool is_absent =
        reason.starts_with(candidate + ": cannot open shared object file: No such");
    if (!is_absent || (candidates.size() == 1 && candidate.find('/') != std::string::npos)) {
      complaints += fmt::format(
          ". Loading {} failed: {}", candidate,
          reason.substr(reason.starts_with(candidate + ": ") ? candidate.size() + 2 : 0));
    }
  }
  throw Error("{}{}", when_missing, complaints);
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
