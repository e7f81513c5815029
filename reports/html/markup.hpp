#pragma once

#include <string>

#include "reports/document.hpp"
#include "reports/html/template.hpp"

// Every std::string that a function here returns is markup. Every one that it takes is plain text,
// unless its name ends in "_html".
namespace bench::html {

const char* class_of(Tone tone);

// What a row of a table has beyond its text.
struct RowExtras {
  // Goes in a last column.
  std::string picture_html{};
  // Shown when the row is opened.
  std::string more_html{};
  // The anchor that its name leads to.
  std::string link{};
};

// `extras` is empty, or has an entry for each row.
std::string table(const Table& table, const std::vector<RowExtras>& extras = {},
                  const std::string& picture_title = "");
std::string blocks(const Document& document);

// These three are empty if their content is.
std::string figure(const std::string& caption, const std::string& note,
                   const std::string& chart_html);
std::string folded(const std::string& summary, const std::string& body_html, bool open = false);
std::string grid(const std::string& figures_html);

// Something that a link can lead to. The browser opens a fold around it.
std::string anchored(const std::string& anchor, const std::string& body_html);

struct Section {
  std::string id;
  std::string title;
  std::string body_html;
};

// Leaves out the sections that are empty. `script` names the asset that follows report.js.
std::string page(const Heading& verdict, const std::string& opening_html,
                 const std::vector<Section>& sections, const std::string& script = "timeline.js");

}  // namespace bench::html
