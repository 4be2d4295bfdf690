#include "src/cli/worker_mode.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstdlib>

#include "device/cuda/cuda_context.h"
#include "device/opencl/runtime.h"
#include "device/worker_context.h"
#include "src/commands/bisect/builds/stand_in.h"
#include "src/commands/bisect/builds/workspace.h"

namespace ulpscope {

void serve_if_worker(int argc, const char* const* argv) {
  if (argc > 2 && argv[1] == bisect::in_copy_option) {
    bisect::enter_copy({argv + 2, argv + argc});
  }
  if (argc > 2 && argv[1] == bisect::stand_in_option) {
    std::exit(bisect::stand_in({argv + 2, argv + argc}));
  }
  if (argc != 6 || argv[1] != worker_option) {
    return;
  }
  const std::string platform = argv[2];
  ::prctl(PR_SET_NAME, ("ulpscope-" + platform).c_str());
  if (platform == "cuda") {  // A kernel would print again in every launch.
    ::dup2(::open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  }
  serve_device(platform == "cuda" ? open_cuda_here : opencl::open_here, std::atoi(argv[3]),
               std::atoi(argv[4]), std::atoi(argv[5]));
  std::_Exit(0);  // Drivers are known to crash in their exit handlers.
}

}  // namespace ulpscope
