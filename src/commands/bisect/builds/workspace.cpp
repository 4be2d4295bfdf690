#include "src/commands/bisect/builds/workspace.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "device/cache.h"
#include "device/embedded_file.h"
#include "src/arrays/text/pattern.h"
#include "src/commands/bisect/builds/binaries.h"
#include "src/commands/bisect/builds/folders.h"
#include "support/context.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope::bisect {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_project_bytes = 8192 * mebibyte;
constexpr std::chrono::days longest_kept{7};

FileDescriptor open_to_write(const fs::path& path) {
  FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file.is_open()) {
    throw Error("{}: cannot write: {}", path.string(), system_message());
  }
  return file;
}

/// Not open if another search is using the folder.
FileDescriptor lock_folder(const fs::path& path) {
  FileDescriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return ::flock(folder.number(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : FileDescriptor();
}

void own_the_mounts() {
  const auto user = ::geteuid();
  const auto group = ::getegid();
  if (::unshare(CLONE_NEWNS) != 0) {
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) {
      throw Error("cannot make a mount namespace: {}", system_message());
    }
    if (fs::exists("/proc/self/setgroups")) {
      open_to_write("/proc/self/setgroups").write("deny", "setgroups");
    }
    open_to_write("/proc/self/uid_map").write(fmt::format("{0} {0} 1\n", user), "uid_map");
    open_to_write("/proc/self/gid_map").write(fmt::format("{0} {0} 1\n", group), "gid_map");
  }
  if (::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr) != 0) {
    throw Error("cannot keep mounts to ourselves: {}", system_message());
  }
}

/// Replaces a path where it stands whole, and not within a longer name.
std::string with_path_replaced(const std::string& text, const std::string& from,
                               const std::string& to) {
  const auto is_in_name = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_' || byte == '-' ||
           byte == '.';
  };
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != text.npos; at = text.find(from, at + from.size())) {
    const bool follows_option = at >= 2 && text[at - 2] == '-';
    if (!is_in_name(text[at + from.size()]) &&
        (at == 0 || follows_option || !is_in_name(text[at - 1]))) {
      result.append(text, done, at - done).append(to);
      done = at + from.size();
    }
  }
  return result.append(text, done);
}

bool is_small_file(const fs::path& path) {
  return fs::is_regular_file(path) && fs::file_size(path) <= 256 * mebibyte;
}

std::string end_of(const fs::path& file) {
  constexpr std::uintmax_t most = 65536;
  const auto size = fs::file_size(file);
  std::string text(std::min(size, most), ' ');
  const FileDescriptor opened(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  const auto start = static_cast<off_t>(size - text.size());
  return ::pread(opened.number(), text.data(), text.size(), start) < 0 ? "" : text;
}

Ending watch(const Words& command, const Errand& errand, const fs::path& messages) {
  const auto errors = open_to_write(messages);
  const auto out = errand.out.empty() ? FileDescriptor() : open_to_write(errand.out);
  const auto began = std::chrono::steady_clock::now();
  Process process(command, {{(out.is_open() ? out : errors).number(), STDOUT_FILENO},
                            {errors.number(), STDERR_FILENO}});
  // Pauses are counted, so that time for which the whole job is suspended is no hang.
  for (double waited = 0; !process.has_ended();) {
    throw_if_interrupted();
    if (errand.most_seconds > 0 && waited > errand.most_seconds) {
      return {"it does not end", "", waited, 0, true};
    }
    if (errand.most_bytes > 0 &&
        fs::file_size(errand.out) + fs::file_size(messages) > errand.most_bytes) {
      return {"it does not stop printing", "", waited, 0, true};
    }
    const double pause = std::clamp(waited / 100, 0.0005, 0.02);
    std::this_thread::sleep_for(std::chrono::duration<double>(pause));
    waited += pause;
  }
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
  const pid_t group = process.id();
  ::kill(-group, SIGKILL);  // What it left running would write into the next run's copy.
  auto failure = process.wait();
  throw_if_interrupted();
  return {failure, end_of(messages), taken.count(), process.cpu_seconds()};
}

}  // namespace

