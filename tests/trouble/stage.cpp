#include "tests/trouble/stage.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::chrono::minutes longest_wait{10};

template <class Condition>
bool comes_within(std::chrono::milliseconds limit, const Condition& holds) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) {
      return false;
    }
    std::this_thread::sleep_for(2ms);
  }
  return true;
}

/// Empty if the process has gone or is not ours.
std::string process_file(const fs::path& path) {
  try {
    return read_file(path);
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

Script::Script(const std::string& commands, const Words& settings) {
  const auto create = [&](const char* name) {
    return FileDescriptor(::open(streams_.write(name, "").c_str(), O_WRONLY | O_CLOEXEC));
  };
  const auto out = create("out");
  const auto err = create("err");
  const std::vector<Process::Redirection> redirections{{out.number(), STDOUT_FILENO},
                                                       {err.number(), STDERR_FILENO}};
  process_ = std::make_unique<Process>(Words{"bash", "-c", commands}, redirections, settings);
}

std::string Script::status_line(const std::string& name) const {
  const auto status = read_file(fmt::format("/proc/{}/status", process_->id()));
  return split(status.substr(status.find(name + ":"))).at(1);
}

void Script::await_handlers() const {
  EXPECT_TRUE(comes_within(longest_wait, [&] {
    const auto caught = std::stoull(status_line("SigCgt"), nullptr, 16);
    return status_line("State") == "Z" || (caught >> (SIGXCPU - 1) & 1) != 0;
  }));
}

void Script::send(int signal) const { ::kill(process_->id(), signal); }

bool Script::ends_within(std::chrono::milliseconds limit) const {
  return comes_within(limit, [&] { return status_line("State") == "Z"; });
}

Finished Script::finish() {
  if (!ends_within(longest_wait)) {
    throw Error("the script does not end");
  }
  const auto ending = process_->wait();
  Finished finished{ending.empty() ? 0 : -1, read_file(streams_.path("out")),
                    read_file(streams_.path("err")), nullptr};
  if (ending.starts_with("exit status ")) {
    finished.status = std::stoi(split(ending).back());
  }
  if (finished.out.starts_with('{')) {
    finished.record = Json::parse(finished.out);
  }
  return finished;
}

Stage::Stage() {
  fs::create_directories(path("tmp"));
  fs::permissions(scratch_.path(), fs::perms::others_exec, fs::perm_options::add);
  fs::permissions(folder_, fs::perms::others_exec | fs::perms::others_read, fs::perm_options::add);
  fs::permissions(path("tmp"), fs::perms::all);
}

void Stage::TearDown() { EXPECT_EQ(leftovers(), Words{}); }

std::unique_ptr<Script> Stage::start(const std::string& commands) const {
  return std::make_unique<Script>(
      "umask 022; cd \"$STAGE\"\n" + commands,
      Words{"STAGE=" + folder_.string(), "TMPDIR=" + path("tmp"),
            "SOURCE=" + fs::current_path().string(),
            "PATH=" + build_folder().string() + ":" + environment_variable("PATH")});
}

void Stage::write(const std::string& name, const std::string& contents) const {
  write_file(path(name), contents);
  if (contents.starts_with("#!")) {
    fs::permissions(path(name), fs::perms::owner_exec, fs::perm_options::add);
  }
}

void Stage::await(const std::string& name) const {
  if (!comes_within(longest_wait, [&] { return has(name); })) {
    throw Error("{} does not come", name);
  }
}

Words Stage::leftovers() const {
  Words left;
  comes_within(10s, [&] {
    left.clear();
    for (const auto& process : fs::directory_iterator("/proc")) {
      if (process_file(process.path() / "environ").find("STAGE=" + folder_.string()) !=
          std::string::npos) {
        left.push_back("the process " + process_file(process.path() / "comm"));
      }
    }
    return left.empty();
  });
  for (const auto& entry : fs::recursive_directory_iterator(folder_)) {
    if (entry.path().parent_path() == path("tmp") ||
        entry.path().filename().string().starts_with(".ulpscope-")) {
      left.push_back(entry.path());
    }
  }
  return left;
}

std::string Stage::missing_small_disk() const {
  return with_small_disk(4, "true").status == 0 ? "" : "no file system can be mounted here";
}

std::string Stage::missing_root() {
  return ::geteuid() == 0 ? "" : "only root can be another user";
}

std::string Stage::missing_caps() {
  return environment_variable("ULPSCOPE_SANITIZER_OPTIONS").empty()
             ? ""
             : "sanitizers cannot work under a cap on address space or descriptors";
}

Finished Stage::with_small_disk(int kibibytes, const std::string& commands) const {
  write("script", fmt::format("mount -t tmpfs -o size={}k,mode=700 none disk || exit 99\n{}",
                              kibibytes, commands));
  return bash("mkdir -p disk; unshare --map-root-user --mount bash script");
}

Finished Stage::as_nobody(const std::string& commands) const {
  write("script", commands);
  // The build folder may lie where that user cannot go.
  return bash(R"sh(mkdir -p bin; cp -u "$(command -v ulpscope)" bin; chmod -R a+rX bin script
    PATH=$PWD/bin:$PATH setpriv --reuid=65534 --regid=65534 --clear-groups \
      env -u ULPSCOPE_CACHE_DIR -u XDG_CACHE_HOME bash script)sh");
}

}  // namespace ulpscope::test
