#include "src/commands/common/findings.h"

#include <algorithm>

namespace ulpscope {

std::vector<std::string> sentences_of(const std::vector<Finding>& findings) {
  std::vector<std::string> sentences(findings.size());
  std::ranges::transform(findings, sentences.begin(), &Finding::sentence);
  return sentences;
}

}  // namespace ulpscope
