#include "support/process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "support/context.h"
#include "support/error.h"
#include "support/inputs.h"
#include "support/leftovers.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::vector<char*> null_terminated(const std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(),
                         [](const std::string& text) { return const_cast<char*>(text.c_str()); });
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
  auto entries = settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto name = text.substr(0, text.find('=') + 1);
    if (std::ranges::none_of(settings, [&](const auto& set) { return set.starts_with(name); })) {
      entries.emplace_back(text);
    }
  }
  return entries;
}

/// A new reading end of a pipe whose writing end closes only when this process ends, however it
/// does. The kernel then kills the end's owner. PR_SET_PDEATHSIG would follow the starting thread.
FileDescriptor open_lifeline() {
  static const auto path = [] {
    std::array ends{-1, -1};
    return ::pipe2(ends.data(), O_CLOEXEC) == 0 ? fmt::format("/proc/self/fd/{}", ends[0]) : "";
  }();
  FileDescriptor end(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  ::fcntl(end.number(), F_SETSIG, SIGKILL);
  ::fcntl(end.number(), F_SETFL, O_ASYNC);
  return end;
}

[[noreturn]] void fail_to_start(const std::string& program, int error) {
  const auto message =
      fmt::format("cannot start {}: {}", program, std::generic_category().message(error));
  if (error == EAGAIN || error == ENOMEM || error == EMFILE || error == ENFILE) {
    stop_run(message);
  }
  throw Error("{}", message);
}

}  // namespace

Process::Process(const std::vector<std::string>& command,
                 const std::vector<Redirection>& redirections,
                 const std::vector<std::string>& settings, const std::filesystem::path& folder) {
  const auto environment = environment_with(settings);
  const auto arguments = null_terminated(command);
  const auto variables = null_terminated(environment);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [ours, theirs] : redirections) {
    posix_spawn_file_actions_adddup2(&actions, ours, theirs);
  }
  if (!folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  }
  const auto lifeline = open_lifeline();
  if (lifeline.is_open()) {
    posix_spawn_file_actions_adddup2(&actions, lifeline.number(), lifeline.number());
  }
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGPIPE);
  sigaddset(&restored, SIGXFSZ);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  sigset_t blocked;
  sigemptyset(&blocked);
  posix_spawnattr_setsigmask(&attributes, &blocked);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  const Leftovers leftovers;
  const int status =
      posix_spawnp(&id_, arguments[0], &actions, &attributes, arguments.data(), variables.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (status != 0) {
    fail_to_start(command.front(), status);
  }
  leftovers.add(id_);
  ::fcntl(lifeline.number(), F_SETOWN, -id_);
}

Process::~Process() {
  if (id_ > 0) {
    ::kill(-id_, SIGKILL);
    Leftovers().forget(id_);
    ::waitpid(id_, nullptr, 0);
  }
}

std::string Process::wait() {
  int status = 0;
  rusage usage{};
  while (::wait4(id_, &status, 0, &usage) < 0 && errno == EINTR) {
    throw_if_interrupted();
  }
  for (const timeval& time : {usage.ru_utime, usage.ru_stime}) {
    cpu_seconds_ += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
  }
  Leftovers().forget(std::exchange(id_, -1));
  if (WIFSIGNALED(status)) {
    return fmt::format("killed by signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
  }
  return WEXITSTATUS(status) == 0 ? "" : fmt::format("exit status {}", WEXITSTATUS(status));
}

bool Process::has_ended() const {
  siginfo_t ending{};
  return ::waitid(P_PID, id_, &ending, WEXITED | WNOHANG | WNOWAIT) != 0 || ending.si_pid != 0;
}

void become(const std::vector<std::string>& command) {
  ::execvp(command.front().c_str(), null_terminated(command).data());
  throw Error("cannot start {}: {}", command.front(), system_message());
}

bool wait_until_readable(const FileDescriptor& file,
                         std::chrono::steady_clock::time_point deadline) {
  // A signal wakes one thread only; the others notice within this time.
  constexpr std::chrono::milliseconds slice{100};
  pollfd request{file.number(), POLLIN, 0};
  // Slices are counted, so that time for which the whole job is suspended is no one's hang.
  for (auto left = deadline - std::chrono::steady_clock::now(); left.count() > 0; left -= slice) {
    if (::poll(&request, 1, slice.count()) > 0) {
      return true;
    }
    throw_if_interrupted();
  }
  return ::poll(&request, 1, 0) > 0;
}

Completed run_to_completion(const std::vector<std::string>& command, std::chrono::seconds limit,
                            const std::vector<std::string>& settings,
                            const std::filesystem::path& folder) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    fail_to_start(command.front(), errno);
  }
  const FileDescriptor reader(ends[0]);
  FileDescriptor writer(ends[1]);
  Process process(command, {{ends[1], STDOUT_FILENO}, {ends[1], STDERR_FILENO}}, settings, folder);
  writer = FileDescriptor();

  constexpr std::size_t most_output = 64 * mebibyte;
  Completed completed;
  std::array<char, 65536> block{};
  while (wait_until_readable(reader, std::chrono::steady_clock::now() + limit)) {
    const auto count = ::read(reader.number(), block.data(), block.size());
    if (count == 0) {
      completed.failure = process.wait();
      stop_if_killed(command.front(), completed.failure);
      return completed;
    }
    throw_if_interrupted();
    completed.output.append(block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
    if (completed.output.size() > most_output) {
      return {fmt::format("printed more than {} MiB", most_output / mebibyte), ""};
    }
  }
  completed.failure = fmt::format("no result after {} s", limit.count());
  return completed;
}

std::filesystem::path find_program(const std::string& name) {
  const auto folders = name.find('/') == std::string::npos
                           ? split(environment_variable("PATH"), ":")
                           : std::vector<std::string>{""};
  for (const auto& folder : folders) {
    auto path = std::filesystem::path(folder) / name;
    if (::access(path.c_str(), X_OK) == 0 && std::filesystem::is_regular_file(path)) {
      note_input(path);
      return path;
    }
  }
  return {};
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace ulpscope
