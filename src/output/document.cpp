#include "src/output/document.h"

#include <algorithm>

namespace ulpscope {

Blocks::Blocks() = default;
Blocks::Blocks(std::vector<Block> blocks) : vector(std::move(blocks)) {}
Blocks::Blocks(const Blocks& other) = default;
Blocks::Blocks(Blocks&& other) noexcept = default;
Blocks& Blocks::operator=(const Blocks& other) = default;
Blocks& Blocks::operator=(Blocks&& other) noexcept = default;
Blocks::~Blocks() = default;

void Sheet::head(const std::string& heading) {
  const auto last =
      std::find_if(rows.rbegin(), rows.rend(), [](const auto& row) { return row.size() == 1; });
  if (last == rows.rend() || last->front().text != heading) {
    rows.push_back({heading});
  }
}

void Sheet::drop_column(std::size_t column) {
  const auto drop_from = [&](auto& items) {
    if (column < items.size()) {
      items.erase(items.begin() + static_cast<std::ptrdiff_t>(column));
    }
  };
  drop_from(alignments);
  drop_from(header);
  drop_from(short_header);
  std::ranges::for_each(rows, drop_from);
}

void Sheet::drop_empty_columns() {
  for (auto column = alignments.size(); column-- > 1;) {
    if (std::ranges::all_of(rows, [&](const std::vector<Cell>& row) {
          return column >= row.size() || row[column].text.empty();
        })) {
      drop_column(column);
    }
  }
}

std::vector<Block> Section::all_blocks() const {
  std::vector<Block> all(blocks.begin(), blocks.end());
  if (make_blocks) {
    for (Block& block : make_blocks()) {
      all.push_back(std::move(block));
    }
  }
  return all;
}

Statement on_page_only(Tone tone, std::string text) {
  return {tone, std::move(text), {}, {}, Shown::page_only};
}

Statement with_list(Statement statement, std::vector<Statement> items, std::size_t most) {
  Section list{"", {}, Shown::open, most};
  for (Statement& item : items) {
    list.blocks.emplace_back(std::move(item));
  }
  statement.evidence.emplace_back(std::move(list));
  return statement;
}

Card next_step(std::string sentence, std::string command) {
  return {"", {std::move(sentence)}, {}, std::move(command)};
}

Section deferred(std::string title, Shown shown, std::function<std::vector<Block>()> make_blocks) {
  return {std::move(title), {}, shown, no_limit, std::move(make_blocks)};
}

}  // namespace ulpscope
