#include "src/commands/trace/untraced.h"

#include <unistd.h>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope::trace {

std::string untraced_process_in(pid_t group, const std::string& library) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    const pid_t id = std::atoi(entry.path().filename().c_str());
    if (id == 0 || ::getpgid(id) != group) {
      continue;
    }
    try {
      // The list of mappings is long, and the process waits while it is read.
      if (read_file(entry.path() / "environ").find("CUDA_INJECTION64_PATH=" + library) !=
          std::string::npos) {
        continue;
      }
      const auto maps = read_file(entry.path() / "maps");
      if (maps.find("/dev/nvidia-uvm") != maps.npos &&
          maps.find(std::filesystem::path(library).filename()) == maps.npos) {
        return std::string(trim(read_file(entry.path() / "comm")));
      }
    } catch (const Error&) {
      // It has ended meanwhile.
    }
  }
  return "";
}

}  // namespace ulpscope::trace