// The arguments are: pairs of a copy and the folder that it hides, "--", the folder to work in, and
// the command.
void enter_copy(const Words& arguments) {
  auto word = arguments.begin();
  if (*word != "--") {
    own_the_mounts();
  }
  for (; *word != "--"; word += 2) {
    if (::mount(word[0].c_str(), word[1].c_str(), nullptr, MS_BIND, nullptr) != 0) {
      throw Error("cannot mount a copy at {}: {}", word[1], system_message());
    }
  }
  fs::current_path(*++word);
  ::setenv("PWD", word->c_str(), 1);
  static const Pattern setting(R"(^[A-Za-z_]\w*(?==))");
  while (++word + 1 < arguments.end() && setting.find(*word)) {
    const auto equals = word->find('=');
    ::setenv(word->substr(0, equals).c_str(), word->c_str() + equals + 1, 1);
  }
  become({word, arguments.end()});
}

Workspace::Workspace(std::vector<fs::path> folders, const Words& key)
    : folders_(std::move(folders)) {
  Words identity = key;
  std::uintmax_t bytes = 0;
  for (const auto& folder : folders_) {
    if (is_within(fs::canonical(tools_.path()), folder)) {
      throw Error("{} would be copied into itself; work in the project's own folder, or set TMPDIR",
                  folder.string());
    }
    originals_.push_back(list_tree(folder, most_project_files));
    for (const auto& [name, entry] : originals_.back()) {
      bytes += entry.bytes;
      // A report that the stopped search saved is no change to the project.
      if (entry.type != fs::file_type::directory &&
          std::ranges::count(key, (folder / name).string()) == 0) {
        identity.push_back(fmt::format("{} {} {}", name, entry.bytes, entry.touched));
      }
    }
    if (bytes > most_project_bytes) {
      throw Error(
          "{} holds more than 8 GiB, which is too much to copy; keep large data outside it, or "
          "name a part of the checkout with --copy",
          folder.string());
    }
  }
  has_mounts_ = environment_variable("ULPSCOPE_MOUNTS") != "0";
  if (has_mounts_) {
    const auto trial = changed(launcher("/", "/"), {{"true"}});
    has_mounts_ = run_to_completion(trial, std::chrono::seconds(60)).failure.empty();
  }
  identity.emplace_back(has_mounts_ ? "mounted" : "moved");
  find_other_names();
  choose_top(identity);
  for (const char* name : {"place", "scratch"}) {
    fs::remove_all(top_ / name);
  }
  fs::create_directories(store());

  const auto source = tools_.path() / "preload.c";
  write_file(source, embedded_file("bisect_preload.c").text);
  run_tool({"cc", "-O1", "-shared", "-fPIC", "-w", source, "-o", tools_.path() / "preload.so",
            "-Wl,--as-needed", "-ldl", "-lm"});
}

/// A shell and CMake keep the path by which the user came, which may lead through a link.
void Workspace::find_other_names() {
  std::set<fs::path> paths{environment_variable("PWD")};
  for (std::size_t index = 0; index < folders_.size(); ++index) {
    names_[folders_[index]] = folders_[index];
    for (const auto& [name, entry] : originals_[index]) {
      if (name.ends_with("CMakeCache.txt")) {
        paths.insert(sources_of_build_folder((folders_[index] / name).parent_path()));
      }
    }
  }
  for (fs::path path : paths) {
    for (std::error_code gone; path.has_relative_path(); path = path.parent_path()) {
      if (const auto real = fs::canonical(path, gone); real != path && is_copied(real)) {
        names_[path] = real;
      }
    }
  }
}

bool Workspace::is_copied(const fs::path& original) const {
  return std::ranges::any_of(folders_,
                             [&](const fs::path& folder) { return is_within(original, folder); });
}

