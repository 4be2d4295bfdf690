#include "src/commands/trace/calls.h"

#include <algorithm>

#include "device/trace/signature.h"
#include "src/commands/trace/record/words.h"
#include "src/output/dimensions.h"
#include "src/output/phrases.h"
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

/// Such as "main at app.cu:12". Empty for a call within CUDA, Python or the C library.
std::string frame_text(const fs::path& file, Dwarf_Addr address) {
  const std::string name = file.filename();
  if (starts_with_any(name, {"libcuda.", "libcupti", "libcudart", "ulpscope-", "libc.", "libffi",
                             "python", "libpython", "libtorch_python", "libstdc++"})) {
    return "";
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
    return fmt::format("{}+{:#x}", name, address);
  }
  const auto function = base_name(name_in(demangled(found)));
  if (starts_with_any(function, {"__cudart", "libcudart", "cudaLaunch", "__cudaLaunch", "cudaMem",
                                 "cudaGraphLaunch", "cudaError cuda", "__device_stub",
                                 "__wrapper__device_stub", "_start"})) {
    return "";
  }
  int line = 0;
  Dwfl_Line* row = dwfl_module_getsrc(module, address);
  const char* source =
      row == nullptr ? nullptr : dwfl_lineinfo(row, nullptr, &line, nullptr, nullptr, nullptr);
  return source == nullptr
             ? fmt::format("{} in {}", function, name)
             : fmt::format("{} at {}:{}", function, fs::path(source).filename().string(), line);
}

/// Python's calls come first, since they are the user's. They begin where the user calls a package.
Words stack_in(const std::string& text, const std::string& kernel) {
  constexpr std::size_t most_named = 12;
  Words python;
  Words named;
  Words nameless;
  for (const auto& line : split(text, "\n")) {
    if (const auto tab = line.rfind('\t'); tab != line.npos && named.size() < most_named) {
      const auto frame =
          frame_text(line.substr(0, tab), std::strtoull(&line[tab + 1], nullptr, 10));
      // nvcc gives the host a function of the kernel's own name.
      if (!frame.empty() && !frame.starts_with(base_name(kernel) + " ")) {
        add_once(frame.find(' ') == frame.npos ? nameless : named, frame);
      }
    } else if (trim(line).starts_with("File ")) {
      python.emplace_back(trim(line));
    }
  }
  const auto own = std::ranges::find_if(
      python, [](const std::string& line) { return line.find("-packages/") == line.npos; });
  python.erase(python.begin(),
               own == python.begin() || own == python.end() ? python.begin() : own - 1);
  const Words& native = named.empty() && python.empty() ? nameless : named;
  python.insert(python.end(), native.begin(), native.end());
  return python;
}

}  // namespace

std::string readable_name(const Recording& recording, const Step& step) {
  const auto& name = recording.texts[step.entry.name];
  if (step.entry.kind != StepKind::graph) {
    return name_in(demangled(name));
  }
  const auto kernels = split(name, "\n");
  return kernels.size() == 1 ? "a graph of " + name_in(demangled(kernels.front()))
                             : "a graph of " + counted(kernels.size(), "different kernel");
}

Call call_at(const Recording& recording, std::size_t index) {
  constexpr std::array kinds{"kernel", "graph", "copy-in", "copy-out", "copy", "memset"};
  const Step& step = recording.steps[index];
  const StepEntry& entry = step.entry;
  Call call{entry.launch, readable_name(recording, step),
            kinds.at(static_cast<unsigned>(entry.kind))};
  if (entry.kind == StepKind::kernel) {
    call.grid = dimensions_text(entry.grid);
    call.block = dimensions_text(entry.block);
  } else if (entry.kind == StepKind::graph) {
    for (const auto& symbol : split(recording.texts[entry.name], "\n")) {
      call.kernels.push_back(name_in(demangled(symbol)));
    }
  }
  call.bytes = entry.bytes;
  call.process = step.process;
  call.range = entry.range == 0 ? "" : recording.texts[entry.range];
  TextNumber stack = entry.stack;
  for (std::size_t place = 0; place < recording.steps.size(); ++place) {
    const Step& other = recording.steps[place];
    if (place < index && entry.launch == 0) {
      call.launch = std::max(call.launch, other.entry.launch);
    }
    if (other.entry.name == entry.name && other.process == step.process) {
      ++call.occurrences;
      call.occurrence += place <= index ? 1 : 0;
      stack = stack == 0 && entry.launch != 0 ? other.entry.stack : stack;
    }
  }
  call.stack = stack == 0 ? Words{} : stack_in(recording.texts[stack], call.kernel);
  call.stack_is_of_first = stack != entry.stack;
  return call;
}

}  // namespace ulpscope::trace
