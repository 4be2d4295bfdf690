#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "src/output/assets.h"
#include "src/output/bits_html.h"
#include "src/output/markup.h"
#include "src/output/svg.h"
#include "support/text.h"

namespace ulpscope {
namespace {

std::string element(std::string_view name, const std::string& text) {
  return text.empty() ? "" : fmt::format("<{0}>{1}</{0}>", name, markup_text(text));
}

std::string paragraph(std::string_view kind, const std::string& text) {
  return text.empty() ? "" : fmt::format(R"(<p class="{}">{}</p>)", kind, markup_text(text));
}

const char* name_of(Tone tone) {
  return std::array{"plain", "quiet", "good", "notable", "bad"}.at(static_cast<std::size_t>(tone));
}

std::string command_box(const std::string& command) {
  return command.empty() ? "" : R"(<div class="command">)" + element("code", command) + "</div>";
}

std::string marked_source(const SourceLine& line) {
  const auto& text = line.text;
  if (line.column == 0 || line.column > text.size()) {
    return markup_text(text);
  }
  const auto at = line.column - 1;
  return markup_text(text.substr(0, at)) + element("mark", text.substr(at, 1)) +
         markup_text(text.substr(at + 1));
}

std::string card_body(const Card& card) {
  std::string text;
  for (const auto& sentence : card.sentences) {
    text += element("p", sentence);
  }
  for (const BitRow& row : card.rows) {
    text += bits_html(row);
  }
  return text + command_box(card.command) + command_box(join(card.code, "\n"));
}

/// The data that the script needs to zoom and to read off bins.
std::string zoom_data(const Plot& plot) {
  std::string ticks;
  for (const auto& [at, label] : plot.x.ticks) {
    ticks += fmt::format("{:.5g},{} ", at, label);
  }
  auto text = fmt::format(R"(<template class="zoom" data-slots="{}" data-ticks="{}"></template>)",
                          plot.slots, markup_text(ticks));
  for (const Trace& trace : plot.traces) {
    std::string bins;
    for (const Bin& bin : trace.bins) {
      bins += bin.input.empty() ? "" : fmt::format("{},{},{} ", bin.slot, bin.value, bin.input);
    }
    text +=
        bins.empty()
            ? ""
            : fmt::format(
                  R"(<template class="trace" data-name="{}" data-command="{}" data-bins="{}"></template>)",
                  markup_text(trace.name), markup_text(trace.command), markup_text(bins));
  }
  return text;
}

bool is_on_page(Shown shown) {
  return shown != Shown::brief && shown != Shown::unabridged && shown != Shown::text_only;
}

class HtmlWriter {
 public:
  std::string operator()(const Statement& statement) {
    if (!is_on_page(statement.shown)) {
      return "";
    }
    auto text = element("p", statement.text) + written(statement.evidence);
    if (statement.card) {
      text += fmt::format(
          R"(<details class="witness"><summary>{}</summary><div class="card">{}</div></details>)",
          markup_text(statement.card->title), card_body(*statement.card));
    }
    if (statement.text.empty()) {
      return text;
    }
    return fmt::format("<div class=\"statement {}\">{}</div>\n", name_of(statement.tone), text);
  }

  std::string operator()(const Card& card) const {
    return fmt::format("<div class=\"card\">{}{}</div>\n", element("h4", card.title),
                       card_body(card));
  }

  std::string operator()(const Sheet& sheet) {
    if (sheet.rows.empty()) {
      return "";
    }
    std::string text = sheet.header.empty() ? "" : "<thead><tr>";
    for (std::size_t column = 0; column < sheet.header.size(); ++column) {
      text += fmt::format(R"(<th scope="col" class="{}">{})", alignment_of(sheet, column),
                          markup_text(sheet.header[column]));
    }
    text += "<tbody>";
    for (const auto& row : sheet.rows) {
      if (row.size() == 1) {
        text += fmt::format("<tr class=\"group\"><th colspan=\"{}\"><span>{}</span>\n",
                            sheet.alignments.size(), markup_text(row[0].text));
        continue;
      }
      text += "<tr>";
      for (std::size_t column = 0; column < row.size(); ++column) {
        const auto classes =
            alignment_of(sheet, column) +
            (row[column].tone == Tone::plain ? "" : std::string(" ") + name_of(row[column].tone));
        text +=
            (classes == "l" ? "<td>" : "<td class=\"" + classes + "\">") + contents_of(row[column]);
      }
      text += "\n";
    }
    return fmt::format(
        "<div class=\"sheet\">{}<div class=\"scroll\" "
        "tabindex=\"0\"><table>{}</table></div>{}</div>\n",
        element("h3", sheet.title), text, paragraph("note", sheet.note));
  }

  std::string operator()(const FactList& list) const {
    if (list.facts.empty()) {
      return "";
    }
    std::string text;
    for (const auto& [label, fact, command] : list.facts) {
      text += fmt::format("<dt>{}<dd>{}{}", markup_text(label), markup_text(fact),
                          command_box(command));
    }
    return fmt::format("{}<dl{}>{}</dl>\n", element("h3", list.title),
                       list.is_code ? R"( class="code")" : "", text);
  }

  std::string operator()(const Listing& listing) {
    std::string text;
    for (std::size_t index = 0; index < listing.lines.size(); ++index) {
      const SourceLine& line = listing.lines[index];
      const bool follows_gap = index > 0 && line.number != listing.lines[index - 1].number + 1;
      text += fmt::format("<div class=\"source{}{}\"><span>{}</span><code>{}</code></div>\n",
                          line.notes.empty() ? "" : " noted", follows_gap ? " gap" : "",
                          line.number, marked_source(line));
      for (const Statement& note : line.notes) {
        text += (*this)(note);
      }
    }
    return element("h3", listing.file) + "<div class=\"listing\">" + text + "</div>\n";
  }

