#include "src/output/bits_html.h"

#include <fmt/core.h>

#include <array>

#include "src/output/assets.h"
#include "src/output/bit_fields.h"
#include "src/output/markup.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr std::string_view flipper_tag = R"(<div class="flipper")";

struct BitField {
  const char* style;
  const char* name;
  bool can_flip = true;
};

/// In the order of `bit_fields`.
std::vector<BitField> fields_in(const Format& format) {
  if (format.is_integer()) {
    return {{"whole", "integer"}};
  }
  std::vector<BitField> fields{{"sign", "sign"}, {"exponent", "exponent"}};
  if (format.explicit_leading_bit) {
    fields.push_back({"leading", "leading bit", false});  // It follows from the exponent.
  }
  fields.push_back({"fraction", "fraction"});
  if (format.padding_bits > 0) {
    fields.push_back({"padding", "unused", false});
  }
  return fields;
}

std::string marked_bits(std::string_view bits, std::string_view marks) {
  std::string text;
  for (std::size_t index = 0; index < bits.size(); ++index) {
    const bool differs = marks[index] == '^';
    text += differs && (index == 0 || marks[index - 1] != '^') ? "<mark>" : "";
    text += bits[index];
    text += differs && (index + 1 == bits.size() || marks[index + 1] != '^') ? "</mark>" : "";
  }
  return text;
}

std::string coloured_bits(const Format& format, const SpeltRow& row) {
  const auto fields = fields_in(format);
  std::vector<std::string> spans;
  std::size_t start = 0;
  for (const auto& bits : split(row.fields)) {
    spans.push_back(fmt::format(R"(<span class="{}">{}</span>)", fields[spans.size()].style,
                                marked_bits(bits, row.marks.substr(start, bits.size()))));
    start += bits.size() + 1;
  }
  return join(spans, " ");
}

/// The buttons are disabled until the script has run.
std::string flipper(const Format& format, Bits bits) {
  constexpr std::array encodings{"ieee", "nan-only", "finite", "signed", "unsigned"};
  auto text = fmt::format(
      R"({} data-encoding="{}" data-width="{}" data-exponent="{}" data-fraction="{}" data-padding="{}"><div class="fields">)",
      flipper_tag, encodings.at(static_cast<std::size_t>(format.encoding)), format.width,
      format.exponent_bits, format.fraction_bits, format.padding_bits);
  const auto digits = split(bit_fields(format, bits));
  int position = format.width;
  for (std::size_t index = 0; const auto& [style, name, can_flip] : fields_in(format)) {
    text +=
        fmt::format(R"(<div class="field {0}" role="group" aria-label="{1}"><span>{1}</span><div>)",
                    style, name);
    for (const char digit : digits[index++]) {
      --position;
      text += fmt::format(
          R"(<button disabled class="bit{0}" data-position="{1}" aria-label="bit {1}" aria-pressed="{2}">{3}</button>)",
          can_flip ? "" : " fixed", position, digit == '1', digit);
    }
    text += "</div></div>";
  }
  text += R"(</div><dl class="code" aria-live="polite">)";
  for (const Fact& reading : readings_of(format, bits)) {
    text += fmt::format(R"(<dt>{0}<dd data-reading="{0}">{1})", reading.label,
                        markup_text(reading.text));
  }
  return text + "</dl></div>";
}

}  // namespace

std::string bits_html(const BitRow& row) {
  const auto shown = spelt(row);
  const bool is_readable = !shown.fields.empty();
  if (row.can_flip && is_readable) {
    return flipper(*row.format, *from_hex(row.bits));
  }
  return fmt::format(
      R"(<div class="bits"><span>{}</span><code>{}</code><span><b>{}</b> {}</span></div>)",
      markup_text(row.label), is_readable ? coloured_bits(*row.format, shown) : "",
      markup_text(shown.value),
      markup_text(row.remark.empty() ? row.bits : row.bits + "  " + row.remark));
}

std::string flipping_script(std::string_view html) {
  return html.find(flipper_tag) == html.npos
             ? ""
             : R"(<script type="module">)" + asset("bits.js") + "</script>\n";
}

}  // namespace ulpscope
