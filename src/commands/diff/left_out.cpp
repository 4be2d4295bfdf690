#include "src/commands/diff/left_out.h"

#include <fmt/core.h>

#include <cstring>

#include "src/commands/diff/doubtful_text.h"
#include "support/text.h"

namespace ulpscope::diff {
namespace {

/// Sorting the numbers' positions in place of their values tells the name of each.
NumberNames names_in(const NamedLog& log, const Selection& selection) {
  const Reader read_positions = [](std::uint64_t first, std::size_t count, std::byte* into) {
    for (std::size_t index = 0; index < count; ++index) {
      const auto position = static_cast<double>(first + index);
      std::memcpy(into + index * sizeof position, &position, sizeof position);
    }
  };
  const auto arrays = log.names(
      {.name = "", .format = &f64, .shape = {log.count}, .open = [&] { return read_positions; }});
  NumberNames found{.index_of = std::vector<std::uint16_t>(log.count)};
  std::vector<double> positions;
  for (const Array& array : arrays) {
    constexpr std::uint64_t block = 16384;
    const Reader read = array.open();
    for (std::uint64_t first = 0; first < array.values(); first += block) {
      positions.resize(std::min(block, array.values() - first));
      read(first, positions.size(), reinterpret_cast<std::byte*>(positions.data()));
      for (const double position : positions) {
        found.index_of[static_cast<std::size_t>(position)] =
            static_cast<std::uint16_t>(found.names.size());
      }
    }
    found.names.push_back(
        {array.name, selection.has_kept(array.name), selection.is_skipped(array.name)});
  }
  return found;
}

std::string describe(const NamedLog& log, const std::optional<Piece>& piece) {
  return piece ? fmt::format("{}:{}:{} has '{}'", log.file, piece->token.place.line,
                             piece->token.place.column, excerpt(piece->token.text))
               : log.file + " has no more";
}

DiffProblem problem_at(const NamedLog& a, const std::optional<Piece>& x, const NamedLog& b,
                       const std::optional<Piece>& y) {
  const auto where = describe(a, x) + " and " + describe(b, y);
  for (const auto& piece : {x, y}) {
    if (piece && piece->name != nullptr && !piece->name->is_chosen) {
      return {"unreadable", piece->name->text,
              fmt::format("{0}, which --only leaves out although it may belong to what you chose; "
                          "add --only '{1}' to compare it, or --skip '{1}' if it does not belong",
                          where, piece->name->text)};
    }
  }
  return {
      "words", "",
      fmt::format("the lines that --only chose first differ where {}; --ignore leaves lines out",
                  where)};
}

}  // namespace

std::optional<DiffProblem> difference_left_out(const NamedLog& a, const NamedLog& b,
                                               const Selection& selection) {
  const bool have_same_words = a.words.digest == b.words.digest && a.count == b.count;
  DoubtfulText of_a(a.words, names_in(a, selection), selection.chosen_names(), !have_same_words);
  if (have_same_words) {
    // A's lines serve for both, since line breaks may differ.
    const auto next_of_b = b.words.read();
    std::uint64_t passed = 0;
    while (const auto x = of_a.next()) {
      std::optional<LogToken> token;
      for (; passed <= x->index; ++passed) {
        token = next_of_b();
      }
      if (token && token->text != x->token.text) {
        return problem_at(a, x, b, Piece{*token});
      }
    }
    return std::nullopt;
  }
  DoubtfulText of_b(b.words, names_in(b, selection), selection.chosen_names(), true);
  for (auto x = of_a.next(), y = of_b.next(); x || y; x = of_a.next(), y = of_b.next()) {
    if (!x || !y || (x->token.text != y->token.text && !(x->is_compared() && y->is_compared()))) {
      return problem_at(a, x, b, y);
    }
  }
  return std::nullopt;
}

}  // namespace ulpscope::diff