  std::string operator()(const Section& section) {
    if (!is_on_page(section.shown)) {
      return "";
    }
    const bool is_inner = depth_ > 0;
    depth_ += section.title.empty() ? 0 : 1;
    auto contents = contents_of(section);
    depth_ -= section.title.empty() ? 0 : 1;
    if (contents.empty() || section.title.empty()) {
      return contents;
    }
    const auto heading = element(is_inner ? "h3" : "h2", section.title);
    if (section.shown == Shown::open || section.shown == Shown::detail) {
      return fmt::format("<section{}>{}\n{}</section>\n", is_inner ? R"( class="inner")" : "",
                         heading, contents);
    }
    return fmt::format("<details class=\"section{}{}\"><summary>{}</summary>\n{}</details>\n",
                       is_inner ? " inner" : "", section.shown == Shown::on_request ? " long" : "",
                       heading, contents);
  }

  std::string operator()(const Plot& plot) const {
    std::string legend;
    for (const Key& key : plot.keys) {
      legend += fmt::format(R"(<span><svg width="26" height="14">{}</svg>{}</span>)",
                            key_sample(key), markup_text(key.name));
    }
    return fmt::format(
        R"(<figure class="plot" data-file="{0}.svg"><h3>{1}</h3><div class="legend">{2}</div>)"
        R"(<div class="frame" style="padding-left:{3}px"><svg class="square" role="img" aria-label="{1}" width="100%" height="{4}">{5}</svg></div>)"
        R"(<template class="image">{6}</template>{7}{8}</figure>)"
        "\n",
        slug_of(plot.title), markup_text(plot.title), legend, left_margin(plot), plot.height,
        plot_contents(plot), framed(plot, "", ""), plot.traces.empty() ? "" : zoom_data(plot),
        element("figcaption", plot.caption));
  }

  /// What the cells so far open.
  const std::string& popups() const { return popups_; }

 private:
  static std::string alignment_of(const Sheet& sheet, std::size_t column) {
    switch (sheet.alignments.at(column)) {
      case '>':
        return "r";
      case '^':
        return "m";
      case 'c':
        return "code";
      default:
        return "l";
    }
  }

  std::string written(std::span<const Block> blocks) {
    std::string text;
    for (const Block& block : blocks) {
      text += std::visit(*this, block);
    }
    return text;
  }

  std::string contents_of(const Section& section) {
    constexpr std::size_t fewest_shown = 8;  // A page has more room than a terminal.
    const auto blocks = section.all_blocks();
    const auto count = std::min(blocks.size(), std::max(section.most_blocks, fewest_shown));
    auto text = written(std::span(blocks).first(count));
    if (count < blocks.size()) {
      text += fmt::format("<details class=\"more\"><summary>{} more</summary>\n{}</details>\n",
                          with_commas(blocks.size() - count),
                          written(std::span(blocks).subspan(count)));
    }
    return text;
  }

  std::string contents_of(const Cell& cell) {
    const auto meaning = cell.meaning.empty() ? ""
                                              : fmt::format(R"( title="{0}" aria-label="{0}")",
                                                            markup_text(cell.meaning));
    const auto cards = cell.cards ? cell.cards() : std::vector<Card>{};
    if (cards.empty()) {
      return meaning.empty()
                 ? markup_text(cell.text)
                 : fmt::format(R"(<span role="img"{}>{}</span>)", meaning, markup_text(cell.text));
    }
    popups_ += fmt::format(R"(<div class="popup" id="w{}">)", ++popup_count_);
    for (const Card& card : cards) {
      popups_ += (*this)(card);
    }
    popups_ += "</div>";
    return fmt::format(R"(<a href="#w{}"{}>{}</a>)", popup_count_, meaning, markup_text(cell.text));
  }

  std::string popups_;
  std::size_t popup_count_ = 0;
  int depth_ = 0;  // How many sections with a title are around the block in hand.
};

}  // namespace

std::string as_html(const Document& document) {
  HtmlWriter writer;
  std::string body = "<section id=\"answer\">\n";
  for (const Statement& statement : document.verdict) {
    body += writer(statement);
  }
  body += "</section>\n<div id=\"scope\">" + element("p", document.subtitle);
  for (const auto& line : document.scope) {
    body += element("p", line);
  }
  body += "</div>\n";
  const auto write_sections = [&](bool pictures) {
    for (const Section& section : document.sections) {
      body += section.is_picture == pictures ? writer(section) : "";
    }
  };
  write_sections(true);
  body += "<div id=\"findings\">" +
          writer(Section{findings_title, {document.findings.begin(), document.findings.end()}}) +
          "</div>\n<div id=\"next\">" + writer(Section{next_steps_title, document.next_steps}) +
          "</div>\n";
  write_sections(false);
  return fmt::format(
      fmt::runtime(asset("page.html")), fmt::arg("title", markup_text(document.title)),
      fmt::arg("plot_style", asset("plot.css")),
      fmt::arg("style", asset("page.css") + asset("bits.css")), fmt::arg("hatchings", hatchings()),
      fmt::arg("body", body), fmt::arg("popups", writer.popups()),
      fmt::arg("script", asset("page.js")), fmt::arg("flipping", flipping_script(body)));
}

}  // namespace ulpscope
