#include "vectors/text_rows.h"

#include <algorithm>

#include "support/context.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ulpscope {

void for_each_row(
    const std::filesystem::path& path, std::size_t longest_line,
    const std::function<void(const std::vector<std::string>&, std::uint32_t)>& visit) {
  constexpr std::string_view separators = " \t,;|\"";
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  const auto contents = read_file(path);
  if (contents.find('\0') != std::string::npos) {
    throw Error("{}: is binary or UTF-16; save it as UTF-8 text", path.string());
  }
  std::string_view rest = contents;
  rest.remove_prefix(rest.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  for (std::uint32_t number = 1; !rest.empty(); ++number) {
    throw_if_interrupted();
    const auto line =
        rest.substr(0, std::ranges::find_first_of(rest, std::string_view("\r\n")) - rest.begin());
    rest.remove_prefix(line.size());
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
    try {
      const auto data = line.substr(0, line.find('#'));
      if (data.size() > longest_line) {
        throw Error("the line is longer than the limit of {} bytes", longest_line);
      }
      if (const auto fields = split(data, separators); !fields.empty()) {
        visit(fields, number);
      }
    } catch (const Error& error) {
      throw Error("{}:{}: {}", path.string(), number, error.what());
    }
  }
}

}  // namespace ulpscope
