#pragma once

#include <memory>
#include <mutex>

#include "device/trace/injected/cubin.h"
#include "device/trace/injected/log.h"
#include "device/trace/injected/memory.h"
#include "device/trace/signature.h"

namespace ulpscope::trace {

/// A fat binary or PTX, as the program loaded it.
struct Image {
  std::string copy;
  std::string_view bytes;
};

/// One of the program's kernels, in one context.
struct Kernel {
  std::string symbol;
  TextNumber name;
  std::vector<Range> parameters;  // Offsets and sizes.
  KernelTypes types;
  std::vector<Address> variables;  // Of its module.
  MachineCode code;
  std::shared_ptr<const Image> image;
  bool is_new = true;
  bool follows_pointers = false;  // That it finds in memory.
};

/// A word of a kernel's parameters that points into an allocation.
struct Pointer {
  std::uint32_t parameter;  // From 0.
  std::uint32_t offset;     // In the parameter.
  Address address;
  std::uint32_t early = 0;  // The word itself is this much lower, and before the allocation.
};

struct Arguments {
  std::vector<std::span<const std::byte>> values;
  std::vector<Pointer> pointers;
  std::vector<Pointer> doubtful;  // They may point at memory that we were not told of.
  std::uint64_t numbers = 0;
  std::uint64_t structures = 0;
  bool has_plain_address = false;
};

Arguments arguments_of(const Kernel& kernel, void** parameters, void** extra, Memory& memory);

/// The program's kernels and their variables.
class Code {
 public:
  Code(Log& log, Memory& memory);

  /// `handle` is a function or a kernel, and `context` the current one.
  std::shared_ptr<Kernel> kernel(Handle handle, Handle context);

  /// Any thread may call this at any time.
  void read_symbols(const cuda::ModuleData& module);

  /// For when a module or a context ends, after which handles are used again.
  void forget_kernels() { kernels_.clear(); }

  // These keep what may hold PTX, under the handle of a library or a module and its kernels' names.
  void keep_image(Handle owner, const void* image);
  void share_image(Handle from, Handle to) { images_[to] = images_[from]; }
  void name_image(Handle owner, const char* kernel) { images_by_name_[kernel] = images_[owner]; }
  void log_image(const Kernel& kernel);

 private:
  using Names = std::vector<std::string>;
  /// Several modules may have a kernel of one name. The driver then says which variables are whose.
  struct Symbols {
    MachineCode code;  // In the last that was loaded.
    std::vector<std::shared_ptr<const Names>> variables;
  };

  std::pair<MachineCode, std::set<std::string>> symbols_of(const std::string& kernel);
  std::vector<Address> variables_in(Handle module, Handle context,
                                    const std::set<std::string>& names);

  Log& log_;
  Memory& memory_;
  std::vector<TypeRule> rules_;
  std::map<std::pair<Handle, Handle>, std::shared_ptr<Kernel>> kernels_;
  std::mutex symbols_mutex_;
  std::unordered_map<std::uint64_t, Symbols> symbols_;  // By the hash of a kernel's name.
  std::map<Handle, std::shared_ptr<const Image>> images_;
  std::map<std::string, std::shared_ptr<const Image>> images_by_name_;
  std::set<TextNumber> logged_;
};

}  // namespace ulpscope::trace