Words Workspace::links_that_lead_out() const {
  Words links;
  for (std::size_t index = 0; index < folders_.size(); ++index) {
    for (const auto& [name, entry] : originals_[index]) {
      const auto link = folders_[index] / name;
      const auto target = entry.type == fs::file_type::symlink ? writable_target_of(link) : "";
      if (!target.empty() && !is_copied(target) && !is_small_file(target)) {
        links.push_back(link);
      }
    }
  }
  return links;
}

void Workspace::choose_top(const Words& key) {
  const auto cache = cache_folder();
  const auto holds_cache = [&](const fs::path& folder) {
    return is_within(fs::canonical(cache), folder);
  };
  if (!cache.empty() && std::ranges::none_of(folders_, holds_cache)) {
    const auto searches = fs::canonical(cache) / "bisect";
    std::error_code ignored;
    for (const auto& entry : fs::directory_iterator(searches, ignored)) {
      if (fs::file_time_type::clock::now() - entry.last_write_time(ignored) > longest_kept &&
          lock_folder(entry).is_open()) {
        fs::remove_all(entry, ignored);
      }
    }
    top_ = searches / fingerprint(join(key, "\n")).substr(0, 16);
    fs::create_directories(top_, ignored);
    lock_ = lock_folder(top_);
    // A Makefile cannot name a moved copy whose path has a space.
    if ((has_mounts_ || top_.native().find(' ') == std::string::npos) && lock_.is_open()) {
      return;
    }
  }
  top_ = fs::canonical(temporary_.emplace().path());
}

Workspace::~Workspace() {
  if (std::error_code ignored; !interrupted()) {
    fs::remove_all(top_, ignored);
  }
}

std::size_t Workspace::count_sources() const {
  std::size_t count = 0;
  for (const Tree& tree : originals_) {
    count += std::ranges::count_if(tree, [](const auto& file) { return is_source(file.first); });
  }
  return count;
}

fs::path Workspace::scratch() const {
  std::random_device device;
  auto folder = top_ / "scratch" / fmt::format("{:08x}{:08x}", device(), device());
  fs::create_directories(folder);
  return folder;
}

void Workspace::copy_project(const fs::path& copy) const {
  fs::remove_all(copy);
  for (std::size_t index = 0; index < folders_.size(); ++index) {
    make_alike(folders_[index], originals_[index], copy / folders_[index].relative_path());
    for (const auto& [name, entry] : originals_[index]) {
      const auto link = folders_[index] / name;
      const auto target = entry.type == fs::file_type::symlink ? writable_target_of(link) : "";
      if (!is_copied(target) && is_small_file(target)) {
        fs::remove(copy / link.relative_path());
        copy_new_file(target, copy / link.relative_path());
      }
    }
  }
  if (!has_mounts_) {
    relocate(copy);
  }
}

/// Makes links and text files, such as CMake's cache, name the copy's place.
void Workspace::relocate(const fs::path& copy) const {
  for (const auto& [name, entry] : list_tree(copy)) {
    const auto path = copy / name;
    if (entry.type == fs::file_type::symlink) {
      const auto target =
          (("/" + name) / fs::path("..") / fs::read_symlink(path)).lexically_normal();
      fs::remove(path);
      fs::create_symlink(as_seen(target), path);
    } else if (entry.type == fs::file_type::regular && entry.bytes < 64 * mebibyte) {
      const auto text = read_file(path);
      const auto moved = text.find('\0') == text.npos ? as_seen(text) : text;
      if (moved != text) {
        const auto time = fs::last_write_time(path);
        fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
        write_file(path, moved);
        fs::last_write_time(path, time);
      }
    }
  }
}

std::string Workspace::changed_original() const {
  for (std::size_t index = 0; index < folders_.size(); ++index) {
    const auto now = list_tree(folders_[index]);
    for (const auto& [name, entry] : originals_[index]) {
      if (!now.contains(name) || now.at(name) != entry) {
        return folders_[index] / name;
      }
    }
  }
  return "";
}

