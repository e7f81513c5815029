#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace bench::html {

// Maps values onto 0 .. 1, and those beyond its ends onto the ends.
struct Scale {
  double low = 0;
  double high = 1;
  bool logarithmic = false;

  double operator()(double value) const;

  // A few round values.
  std::vector<double> ticks() const;
};

using TickText = std::function<std::string(double)>;

// Three significant digits, without an exponent.
std::string short_number(double value);

// An SVG picture as wide as its place. Horizontal positions are fractions of that width and
// vertical ones pixels from the top, so text keeps its size on any screen. `style` is a class of
// report.css, and a `tip` is shown on hover.
class Chart {
 public:
  explicit Chart(double height) : height_(height) {}

  // `row`, if given, lets a script find what else the page says of the box.
  void box(double left, double right, double top, double height, const std::string& style,
           const std::string& tip = "", std::optional<size_t> row = {});
  void line(double x1, double y1, double x2, double y2, const std::string& style);
  void dot(double x, double y, const std::string& style, const std::string& tip = "");
  void text(double x, double y, const std::string& text, const std::string& style = "",
            const std::string& tip = "");

  // Makes the last dot lead to the bar of that name in a timeline, unless `anchor` is empty.
  void link_last(const std::string& anchor, const std::string& name);

  // Cut off at `width`.
  void clipped_text(double left, double width, double y, const std::string& text);

  // Runs away from the nearer edge.
  void label(double x, double y, const std::string& text, const std::string& style = "");

  // The pixel for a value of a vertical scale that fills the chart.
  double y(const Scale& scale, double value) const { return (1 - scale(value)) * height_; }

  void vertical_axis(const Scale& scale, const TickText& text_of = short_number);
  void horizontal_axis(const Scale& scale, const TickText& text_of = short_number);

  // Of the horizontal axis and the vertical one.
  void titles(const std::string& across, const std::string& up);

  // `description` is for those who cannot see it.
  std::string svg(const std::string& description, const std::string& style = "plot") const;

 private:
  void close(const char* element, const std::string& tip);

  double height_;
  std::string marks_;
  bool has_titles_ = false;
};

struct Bar {
  std::string label;
  std::string value_text;
  double from = 0;
  double to = 0;
  std::string style = "fill";
  // The anchor that its label leads to, if any.
  std::string link{};
};

// Each entry is a name and its style.
std::string legend(const std::vector<std::pair<std::string, std::string>>& entries);

// One labelled bar under another.
std::string bar_list(const std::vector<Bar>& bars);

}  // namespace bench::html
