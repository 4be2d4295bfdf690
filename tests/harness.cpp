#include "tests/harness.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>

#include "src/commands/common/result_words.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope::test {

Running::Running(const Words& arguments, const Words& settings) {
  const auto create = [&](const char* name) {
    return FileDescriptor(
        ::open((folder_.path() / name).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  };
  const auto out = create("out");
  const auto err = create("err");
  Words command{build_folder() / "ulpscope"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const std::vector<Process::Redirection> redirections{{out.number(), STDOUT_FILENO},
                                                       {err.number(), STDERR_FILENO}};
  process_ = std::make_unique<Process>(command, redirections, settings);
}

void Running::send(int signal) const { ::kill(process_->id(), signal); }

Finished Running::finish() {
  constexpr std::string_view exited = "exit status ";
  const auto ending = process_->wait();
  Finished finished{ending.empty() ? 0 : -1, read_file(folder_.path() / "out"),
                    read_file(folder_.path() / "err"), nullptr};
  if (ending.starts_with(exited)) {
    finished.status = std::stoi(ending.substr(exited.size()));
  }
  if (finished.out.starts_with('{')) {
    finished.record = Json::parse(finished.out);
  }
  return finished;
}

Finished run(const Words& arguments, const Words& settings) {
  return Running(arguments, settings).finish();
}

Finished run_json(const std::string& words, const Words& more, const Words& settings) {
  auto arguments = split(words);
  arguments.insert(arguments.end(), more.begin(), more.end());
  arguments.insert(arguments.end(), {"--json", "-"});
  return run(arguments, settings);
}

testing::AssertionResult is_refused(const Finished& finished, const std::string& message) {
  if (finished.status == 2 && finished.err.find(message) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "wanted status 2 and '" << message << "', got status "
                                     << finished.status << " and: " << finished.err;
}

std::string subject_of(const Json& result) {
  return describe_subject(result.at("op"), result.at("format"), result.at("rounding"));
}

const Json& result_for(const Json& record, const std::string& target, const std::string& subject) {
  for (const auto& result : record.at("results")) {
    if (result.at("target") == target && subject_of(result) == subject) {
      return result;
    }
  }
  throw Error("no result for {} {}; skipped: {}", target, subject, record.at("skipped").dump());
}

Names kinds_in(const Json& result) {
  Names kinds;
  for (const auto& deviation : result.at("deviations")) {
    kinds.insert(deviation.at("kind").get<std::string>());
  }
  return kinds;
}

const Json& deviation_in(const Json& result, const std::string& kind) {
  for (const auto& deviation : result.at("deviations")) {
    if (deviation.at("kind") == kind) {
      return deviation;
    }
  }
  throw Error("no {} in {}", kind, result.dump());
}

Names undocumented_in(const Json& record) {
  Names found;
  for (const auto& result : record.at("results")) {
    for (const auto& deviation : result.at("deviations")) {
      if (deviation.at("documented") != true) {
        found.insert(fmt::format("{} {}: {}", result.at("target").get<std::string>(),
                                 subject_of(result), deviation.at("kind").get<std::string>()));
      }
    }
  }
  return found;
}

std::string Scratch::write(const std::string& name, const std::string& contents) const {
  write_file(path(name), contents);
  return path(name);
}

std::string Scratch::write_script(const std::string& name, const std::string& commands) const {
  auto script = write(name, "#!/bin/bash\n" + commands + "\n");
  std::filesystem::permissions(script, std::filesystem::perms::owner_all);
  return script;
}

}  // namespace ulpscope::test
