#include "src/program/source/openmp.h"

#include <algorithm>

#include "src/program/source/c_tokens.h"

namespace ulpscope {
namespace {

/// The last token of the statement that begins at `index`.
std::size_t end_of_statement(const std::vector<CToken>& tokens, std::size_t index) {
  for (; index < tokens.size(); ++index) {
    if (tokens[index].is_in_directive) {
      continue;
    }
    const bool is_block = tokens[index] == "{";
    if (is_block || tokens[index] == "(") {
      index = closing_bracket(tokens, index);
    }
    if (index + 1 >= tokens.size() ||
        ((is_block || tokens[index] == ";") && tokens[index + 1] != "else")) {
      break;
    }
  }
  return std::min(index, tokens.size() - 1);
}

}  // namespace

bool asks_about_openmp(const std::string& source) {
  int depth = 0;
  return std::ranges::any_of(c_tokens(source), [&](const CToken& token) {
    depth += (token == "{" ? 1 : 0) - (token == "}" ? 1 : 0);
    return depth > 0 && (token == "_OPENMP" || token.text.starts_with("omp_"));
  });
}

std::vector<OpenMpRegion> openmp_regions(const std::string& source) {
  const auto tokens = c_tokens(source);
  const auto line_of = [&](std::size_t index) {
    return static_cast<std::uint32_t>(1 +
                                      std::count(source.data(), tokens[index].text.data(), '\n'));
  };
  std::vector<OpenMpRegion> regions;
  for (std::size_t index = 0, depth = 0; index + 1 < tokens.size(); ++index) {
    depth += tokens[index] == "{" ? 1 : 0;
    depth -= tokens[index] == "}" && depth != 0 ? 1 : 0;
    if (depth == 0 || tokens[index] != "pragma" || tokens[index + 1] != "omp") {
      continue;
    }
    bool combines = false;
    std::size_t next = index;
    for (; next < tokens.size() && tokens[next].is_in_directive; ++next) {
      combines = combines || tokens[next] == "reduction" || tokens[next] == "atomic" ||
                 tokens[next] == "critical";
    }
    regions.push_back({line_of(index), line_of(end_of_statement(tokens, next)), combines});
  }
  return regions;
}

}  // namespace ulpscope
