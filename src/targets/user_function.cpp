#include "src/targets/user_function.h"

#include <algorithm>
#include <cctype>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {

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
  return std::make_shared<UserFunction>(UserFunction{name, file, read_source(file)});
}

}  // namespace ulpscope
