#include <algorithm>

#include "src/arrays/readers.h"
#include "support/error.h"
#include "support/text.h"

namespace ulpscope {

std::vector<Array> read_npz(const std::vector<ZipMember>& members, const ReadOptions& options) {
  std::vector<Array> arrays;
  for (const ZipMember& member : members) {
    refuse_too_many(arrays.size());
    if (member.name.ends_with(".pkl")) {
      throw Error("holds the pickle {}, which is refused; save .npz or safetensors",
                  excerpt(member.name));
    }
    if (!member.name.ends_with(".npy")) {
      arrays.push_back(unreadable_array(member.name, "a member that is not .npy"));
      continue;
    }
    const auto name = member.name.substr(0, member.name.size() - 4);
    try {
      const auto head =
          member.head(std::max(npy_header_size(member.head(npy_prefix_size)), npy_prefix_size));
      std::ranges::move(read_npy(name, head, member.size, member.open, options),
                        std::back_inserter(arrays));
    } catch (const Error& error) {
      arrays.push_back({.name = name, .defect = excerpt(member.name) + ": " + error.what()});
    }
  }
  return arrays;
}

}  // namespace ulpscope
