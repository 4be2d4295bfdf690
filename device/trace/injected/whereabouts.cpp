#include "device/trace/injected/whereabouts.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "device/trace/injected/driver.h"
#include "device/trace/log_format.h"

namespace ulpscope::trace {
namespace {

struct OpenRange {
  std::string text;
  bool has_domain;
};

// Never destroyed, since a program's destructors may still launch kernels.
thread_local auto& open_list = *new std::vector<OpenRange>;
thread_local auto& ranges = *new std::string;

int after_change() {
  ranges.clear();
  for (const auto& [text, has_domain] : open_list) {
    // NCCL closes some of its ranges through an extension of NVTX, unseen.
    if (!has_domain || !text.starts_with("nccl")) {
      ranges += (ranges.empty() ? "" : " > ") + text;
    }
  }
  return static_cast<int>(open_list.size());
}

int push(const char* text, bool has_domain) {
  open_list.push_back({text != nullptr ? text : "?", has_domain});
  return after_change() - 1;
}

int push_text(const char* text) { return push(text, false); }

int push_wide_text(const wchar_t* text) {
  std::string narrow;
  for (; text != nullptr && *text != 0; ++text) {
    narrow += *text < 128 ? static_cast<char>(*text) : '?';
  }
  return push_text(narrow.c_str());
}

const char* text_of(const cuda::NvtxEvent* event) {
  const bool has_text = event != nullptr && (event->message_type == cuda::nvtx_ascii ||
                                             event->message_type == cuda::nvtx_registered);
  return has_text ? event->message : nullptr;
}

int pop_last(bool has_domain) {
  const auto last = std::find_if(open_list.rbegin(), open_list.rend(), [&](const OpenRange& one) {
    return one.has_domain == has_domain;
  });
  if (last == open_list.rend()) {
    return -1;
  }
  open_list.erase(std::next(last).base());
  return after_change();
}

int push_event(const cuda::NvtxEvent* event) { return push(text_of(event), false); }
int pop() { return pop_last(false); }
int push_in_domain(Handle /*domain*/, const cuda::NvtxEvent* event) {
  return push(text_of(event), true);
}
int pop_in_domain(Handle /*domain*/) { return pop_last(true); }

/// The handle is a lasting copy of the text.
const char* register_text(Handle /*domain*/, const char* text) {
  static std::mutex mutex;
  static auto& texts = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return texts.insert(text != nullptr ? text : "").first->c_str();
}

std::string file_and_address(void* call) {
  Dl_info symbol{};
  void* found = nullptr;
  if (::dladdr1(call, &symbol, &found, RTLD_DL_LINKMAP) == 0) {
    return "";
  }
  const auto& file = *static_cast<const link_map*>(found);
  std::array<char, PATH_MAX> path{};
  if (::realpath(*file.l_name != 0 ? file.l_name : "/proc/self/exe", path.data()) == nullptr) {
    return "";
  }
  // A return address lies just after the call.
  return std::string(path.data()) + "\t" +
         std::to_string(reinterpret_cast<Address>(call) - 1 - file.l_addr) + "\n";
}

/// Null if this thread runs no Python.
void* python_state() {
  void* (*const own_state)() = Symbol{::dlsym(RTLD_DEFAULT, "PyGILState_GetThisThreadState")};
  return own_state == nullptr ? nullptr : own_state();
}

/// As Python's faulthandler writes it, which needs no lock.
std::string python_stack() {
  void (*const dump)(int, void*) = Symbol{::dlsym(RTLD_DEFAULT, "_Py_DumpTraceback")};
  if (dump == nullptr || python_state() == nullptr) {
    return "";
  }
  const int file = ::memfd_create("stack", MFD_CLOEXEC);
  dump(file, python_state());
  std::string text(1 << 13, '\0');
  text.resize(std::max<ssize_t>(::pread(file, text.data(), text.size(), 0), 0));
  ::close(file);
  return text;
}

}  // namespace

std::string call_stack() {
  static auto& places = *new std::map<void*, std::string>;  // dladdr is slow in a large library.
  std::array<void*, 40> calls{};
  const int count = ::backtrace(calls.data(), calls.size());
  std::string text;
  for (int index = 0; index < count; ++index) {
    const auto [place, is_new] = places.try_emplace(calls[index]);
    if (is_new) {
      place->second = file_and_address(calls[index]);
    }
    text += place->second;
  }
  return text + python_stack();
}

bool is_thread_of_library() { return ::gettid() != ::getpid() && python_state() == nullptr; }

std::uint32_t thread_number() {
  thread_local const bool is_lent =
      is_thread_of_library() && ::dlsym(RTLD_DEFAULT, "Py_IsInitialized") != nullptr;
  thread_local const std::uint32_t number = ::gettid() | (is_lent ? of_library : 0);
  return number;
}

const std::string& open_ranges() { return ranges; }

}  // namespace ulpscope::trace

/// Each library that uses NVTX calls this once, to have its table of functions filled in.
extern "C" int InitializeInjectionNvtx2(const void* (*export_table)(std::uint32_t)) {
  using namespace ulpscope::trace;
  const auto* callbacks =
      static_cast<const cuda::NvtxCallbacks*>(export_table(cuda::nvtx_callbacks));
  const auto set = [&](int module, unsigned number, auto* function) {
    void*** table = nullptr;
    if (unsigned size = 0; callbacks != nullptr &&
                           callbacks->table_of(module, &table, &size) != 0 && number < size &&
                           table[number] != nullptr) {
      *table[number] = reinterpret_cast<void*>(function);
    }
  };
  set(cuda::nvtx_core, cuda::nvtx_push_event, push_event);
  set(cuda::nvtx_core, cuda::nvtx_push_text, push_text);
  set(cuda::nvtx_core, cuda::nvtx_push_wide_text, push_wide_text);
  set(cuda::nvtx_core, cuda::nvtx_pop, pop);
  set(cuda::nvtx_domains, cuda::nvtx_domain_push, push_in_domain);
  set(cuda::nvtx_domains, cuda::nvtx_domain_pop, pop_in_domain);
  set(cuda::nvtx_domains, cuda::nvtx_register_text, register_text);
  return 1;
}
