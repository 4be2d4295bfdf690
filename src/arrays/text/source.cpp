#include "src/arrays/text/source.h"

#include <atomic>
#include <numeric>

#include "src/arrays/layout.h"
#include "support/context.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr std::size_t longest_line = 16 * mebibyte;
constexpr std::size_t most_text_in_memory = 8 * mebibyte;

}  // namespace

TextSource::TextSource(SharedStorage file, const std::vector<std::string>& ignore)
    : file_(std::move(file)), size_(file_->size()) {
  try {
    for (const auto& pattern : ignore) {
      ignored_.emplace_back(pattern);
    }
  } catch (const Error& error) {
    throw Error("--ignore {}", error.what());
  }
  const auto head = file_->bytes(0, mebibyte / 4);
  line_end_ = head.find('\n') == head.npos && head.find('\r') != head.npos ? '\r' : '\n';
  // A chunk of a wide table should hold enough rows for reading one column to be worth the call.
  const auto line_bytes =
      head.size() / (1 + static_cast<std::size_t>(std::ranges::count(head, line_end_)));
  chunk_bytes_ = std::clamp(256 * line_bytes, mebibyte / 4, most_text_in_memory / 2);
}

TextSource TextSource::edited(Edit edit) const {
  TextSource view = *this;
  view.edit_ = std::move(edit);
  return view;
}

bool TextSource::is_ignored(std::string_view line) const {
  try {
    return std::ranges::any_of(
        ignored_, [&](const Pattern& pattern) { return pattern.find(line).has_value(); });
  } catch (const Error& error) {
    throw Error("a pattern of --ignore {}", error.what());
  }
}

std::uint64_t TextSource::for_each_line(std::size_t chunk, const Visit& visit) const {
  // The byte before the chunk says whether a line starts with it.
  const std::uint64_t start = chunk * chunk_bytes_ - (chunk > 0 ? 1 : 0);
  const std::size_t own = std::min<std::uint64_t>((chunk + 1) * chunk_bytes_, size_) - start;
  auto text = file_->bytes(start, own + 4096);
  std::size_t position = text.starts_with("\xef\xbb\xbf") ? 3 : 0;
  if (chunk > 0) {
    position = std::min(text.find(line_end_), own) + 1;
  }
  std::uint64_t count = 0;
  while (position < own) {
    auto end = text.find(line_end_, position);
    while (end == text.npos && start + text.size() < size_) {
      if (text.size() - position > longest_line) {
        throw Error("the line at byte {} is longer than the limit of {} MiB", start + position,
                    longest_line / mebibyte);
      }
      const auto searched = text.size();
      text += file_->bytes(start + searched, chunk_bytes_);
      end = text.find(line_end_, searched);
    }
    auto line = std::string_view(text).substr(position, end - position);
    position += line.size() + 1;
    line.remove_suffix(line.ends_with('\r') ? 1 : 0);
    if ((ignored_.empty() || !is_ignored(line)) &&
        !(edit_ ? visit(edit_(line, {chunk, count}), count) : visit(line, count))) {
      break;
    }
    ++count;
  }
  return count;
}

void Flaws::merge(const Flaws& other) {
  count += other.count;
  if (other.first && (!first || other.first->chunk < first->chunk)) {
    first = other.first;
  }
}

ParsedText::ParsedText(TextSource source, const ReadOptions& options,
                       const std::function<Chunk(std::size_t, Cells&)>& parse)
    : source_(std::move(source)),
      format_(&Cells(options.format).format()),
      offsets_(source_.chunks()),
      kept_places_(offsets_.size()),
      first_items_(offsets_.size() + 1),
      first_lines_(offsets_.size() + 1) {
  if (options.progress != nullptr) {
    options.progress->begin("reading text", offsets_.size());
  }
  std::atomic<std::uint64_t> written = 0;
  std::atomic<std::size_t> last_wanted = SIZE_MAX;
  const auto threads =
      std::min<std::size_t>(options.threads == 0 ? available_cores() : options.threads,
                            most_text_in_memory / source_.chunk_bytes());
  run_in_parallel(offsets_.size(), static_cast<unsigned>(threads), [&](std::size_t index) {
    if (index > last_wanted) {
      return;
    }
    Cells cells(options.format);
    cells.reserve(source_.chunk_bytes() / 8);
    const Chunk chunk = parse(index, cells);
    if (chunk.is_last) {
      last_wanted = index;
    }
    first_items_[index + 1] = chunk.items;
    first_lines_[index + 1] = chunk.lines;
    const auto bytes = cells.size() * cells.cell_bytes();
    const auto place_bytes = chunk.last_places.size() * sizeof(ItemPlace);
    kept_places_[index] = chunk.last_places.size();
    offsets_[index] = written.fetch_add(place_bytes + bytes) + place_bytes;
    cells_->write(offsets_[index] - place_bytes, place_bytes, chunk.last_places.data());
    cells_->write(offsets_[index], bytes, cells.data());
    if (options.progress != nullptr) {
      options.progress->advance();
    }
  });
  throw_if_interrupted();
  std::partial_sum(first_items_.begin(), first_items_.end(), first_items_.begin());
  std::partial_sum(first_lines_.begin(), first_lines_.end(), first_lines_.begin());
}

