#include "src/commands/sweep/checkpoint.h"

#include <algorithm>
#include <fstream>
#include <span>
#include <utility>

#include "device/cache.h"
#include "src/output/json.h"
#include "support/context.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"

namespace ulpscope::sweep {

using filter::BlockSummary;

namespace {

constexpr std::chrono::seconds interval{5};

template <class To, class From>
std::vector<std::vector<To>> same_bytes(const std::vector<std::vector<From>>& lists) {
  std::vector<std::vector<To>> all;
  for (const auto& list : lists) {
    const auto to = std::as_writable_bytes(
        std::span(all.emplace_back(std::span(list).size_bytes() / sizeof(To))));
    std::ranges::copy(std::as_bytes(std::span(list)).first(to.size()), to.begin());
  }
  return all;
}

std::filesystem::path path_in_cache(const std::string& run) {
  const auto folder = cache_folder();
  return folder.empty() ? folder : folder / (run + ".checkpoint");
}

/// Of the bytes as they are stored, which a later version would not write the same. `header` is the
/// line with an empty checksum.
std::string file_checksum(const std::string& header, std::string_view blocks) {
  return fingerprint(header + fingerprint(blocks));
}

}  // namespace

std::vector<std::vector<std::uint64_t>> words_of(
    const std::vector<std::vector<BlockSummary>>& summaries) {
  return same_bytes<std::uint64_t>(summaries);
}

std::vector<std::vector<BlockSummary>> summaries_in(
    const std::vector<std::vector<std::uint64_t>>& words) {
  return same_bytes<BlockSummary>(words);
}

Checkpoint::Checkpoint(const std::string& path, std::string run, std::function<std::string()> code)
    : path_(path.empty() ? path_in_cache(run) : std::filesystem::path(path)),
      was_named_(!path.empty()),
      run_(std::move(run)),
      code_(std::move(code)) {}

void Checkpoint::start_afresh() const {
  if (std::error_code ignored; !was_named_ || !std::filesystem::is_regular_file(path_, ignored)) {
    return;
  }
  // A checkpoint that is empty or cut short may be replaced too.
  const auto line = header_as_line({});
  const auto opening = line.substr(0, line.find("\"run\""));
  std::string start(opening.size(), '\0');
  std::ifstream file(path_);
  start.resize(static_cast<std::size_t>(file.read(start.data(), std::ssize(start)).gcount()));
  if (!file.is_open() || !opening.starts_with(start)) {
    throw Error("{} is no checkpoint, and would be lost; give --checkpoint another file",
                path_.string());
  }
}

void Checkpoint::resume() {
  if (std::error_code ignored; !std::filesystem::exists(path_, ignored)) {
    return;
  }
  const auto text = read_file(path_, 1024 * mebibyte);
  try {
    const auto line_end = std::min(text.find('\n'), text.size());
    auto line = text.substr(0, line_end);
    if (heading_of(line).command != CheckpointHeader{}.command) {
      throw Error("is not a checkpoint of ulpscope sweep");
    }
    auto header = header_from_line(line);
    auto rest = std::string_view(text).substr(std::min(line_end + 1, text.size()));
    line.erase(std::min(line.find(header.checksum), line.size()), header.checksum.size());
    if (header.checksum != file_checksum(line + "\n", rest)) {
      throw Error("is damaged or cut short");
    }
    if (header.run != run_) {
      throw Error("belongs to a sweep with other options, source, compilers or hardware");
    }
    if (header.code && *header.code != code_()) {
      if (!was_named_) {
        warn("the compiled code has changed since the last checkpoint, so the sweep starts afresh");
        return;
      }
      throw Error(
          "belongs to other compiled code: a header, a library, the compiler or ulpscope has "
          "changed");
    }
    if (!header.code && !code_().empty()) {
      warn(fmt::format(
          "{} does not say which code it ran, so a change to a header or a library since "
          "then cannot be noticed",
          path_.string()));
    }
    for (auto& [function, outcome, blocks] : header.entries) {
      auto& progress = functions_[function] = {std::move(outcome), {}};
      for (const auto count : blocks) {
        auto& summaries = progress.summaries.emplace_back(
            std::min<std::size_t>(count, rest.size() / sizeof(BlockSummary)));
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(summaries.data()),
                                     summaries.size() * sizeof(BlockSummary)));
      }
    }
  } catch (const Error& error) {
    throw Error("{}: {}; leave out --resume to start afresh", path_.string(), error.what());
  }
}

FunctionProgress Checkpoint::progress_of(const std::string& function) {
  const std::lock_guard lock(mutex_);
  const auto found = functions_.find(function);
  return found == functions_.end() ? FunctionProgress{} : found->second;
}

bool Checkpoint::is_due() const {
  const std::lock_guard lock(mutex_);
  return std::chrono::steady_clock::now() - last_saved_ >= interval;
}

void Checkpoint::update(const std::string& function, FunctionProgress progress) {
  {
    const std::lock_guard lock(mutex_);
    functions_[function] = std::move(progress);
  }
  if (is_due()) {
    save();
  }
}

void Checkpoint::save() {
  const std::lock_guard lock(mutex_);
  try {
    write();
    failure_.clear();
  } catch (const Error& error) {
    if (was_named_ && failure_.empty()) {
      warn(fmt::format("{}; the sweep goes on", error.what()));
    }
    failure_ = error.what();
  }
  last_saved_ = std::chrono::steady_clock::now();
}

void Checkpoint::report_failure(bool was_interrupted, std::vector<std::string>& shortfalls) const {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty() && was_interrupted) {
    shortfalls.back() = "interrupted, and the progress could not be saved: " + failure_;
  } else if (!failure_.empty() && was_named_) {
    shortfalls.push_back(failure_);
  }
}

void Checkpoint::write() {
  if (path_.empty()) {
    throw Error("there is no cache folder; give --checkpoint FILE");
  }
  CheckpointHeader header{.run = run_, .checksum = "", .entries = {}};
  if (auto code = code_(); !code.empty()) {
    header.code = std::move(code);
  }
  std::string blocks;
  for (const auto& [function, progress] : functions_) {
    auto& entry = header.entries.emplace_back(CheckpointEntry{function, progress.outcome, {}});
    for (const auto& summaries : progress.summaries) {
      entry.blocks.push_back(summaries.size());
      blocks.append(reinterpret_cast<const char*>(summaries.data()),
                    summaries.size() * sizeof(BlockSummary));
    }
  }
  header.checksum = file_checksum(header_as_line(header), blocks);
  write_file(path_, header_as_line(header) + blocks);
}

void Checkpoint::close() {
  if (std::error_code ignored; !was_named_) {
    std::filesystem::remove(path_, ignored);
  } else {
    save();
  }
}

}  // namespace ulpscope::sweep
