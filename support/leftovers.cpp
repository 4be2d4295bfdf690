#include "support/leftovers.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <set>

namespace ulpscope {

struct Leftovers::List {
  std::mutex mutex;
  std::set<std::filesystem::path> paths;
  std::set<pid_t> leaders;

  static List& instance() {
    static auto* const list = new List;  // Never destroyed: static objects own processes too.
    return *list;
  }
};

Leftovers::Leftovers() : list_(List::instance()), lock_(list_.mutex) {}

void Leftovers::add(const std::filesystem::path& path) const { list_.paths.insert(path); }
void Leftovers::forget(const std::filesystem::path& path) const { list_.paths.erase(path); }
void Leftovers::add(pid_t leader) const { list_.leaders.insert(leader); }
void Leftovers::forget(pid_t leader) const { list_.leaders.erase(leader); }

void Leftovers::clear() const {
  for (const pid_t leader : list_.leaders) {
    ::kill(-leader, SIGKILL);
    ::waitpid(leader, nullptr, 0);
  }
  for (const auto& path : list_.paths) {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
}

}  // namespace ulpscope
