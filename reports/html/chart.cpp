#include "reports/html/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/html/markup.hpp"

namespace bench::html {
namespace {

std::string percent(double fraction) {
  return fmt::format("{:.6g}%", std::round(fraction * 1e6) / 1e4);
}

}  // namespace

double Scale::operator()(double value) const {
  const double place =
      logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  return std::isnan(place) ? 0 : std::clamp(place, 0.0, 1.0);
}

std::vector<double> Scale::ticks() const {
  std::vector<double> values;
  if (!(high > low) || !std::isfinite(high - low) || (logarithmic && low <= 0)) return values;
  double step = std::pow(10, std::floor(std::log10((high - low) / 2.5)));
  if (logarithmic && high / low > 10) {
    for (auto power = static_cast<int>(std::floor(std::log10(low))); std::pow(10, power) <= high;
         ++power) {
      for (const double digit : high / low > 300 ? std::vector{1.0} : std::vector{1.0, 3.0})
        values.push_back(digit * std::pow(10, power));
    }
    std::erase_if(values, [&](double value) { return value < low || value > high; });
    return values;
  }
  for (const double factor : {2.0, 2.5, 2.0}) step *= (high - low) / step > 6 ? factor : 1;
  const double first = std::ceil(low / step);
  for (int i = 0; i < 8 && (first + i) * step <= high; ++i) values.push_back((first + i) * step);
  return values;
}

std::string short_number(double value) {
  const std::string text = fmt::format("{:.3g}", value);
  return std::abs(value) >= 100 || text.find("e+") != std::string::npos
             ? fmt::format("{:.0f}", value)
             : text;
}

void Chart::close(const char* element, const std::string& tip) {
  marks_ += tip.empty() ? "/>" : fmt::format("><title>{}</title></{}>", escaped(tip), element);
}

void Chart::box(double left, double right, double top, double height, const std::string& style,
                const std::string& tip, std::optional<size_t> row) {
  marks_ += fmt::format(R"(<rect class="{}" x="{}" width="{}" y="{:.4g}" height="{:.4g}")", style,
                        percent(std::min(left, right)),
                        percent(std::max(std::abs(right - left), 1e-5)), top, height);
  if (row) marks_ += fmt::format(R"( data-row="{}")", *row);
  close("rect", tip);
}

void Chart::line(double x1, double y1, double x2, double y2, const std::string& style) {
  marks_ += fmt::format(R"(<line class="{}" x1="{}" x2="{}" y1="{:.4g}" y2="{:.4g}"/>)", style,
                        percent(x1), percent(x2), y1, y2);
}

void Chart::dot(double x, double y, const std::string& style, const std::string& tip) {
  marks_ += fmt::format(R"(<circle class="{}" cx="{}" cy="{:.4g}" r="2.5")", style, percent(x), y);
  close("circle", tip);
}

void Chart::text(double x, double y, const std::string& text, const std::string& style,
                 const std::string& tip) {
  marks_ += fmt::format(R"(<text class="{}" x="{}" y="{:.4g}">{}{}</text>)", style, percent(x), y,
                        tip.empty() ? "" : "<title>" + escaped(tip) + "</title>", escaped(text));
}

void Chart::link_last(const std::string& anchor, const std::string& name) {
  if (anchor.empty()) return;
  marks_.insert(
      marks_.rfind("<circle"),
      fmt::format(R"(<a href="#{}" data-name="{}" tabindex="-1">)", anchor, escaped(name)));
  marks_ += "</a>";
}

void Chart::clipped_text(double left, double width, double y, const std::string& text) {
  marks_ +=
      fmt::format(R"(<svg class="clipped" x="{}" width="{}">)", percent(left), percent(width));
  this->text(0, y, text, "", text);
  marks_ += "</svg>";
}

void Chart::label(double x, double y, const std::string& text, const std::string& style) {
  constexpr size_t kLongest = 40;
  this->text(x, y, text.size() > kLongest ? "..." + text.substr(text.size() - kLongest) : text,
             style + (x > 0.55 ? " before" : " after"));
}

void Chart::vertical_axis(const Scale& scale, const TickText& text_of) {
  for (const double tick : scale.ticks()) {
    line(0, y(scale, tick), 1, y(scale, tick), "rule");
    text(0, y(scale, tick) + 4, text_of(tick), "tick before");
  }
}

void Chart::horizontal_axis(const Scale& scale, const TickText& text_of) {
  line(0, height_, 1, height_, "axis");
  for (const double tick : scale.ticks()) {
    if (text_of(tick).empty()) continue;
    line(scale(tick), height_, scale(tick), height_ + 4, "axis");
    text(scale(tick), height_ + 17, text_of(tick), "tick middle");
  }
}

void Chart::titles(const std::string& across, const std::string& up) {
  has_titles_ = true;
  text(0.5, height_ + 34, across, "tick middle");
  text(0, -12, up, "tick outdented");
}

std::string Chart::svg(const std::string& description, const std::string& style) const {
  return render("frame.html", {{"chart", has_titles_ ? style + " titled" : style},
                               {"height", std::ceil(height_)},
                               {"description", description},
                               {"body_html", marks_}});
}

std::string legend(const std::vector<std::pair<std::string, std::string>>& entries) {
  Json items = Json::array();
  for (const auto& [name, style] : entries)
    items.push_back({{"name", name}, {"style", style}, {"is_line", style.starts_with("series")}});
  return entries.empty() ? "" : render("legend.html", {{"items", items}});
}

std::string bar_list(const std::vector<Bar>& bars) {
  if (bars.empty()) return {};
  Scale scale{0, 0};
  for (const Bar& bar : bars)
    scale = {std::min({scale.low, bar.from, bar.to}), std::max({scale.high, bar.from, bar.to})};
  Json items = Json::array();
  for (const Bar& bar : bars)
    items.push_back(
        {{"label", bar.label},
         {"value", bar.value_text},
         {"link", bar.link},
         {"style", bar.style},
         {"left", percent(scale(std::min(bar.from, bar.to)))},
         {"width", percent(std::max(std::abs(scale(bar.to) - scale(bar.from)), 1e-5))}});
  return render("bars.html", {{"items", items}});
}

}  // namespace bench::html
