#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace ulpscope::sweep {

/// One of the processes among which a sweep is divided: a shard, or a rank of MPI.
struct Part {
  std::size_t index = 0;
  std::size_t count = 1;
  // Among the ranks that share a machine, and so its devices.
  std::size_t local_index = 0;
  std::size_t local_count = 1;

  /// The blocks, out of `total`, that fall to this part, in order. They come in stripes from all
  /// over the range, since some regions of a function cost many times what others do.
  std::vector<std::size_t> blocks_of(std::size_t total) const;
};

inline constexpr std::size_t most_shards = 65536;

/// Reads I/N, where I runs from 1 to N.
Part parse_shard(const std::string& text);

}  // namespace ulpscope::sweep
