#include "src/arrays/text/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

Pattern::Pattern(std::string_view source) {
  int failure = 0;
  std::size_t place = 0;
  pcre2_code* code = pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(), 0,
                                   &failure, &place, nullptr);
  if (code == nullptr) {
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(failure, message.data(), message.size());
    throw Error("'{}', at character {}: {}", excerpt(source), place,
                reinterpret_cast<const char*>(message.data()));
  }
  code_.reset(code, pcre2_code_free);
  pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
}

std::optional<std::string_view> Pattern::find(std::string_view text, std::size_t start) const {
  thread_local const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> scratch(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const int outcome = pcre2_match(static_cast<const pcre2_code*>(code_.get()),
                                  reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), start, 0,
                                  scratch.get(), nullptr);
  if (outcome == PCRE2_ERROR_NOMATCH) {
    return std::nullopt;
  }
  if (outcome < 0) {
    throw Error("takes too long on '{}'", excerpt(text));
  }
  const std::size_t* ends = pcre2_get_ovector_pointer(scratch.get());
  return text.substr(ends[0], ends[1] - ends[0]);
}

}  // namespace ulpscope
