#include "src/output/svg.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <set>

#include "src/output/assets.h"
#include "src/output/document.h"
#include "src/output/markup.h"
#include "support/text.h"

namespace ulpscope {
namespace {

constexpr int image_width = 640;  // Of the unit square.
constexpr double letter_width = 7;

double text_width(const std::string& text) {
  return letter_width * static_cast<double>(
                            std::ranges::count_if(text, [](char c) { return (c & 0xc0) != 0x80; }));
}

std::string across(double x) { return fmt::format("{:.5g}%", 100 * x); }
std::string down(double y) { return across(1 - y); }

std::string rectangle(const std::string& geometry, int style, const std::string& tip = "") {
  const auto title = tip.empty() ? "" : "<title>" + markup_text(tip) + "</title>";
  auto text = fmt::format(R"(<rect class="f{}" {}>{}</rect>)", style, geometry, title);
  if (style > 0 && style <= limit_style) {
    text += fmt::format(R"svg(<rect class="hatch" fill="url(#h{})" {}/>)svg", (style - 1) % 5,
                        geometry);
  }
  return text;
}

std::string marker(const std::string& x, const std::string& y, int style,
                   const std::string& tip = "") {
  constexpr std::array<const char*, series_styles> outlines{
      "M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
      "M-4-4h8v8h-8z",
      "M0-5.5l5.5 10h-11z",
      "M0-6l6 6-6 6-6-6z",
      "M0 5.5l5.5-10h-11z",
      "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z"};
  return fmt::format(
      R"(<svg x="{}" y="{}" overflow="visible"><path class="f{} marker" d="{}"><title>{}</title></path></svg>)",
      x, y, style, outlines.at(static_cast<std::size_t>(style % series_styles)), markup_text(tip));
}

/// The page's script does the same for the width that it finds, and after each zoom.
std::string x_ticks(const Plot& plot) {
  std::vector<double> taken;
  std::string text;
  for (const auto& [at, label] : plot.x.ticks) {
    if (std::ranges::none_of(
            taken, [x = at](double other) { return std::abs(other - x) * image_width < 56; })) {
      taken.push_back(at);
      text += fmt::format(
          R"(<line class="grid" x1="{0}" x2="{0}" y2="100%"/><text x="{0}" y="100%" dy="17" text-anchor="middle">{1}</text>)",
          across(at), markup_text(label));
    }
  }
  return R"(<g class="ticks">)" + text + "</g>";
}

std::string steps_of(const Plot& plot, const Trace& trace) {
  const double slot_width = double{image_width} / plot.slots;
  std::string path;
  for (std::size_t first = 0; first < trace.bins.size();) {
    const Bin& bin = trace.bins[first];
    const auto height = [&](const Bin& one) {
      return std::round(10 * plot.height * (1 - one.y)) / 10;
    };
    const auto continues = [&](std::size_t index) {
      return index > 0 && index < trace.bins.size() &&
             trace.bins[index].slot == trace.bins[index - 1].slot + 1;
    };
    path += continues(first) ? fmt::format("V{:g}", height(bin))
                             : fmt::format("M{:.2f} {:g}", bin.slot * slot_width, height(bin));
    do {
      ++first;
    } while (continues(first) && height(trace.bins[first]) == height(bin));
    path += fmt::format("H{:.2f}", (trace.bins[first - 1].slot + 1) * slot_width);
  }
  return fmt::format(R"(<path class="l{} line" d="{}"/>)", trace.style, path);
}

}  // namespace

int left_margin(const Plot& plot) {
  double widest = 0;
  for (const Tick& tick : plot.y.ticks) {
    widest = std::max(widest, text_width(tick.label));
  }
  return static_cast<int>(widest) + (plot.y.title.empty() ? 14 : 32);
}

std::string hatchings() {
  constexpr std::array strokes{"M-1 7l8-8", "M-1-1l8 8", "M3 0v6", "M0 3h6M3 0v6", "M0 3h6"};
  std::string text;
  for (std::size_t index = 0; index < strokes.size(); ++index) {
    text += fmt::format(
        R"(<pattern id="h{}" width="6" height="6" patternUnits="userSpaceOnUse"><path d="{}"/></pattern>)",
        index, strokes[index]);
  }
  return "<defs>" + text + "</defs>";
}

std::string key_sample(const Key& key) {
  if (key.shape == Key::Shape::line) {
    return fmt::format(R"(<path class="l{} line" d="M0 7h26"/>)", key.style);
  }
  if (key.shape == Key::Shape::box) {
    return rectangle(R"(x="2" y="1" width="22" height="12")", key.style);
  }
  return marker("13", "7", key.style);
}

std::string plot_contents(const Plot& plot) {
  std::string text;
  for (const auto& [at, label] : plot.y.ticks) {
    if (plot.boxes.empty()) {
      text += fmt::format(R"(<line class="grid" x2="100%" y1="{0}" y2="{0}"/>)", down(at));
    }
    text += fmt::format(R"(<text x="-6" y="{}" dy="4" text-anchor="end">{}</text>)", down(at),
                        markup_text(label));
  }
  text +=
      x_ticks(plot) +
      fmt::format(
          R"svg(<text x="50%" y="100%" dy="{}" text-anchor="middle">{}</text><text transform="translate({} {})rotate(-90)" text-anchor="middle">{}</text>)svg",
          plot.x.ticks.empty() ? 18 : 36, markup_text(plot.x.title), 12 - left_margin(plot),
          plot.height / 2, markup_text(plot.y.title));
  for (const auto& [left, right, bottom, top, style, tip] : plot.boxes) {
    text += right <= left
                ? ""
                : rectangle(fmt::format(R"(x="{}" y="{}" width="{}" height="{}")", across(left),
                                        down(top), across(right - left), across(top - bottom)),
                            style, tip);
  }
  text += R"(<line class="axis" y2="100%"/><line class="axis" x2="100%" y1="100%" y2="100%"/>)";
  if (!plot.traces.empty()) {
    text += fmt::format(
        R"(<svg class="traces" width="100%" height="100%" viewBox="0 0 {} {}" preserveAspectRatio="none">)",
        image_width, plot.height);
    for (const Trace& trace : plot.traces) {
      text += steps_of(plot, trace);
    }
    text += "</svg>";
  }
  for (const auto& [x, y, style, tip] : plot.points) {
    text += marker(across(x), down(y), style, tip);
  }
  for (const auto& [x, y, label] : plot.labels) {
    text += fmt::format(R"(<text class="label" x="{}" y="{}" dy="4">{}</text>)", across(x), down(y),
                        markup_text(label));
  }
  return text;
}

std::string framed(const Plot& plot, const std::string& style, const std::string& contents) {
  const int left = left_margin(plot) + 6;
  const int width = left + image_width + 28;
  std::string legend;
  int x = left;
  int top = 34;
  for (const Key& key : plot.keys) {
    const int room = 46 + static_cast<int>(text_width(key.name));
    if (x > left && x + room > width) {
      x = left;
      top += 20;
    }
    legend +=
        fmt::format(R"svg(<g transform="translate({} {})">{}<text x="32" y="11">{}</text></g>)svg",
                    x, top, key_sample(key), markup_text(key.name));
    x += room;
  }
  top += plot.keys.empty() ? 6 : 28;
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" class="plot" width="{0}" height="{1}" viewBox="0 0 {0} {1}"><title>{2}</title><style>{3}</style>{4})"
      R"(<rect width="{0}" height="{1}" fill="#fff"/><text class="title" x="{5}" y="20">{2}</text>{6})"
      R"(<svg class="square" x="{5}" y="{7}" width="{8}" height="{9}" overflow="visible">{10}</svg></svg>)",
      width, top + plot.height + 46, markup_text(plot.title), style, hatchings(), left, legend, top,
      image_width, plot.height, contents);
}

std::string slug_of(const std::string& title) {
  auto words = lower_case(title.substr(0, 100));
  std::ranges::replace_if(words, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
  return join(split(words), "-");
}

std::vector<std::pair<std::string, std::string>> as_images(const Document& document) {
  std::vector<std::pair<std::string, std::string>> images;
  std::multiset<std::string> slugs;
  const std::function<void(const Section&)> add_plots_of = [&](const Section& section) {
    for (const Block& block : section.all_blocks()) {
      if (const auto* inner = std::get_if<Section>(&block)) {
        add_plots_of(*inner);
      } else if (const auto* plot = std::get_if<Plot>(&block)) {
        const auto slug = *slugs.insert(slug_of(plot->title));
        images.emplace_back(slugs.count(slug) == 1
                                ? slug + ".svg"
                                : fmt::format("{}.{}.svg", slug, slugs.count(slug)),
                            framed(*plot, asset("plot.css"), plot_contents(*plot)) + "\n");
      }
    }
  };
  std::ranges::for_each(document.sections, add_plots_of);
  return images;
}

}  // namespace ulpscope
