#include "src/arrays/text/spool.h"

#include "src/arrays/layout.h"

namespace ulpscope {

std::size_t Spool::add_list() {
  lists_.emplace_back();
  return lists_.size() - 1;
}

void Spool::write_out() {
  if (!file_) {
    file_ = Storage::temporary();
  }
  auto end = file_->size();
  for (List& list : lists_) {
    if (!list.tail.empty()) {
      file_->write(end, list.tail.size(), list.tail.data());
      list.offsets.push_back(end);
      list.starts.push_back(list.starts.back() + list.tail.size());
      end += list.tail.size();
      std::string().swap(list.tail);
    }
  }
  in_memory_ = 0;
}

void Spool::read(std::size_t list, std::uint64_t first, std::size_t count, std::byte* into) const {
  const List& own = lists_[list];
  const auto written = own.starts.back();
  const auto in_file = std::min<std::uint64_t>(count, written - std::min(first, written));
  for_each_stretch(own.starts, first, in_file,
                   [&](std::size_t piece, std::uint64_t skip, std::size_t done, std::size_t bytes) {
                     file_->read(own.offsets[piece] + skip, bytes, into + done);
                   });
  if (in_file < count) {
    own.tail.copy(reinterpret_cast<char*>(into + in_file), count - in_file,
                  first + in_file - written);
  }
}

std::function<Reader()> spool_reader(std::shared_ptr<const Spool> spool, std::size_t list,
                                     std::size_t item_bytes) {
  return [=]() -> Reader {
    return [=](std::uint64_t first, std::size_t count, std::byte* into) {
      spool->read(list, first * item_bytes, count * item_bytes, into);
    };
  };
}

}  // namespace ulpscope
