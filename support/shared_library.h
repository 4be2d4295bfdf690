#pragma once

#include <string>
#include <vector>

namespace ulpscope {

/// A library loaded at run time. It stays loaded: GPU drivers do not survive being unloaded.
class SharedLibrary {
 public:
  /// Loads the first of `candidates` that exists, or throws `when_missing`.
  SharedLibrary(const std::vector<std::string>& candidates, const std::string& when_missing);

  /// Converts to whatever function pointer it initialises.
  struct Symbol {
    void* address;

    template <class Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  /// Throws if the library lacks the symbol.
  Symbol operator[](const char* name) const;

  /// Loads `name` from this library's own folder, if it is there, where the loader may not look.
  void load_neighbour(const std::string& name) const;

 private:
  std::string name_;
  void* handle_ = nullptr;
};

}  // namespace ulpscope