Words Workspace::seen_folders() const {
  Words seen;
  for (const auto& folder : folders_) {
    seen.push_back(as_seen(folder));
  }
  return seen;
}

std::string Workspace::as_seen(std::string text) const {
  for (auto name = names_.rbegin(); !has_mounts_ && name != names_.rend(); ++name) {
    text = with_path_replaced(text, name->first, place() / name->second.relative_path());
  }
  return text;
}

std::string Workspace::as_original(std::string text) const {
  return has_mounts_ ? text : with_path_replaced(text, place(), "");
}

fs::path Workspace::in_copy(const fs::path& seen) const {
  const fs::path original = as_original(seen.lexically_normal());
  return (is_copied(original) ? original : fs::weakly_canonical(original)).relative_path();
}

Words Workspace::preloading() const {
  return {fmt::format("LD_PRELOAD={} {}", (tools_.path() / "preload.so").string(),
                      environment_variable("LD_PRELOAD")),
          "ASAN_OPTIONS=verify_asan_link_order=0:" + environment_variable("ASAN_OPTIONS")};
}

Words Workspace::standing_in(const std::string& names, const fs::path& orders) const {
  return changed(preloading(),
                 {{"_ULPSCOPE_STAND_IN=" + fs::canonical(current_context().worker).string(),
                   "_ULPSCOPE_STANDS_IN_FOR=" + names, "_ULPSCOPE_ORDERS=" + orders.string()}});
}

Words Workspace::launcher(const fs::path& copy, const fs::path& folder) const {
  Words words{current_context().worker, std::string(in_copy_option)};
  for (const auto& hidden : has_mounts_ ? folders_ : std::vector<fs::path>{}) {
    words.insert(words.end(), {copy / hidden.relative_path(), hidden});
  }
  words.insert(words.end(), {"--", folder});
  return words;
}

Ending Workspace::run(const fs::path& copy, const Errand& errand) const {
  const auto own = scratch();
  auto command = launcher(copy, errand.folder);
  // With one date, __DATE__ and __TIME__ cannot make two builds differ.
  command.insert(command.end(), {"CCACHE_DISABLE=1", "SOURCE_DATE_EPOCH=1700000000"});
  for (char** entry = environ; !has_mounts_ && *entry != nullptr; ++entry) {
    if (const auto moved = as_seen(*entry); moved != *entry && !moved.starts_with("PWD=")) {
      command.push_back(moved);
    }
  }
  command.insert(command.end(), errand.command.begin(), errand.command.end());
  fs::create_directories(copy / in_copy(errand.folder));
  std::unique_lock turn(place_mutex_, std::defer_lock);
  std::shared_ptr<void> moving_back;
  if (!has_mounts_) {
    turn.lock();
    fs::rename(copy, place());
    moving_back = {nullptr, [&](void*) { ::rename(place().c_str(), copy.c_str()); }};
  }
  auto ending = watch(command, errand, errand.errors.empty() ? own / "messages" : errand.errors);
  fs::remove_all(own);
  ending.messages = as_original(ending.messages);
  return ending;
}

void run_tool(const Words& command) {
  const auto [failure, output] = run_to_completion(command, std::chrono::hours(1));
  if (!failure.empty()) {
    throw Error("{} fails: {}", command.front(), complaint_in({failure, output}));
  }
}

std::string complaint_in(const Ending& ending) {
  static const Pattern fault("(?i)error|undefined|ulpscope: |not found|No such|No rule");
  auto lines = split(ending.messages, "\n");
  auto first = std::ranges::find_if(lines, [](const std::string& line) {
    return line.size() < 400 && line.find("-Werror ") == line.npos && fault.find(line);
  });
  first = first == lines.end() ? lines.end() - std::min<long>(3, std::ssize(lines)) : first;
  Words shown{ending.failure};
  for (; first != lines.end() && shown.size() < 4; ++first) {
    shown.push_back("  " + first->substr(0, 400));
  }
  return join(shown, "\n");
}

}  // namespace ulpscope::bisect
