#include "src/commands/trace/call_stack.h"

#include <dwarf.h>

#include <algorithm>
#include <span>

#include "device/trace/signature.h"
#include "src/commands/trace/record/words.h"
#include "src/program/source/dwarf_session.h"
#include "support/add_once.h"
#include "support/starts_with_any.h"
#include "support/text.h"

namespace ulpscope::trace {
namespace {

namespace fs = std::filesystem;

/// Without the arguments of its template, and without the lambdas inside it.
std::string base_name(const std::string& function) {
  const auto name = short_name(function);
  return name.substr(0, std::min(name.find_first_of("(<"), name.find("::{lambda")));
}

struct Frame {
  std::string function;
  const char* source = nullptr;
  int line = 0;
};

/// The function that holds the address comes last, after those that were inlined there.
std::vector<Frame> frames_at(Dwfl_Module* module, Dwarf_Addr address,
                             const std::string& outermost) {
  std::vector<Frame> frames(1);
  if (Dwfl_Line* row = dwfl_module_getsrc(module, address)) {
    frames[0].source = dwfl_lineinfo(row, nullptr, &frames[0].line, nullptr, nullptr, nullptr);
  }
  Dwarf_Addr bias = 0;
  Dwarf_Files* files = nullptr;
  Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
  using Scopes = std::unique_ptr<Dwarf_Die, decltype(&std::free)>;
  Dwarf_Die* found = nullptr;
  if (unit != nullptr && dwarf_getsrcfiles(unit, &files, nullptr) == 0 &&
      dwarf_getscopes(unit, address - bias, &found) > 0) {
    const Scopes innermost(found, std::free);
    const int count = dwarf_getscopes_die(innermost.get(), &found);
    const Scopes all(count > 0 ? found : nullptr, std::free);
    for (Dwarf_Die& scope : std::span(all.get(), std::max(count, 0))) {
      if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) {
        continue;
      }
      const auto number = [&](unsigned name) {
        Dwarf_Attribute attribute{};
        Dwarf_Word value = 0;
        dwarf_formudata(dwarf_attr(&scope, name, &attribute), &value);
        return value;
      };
      const char* function = dwarf_diename(&scope);
      frames.back().function = base_name(function != nullptr ? function : "");
      frames.push_back({"", dwarf_filesrc(files, number(DW_AT_call_file), nullptr, nullptr),
                        static_cast<int>(number(DW_AT_call_line))});
    }
  }
  frames.back().function = outermost;
  return frames;
}

/// Leaves out the calls within CUDA, Python and the C and C++ libraries.
Words frame_texts(const fs::path& file, Dwarf_Addr address) {
  const std::string name = file.filename();
  if (starts_with_any(name, {"libcuda.", "libcupti", "libcudart", "ulpscope-", "libc.", "libffi",
                             "python", "libpython", "libtorch_python", "libstdc++"})) {
    return {};
  }
  const DwarfSession session = new_dwarf_session();
  Dwfl_Module* module = dwfl_report_elf(session.get(), "", file.c_str(), -1, 0, true);
  dwfl_report_end(session.get(), nullptr, nullptr);
  GElf_Off offset = 0;
  GElf_Sym symbol{};
  const char* found = module == nullptr ? nullptr
                                        : dwfl_module_addrinfo(module, address, &offset, &symbol,
                                                               nullptr, nullptr, nullptr);
  if (found == nullptr || offset >= symbol.st_size) {
    return {fmt::format("{}+{:#x}", name, address)};
  }
  Words texts;
  for (const auto& [function, source, line] :
       frames_at(module, address, base_name(name_in(demangled(found))))) {
    if (starts_with_any(function, {"__cudart", "libcudart", "cudaLaunch", "__cudaLaunch", "cudaMem",
                                   "cudaGraphLaunch", "cudaError cuda", "__device_stub",
                                   "__wrapper__device_stub", "_start"}) ||
        (source != nullptr &&
         std::string_view(source).find("/include/c++/") != std::string::npos)) {
      continue;
    }
    texts.push_back(source == nullptr ? fmt::format("{} in {}", function, name)
                                      : fmt::format("{} at {}:{}", function,
                                                    fs::path(source).filename().string(), line));
  }
  return texts;
}

}  // namespace

/// Python's calls come first, since they are the user's. They begin where the user calls a package.
Words stack_in(const std::string& text, const std::string& kernel) {
  constexpr std::size_t most_named = 12;
  Words python;
  Words named;
  Words nameless;
  for (const auto& line : split(text, "\n")) {
    if (const auto tab = line.rfind('\t'); tab != line.npos && named.size() < most_named) {
      for (const auto& frame :
           frame_texts(line.substr(0, tab), std::strtoull(&line[tab + 1], nullptr, 10))) {
        // nvcc gives the host a function of the kernel's own name.
        if (!("::" + base_name(kernel)).ends_with("::" + frame.substr(0, frame.find(' ')))) {
          add_once(frame.find(' ') == frame.npos ? nameless : named, frame);
        }
      }
    } else if (trim(line).starts_with("File ")) {
      python.emplace_back(trim(line));
    }
  }
  const auto is_of_package = [](const std::string& line) {
    return line.find("-packages/") != line.npos;
  };
  if (const auto own = std::ranges::find_if_not(python, is_of_package); own != python.end()) {
    const auto start = own == python.begin() ? own : own - 1;
    python.erase(std::remove_if(own, python.end(), is_of_package), python.end());
    python.erase(python.begin(), start);
  }
  const Words& native = named.empty() && python.empty() ? nameless : named;
  python.insert(python.end(), native.begin(), native.end());
  return python;
}

}  // namespace ulpscope::trace
