#include "src/targets/user_function.h"

#include <algorithm>
#include <cctype>

#include "device/kernel_source.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace ulpscope {
namespace {

/// Otherwise the linker would quietly take the C library's function of that name.
void require_definition(const std::string& file, const std::string& name) {
  const bool is_shared = !file.ends_with(".o") && !file.ends_with(".a");
  const auto listing = run_to_completion({"nm", "--portability", "--defined-only",
                                          is_shared ? "--dynamic" : "--extern-only", "--", file},
                                         std::chrono::minutes(1));
  if (!listing.failure.empty()) {
    throw Error("{}: nm cannot read it as an object file or a library: {}", file,
                excerpt(trim(listing.output)));
  }
  if (std::ranges::none_of(split(listing.output, "\n"), [&](const std::string& line) {
        return line.starts_with(name + " ") || line.starts_with(name + "@@");
      })) {
    throw Error("{} does not define {}; in C++, declare it extern \"C\"", file, name);
  }
}

}  // namespace

std::string read_source(const std::string& file) {
  const auto text = read_file(file, 16 * mebibyte);
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::shared_ptr<const UserFunction> read_user_function(const std::string& file,
                                                       const std::string& name) {
  const auto is_name_part = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_:<>").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (name.empty() || !std::ranges::all_of(name, is_name_part)) {
    throw Error("--function takes a name, not '{}'", excerpt(name));
  }
  if (is_compiled_file(file)) {
    const auto digest = fingerprint(read_file(file, 1024 * mebibyte));
    require_definition(file, name);
    return std::make_shared<UserFunction>(UserFunction{name, file, "// " + digest});
  }
  return std::make_shared<UserFunction>(UserFunction{name, file, read_source(file)});
}

}  // namespace ulpscope