void ParsedText::read_rows(std::uint64_t width, std::uint64_t first, std::size_t count,
                           std::byte* into) const {
  const auto size = format_->storage_bytes();
  for (const auto end = first + count; first < end;) {
    const auto chunk = piece_at(first_items_, first / width);
    const auto length = std::min(end, first_items_[chunk + 1] * width) - first;
    cells_->read(offsets_[chunk] + (first - first_items_[chunk] * width) * size, length * size,
                 into);
    first += length;
    into += length * size;
  }
}

void ParsedText::read_column(std::uint64_t column, std::size_t bytes, std::uint64_t first,
                             std::size_t count, std::byte* into) const {
  const auto size = format_->storage_bytes();
  std::vector<std::byte> wide(bytes < size ? count * size : 0);
  std::byte* cells = bytes < size ? wide.data() : into;
  for_each_stretch(
      first_items_, first, count,
      [&](std::size_t chunk, std::uint64_t skip, std::size_t done, std::size_t length) {
        const auto rows = first_items_[chunk + 1] - first_items_[chunk];
        cells_->read(offsets_[chunk] + (column * rows + skip) * size, length * size,
                     cells + done * size);
      });
  for (std::size_t index = 0; bytes < size && index < count; ++index) {
    std::memcpy(into + index * bytes, cells + index * size, bytes);
  }
}

std::pair<std::size_t, std::uint64_t> ParsedText::find(std::uint64_t item) const {
  const auto chunk = piece_at(first_items_, item);
  return {chunk, item - first_items_[chunk]};
}

std::optional<Place> ParsedText::kept_place(std::uint64_t item) const {
  const auto chunk = piece_at(first_items_, item);
  const auto from_end = first_items_[chunk + 1] - item;
  if (from_end > kept_places_[chunk]) {
    return std::nullopt;
  }
  ItemPlace place{};
  cells_->read(offsets_[chunk] - from_end * sizeof place, sizeof place, &place);
  return Place{line_number(chunk, place.preceding), place.column};
}

std::string ParsedText::describe(const Flaws& flaws) const {
  if (!flaws.first) {
    return "";
  }
  const Flaw& flaw = *flaws.first;
  return fmt::format(":{}{}: {}{}", line_number(flaw.chunk, flaw.preceding),
                     flaw.column > 0 ? fmt::format(":{}", flaw.column) : "", flaw.message,
                     flaws.count > 1
                         ? fmt::format(" ({} unreadable fields in all)", with_commas(flaws.count))
                         : "");
}

std::string unreadable_field(std::string_view text, bool is_number, const Format& format) {
  std::string reason = "it is no number, though others in its column are";
  if (is_number) {
    reason = fmt::format("{} has no such value; state a wider type with --format", format.name);
  } else if (text.starts_with('*')) {
    reason =
        "Fortran prints asterisks for a number too wide for its field; if these are decoration, "
        "--ignore '\\*\\*\\*' leaves out all lines that have them";
  } else if (text.find_first_of("0123456789") != text.npos &&
             text.find_first_of(",.'") != text.npos) {
    reason =
        "it is no number with this file's decimal mark (see --decimal), and digits may not be "
        "grouped";
  }
  return fmt::format("the field '{}' is unreadable: {}", excerpt(text), reason);
}

}  // namespace ulpscope
