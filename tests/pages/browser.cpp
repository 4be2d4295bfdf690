#include "tests/pages/browser.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "support/error.h"
#include "tests/harness.h"

namespace ulpscope::test {
namespace {

/// The ends for reading and writing, numbered above those that the child is to get.
std::pair<FileDescriptor, FileDescriptor> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw Error("no pipe: {}", system_message());
  }
  const auto raised = [](const FileDescriptor& end) {
    return FileDescriptor(::fcntl(end.number(), F_DUPFD_CLOEXEC, 10));
  };
  return {raised(FileDescriptor(ends[0])), raised(FileDescriptor(ends[1]))};
}

}  // namespace

Browser::Browser() {
  auto [their_commands, commands] = make_pipe();
  auto [replies, their_replies] = make_pipe();
  commands_ = std::move(commands);
  replies_ = std::move(replies);
  const FileDescriptor nowhere(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  // The sandbox cannot start as root, as in a container. Only our own pages are opened.
  process_ = std::make_unique<Process>(
      std::vector<std::string>{
          "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
          "--remote-debugging-pipe", "--disable-background-networking",
          "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + profile_.path().string()},
      std::vector<Process::Redirection>{{nowhere.number(), STDERR_FILENO},
                                        {their_commands.number(), 3},
                                        {their_replies.number(), 4}});
  const auto tab = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
  session_ = call("Target.attachToTarget", {{"targetId", tab}, {"flatten", true}})["sessionId"];
  for (const char* domain : {"Page", "Runtime", "Log", "Network"}) {
    call(std::string(domain) + ".enable");
  }
}

Browser::~Browser() {
  commands_ = FileDescriptor();  // Chromium ends when its pipe closes.
  process_->wait();
}

Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> bytes{};
    const bool is_ready =
        wait_until_readable(replies_, std::chrono::steady_clock::now() + std::chrono::minutes(2));
    const auto count = is_ready ? ::read(replies_.number(), bytes.data(), bytes.size()) : 0;
    if (count <= 0) {
      throw Error("Chromium does not answer");
    }
    unread_.append(bytes.data(), static_cast<std::size_t>(count));
  }
  auto message = Json::parse(unread_.c_str());
  unread_.erase(0, unread_.find('\0') + 1);
  const auto event = message.value("method", "");
  has_loaded_ = has_loaded_ || event == "Page.loadEventFired";
  const bool asks_for_more = event == "Network.requestWillBeSent" &&
                             message["params"]["type"] != "Document" &&
                             !message["params"]["request"].value("url", "").starts_with("data:");
  if (asks_for_more || event == "Log.entryAdded" || event == "Runtime.consoleAPICalled" ||
      event == "Runtime.exceptionThrown" || event == "Page.javascriptDialogOpening") {
    complaints_.push_back(message.dump());
  }
  return message;
}

Json Browser::call(const std::string& method, const Json& parameters) {
  Json request{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) {
    request["sessionId"] = session_;
  }
  commands_.write(request.dump() + '\0', "Chromium");
  for (;;) {
    if (auto reply = receive(); reply.value("id", 0) == last_id_) {
      if (reply.contains("error") || reply["result"].contains("exceptionDetails")) {
        throw Error("{} failed: {}", request.dump(), reply.dump());
      }
      return reply["result"];
    }
  }
}

void Browser::open(const std::string& path, int width) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 900}, {"deviceScaleFactor", 1}, {"mobile", false}});
  has_loaded_ = false;
  call("Page.navigate", {{"url", "file://" + std::filesystem::absolute(path).string()}});
  while (!has_loaded_) {
    receive();
  }
}

Json Browser::value_of(const std::string& script) {
  return call(
      "Runtime.evaluate",
      {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}})["result"]["value"];
}

void Browser::drag(const std::string& selector, double from, double to) {
  const auto box =
      value_of(fmt::format("{{ const it = document.querySelector({}); it.scrollIntoView({{block: "
                           "'center'}}); it.getBoundingClientRect().toJSON() }}",
                           Json(selector).dump()));
  for (const auto& [type, place] :
       {std::pair{"mousePressed", from}, {"mouseMoved", to}, {"mouseReleased", to}}) {
    call("Input.dispatchMouseEvent",
         {{"type", type},
          {"button", "left"},
          {"clickCount", 1},
          {"x", box["x"].get<double>() + place * box["width"].get<double>()},
          {"y", box["y"].get<double>() + box["height"].get<double>() / 2}});
  }
}

}  // namespace ulpscope::test
