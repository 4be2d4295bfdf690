#include "device/trace/injected/driver.h"

#include <dlfcn.h>

namespace ulpscope::trace {
namespace {

thread_local int own_calls = 0;

}  // namespace

Symbol in_driver(const char* name) {
  static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  void* address = ::dlsym(library, name);
  if (address == nullptr) {
    throw Failure(std::string("NVIDIA's driver lacks ") + name + "; trace needs 550 or later");
  }
  return {address};
}

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check(int status, const char* doing) {
  if (status != 0) {
    const char* text = "unknown error";
    driver().error_text(status, &text);
    throw Failure(std::string("CUDA reported '") + (text != nullptr ? text : "") +
                  "' when trace went " + doing);
  }
}

OwnCalls::OwnCalls() {
  ++own_calls;
  driver().exchange_capture_mode(&capture_mode_);
}

OwnCalls::~OwnCalls() {
  if (has_changed_context_) {
    driver().set_context(programs_context_);
  }
  driver().exchange_capture_mode(&capture_mode_);
  --own_calls;
}

bool OwnCalls::are_being_made() { return own_calls > 0; }

void OwnCalls::use_context(Handle context) {
  Handle current = nullptr;
  driver().current_context(&current);
  if (current != context) {
    programs_context_ = has_changed_context_ ? programs_context_ : current;
    has_changed_context_ = true;
    check(driver().set_context(context), "to use the stream's context");
  }
}

}  // namespace ulpscope::trace
