#pragma once

#include <string>
#include <vector>

// A plot as shapes in a unit square, with x to the right and y upward. A style is a number that
// picks a colour together with a dash, a marker or a hatching, so that colour never stands alone.
namespace ulpscope {

struct Tick {
  double at;
  std::string label;
};

struct Axis {
  std::string title{};
  std::vector<Tick> ticks{};  // Where they would crowd, the earlier ones stay.
};

inline constexpr int series_styles = 6;
inline constexpr int limit_style = 6;
inline constexpr int first_shade = 7;  // Five, from light to dark.
inline constexpr int shades = 5;

struct PlotBox {
  double left;
  double right;
  double bottom;
  double top;
  int style;
  std::string tip;
};

struct Point {
  double x;
  double y;
  int style;
  std::string tip;
};

struct Label {
  double x;
  double y;
  std::string text;
};

struct Bin {
  int slot;
  double y;
  std::string value{};  // What the page shows on pointing at it, with the input.
  std::string input{};
};

/// A line of steps over the plot's slots, which the page can zoom into.
struct Trace {
  std::string name;
  int style;
  std::vector<Bin> bins{};  // In order of slot.
  std::string command{};    // Replays a bin, given its input in place of `input_placeholder`.
};

inline constexpr const char* input_placeholder = "INPUT";

struct Key {
  enum class Shape : std::uint8_t { line, box, point };

  std::string name;
  int style;
  Shape shape;
};

struct Plot {
  std::string title;
  std::string caption{};
  Axis x{};
  Axis y{};
  int height = 240;  // Of the square, in pixels.
  int slots = 0;
  std::vector<Key> keys{};
  std::vector<Trace> traces{};
  std::vector<PlotBox> boxes{};
  std::vector<Point> points{};
  std::vector<Label> labels{};
};

/// Maps values to the unit interval, between round numbers.
class Scale {
 public:
  static Scale linear(double highest);
  /// Both must be positive. What is lower than `lowest` lies on the axis.
  static Scale logarithmic(double lowest, double highest);

  double operator()(double value) const;
  Axis axis(std::string title) const;

 private:
  Scale(bool is_logarithmic, double low, double high, double step)
      : is_logarithmic_(is_logarithmic), low_(low), high_(high), step_(step) {}

  bool is_logarithmic_;
  double low_;
  double high_;
  double step_;
};

/// Such as "2⁻¹²".
std::string power_text(int base, int exponent);

struct Bar {
  std::string name;
  std::vector<double> counts;  // One for each series.
};

/// A bar for each count, on a logarithmic scale, with the count beside it.
Plot histogram_plot(std::string title, std::string bin_title,
                    const std::vector<std::string>& series, const std::vector<Bar>& bins);

/// A bar for each row, divided in proportion to its counts.
Plot share_plot(std::string title, const std::vector<std::string>& series,
                const std::vector<Bar>& rows);

}  // namespace ulpscope
