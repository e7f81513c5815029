#include "harness/traces/dialects/onednn.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/parsing.hpp"
#include "harness/traces/console_text.hpp"
#include "harness/traces/dialect.hpp"
#include "harness/traces/event.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

using Fields = std::vector<std::string>;

constexpr const char* kCategory = "oneDNN primitive";
constexpr std::string_view kCreate = "create";

// "create:dispatch" and "create:check" are messages without a time, and a nested creation is part
// of its parent's.
bool is_creation(const std::string& field) {
  return field == kCreate ||
         (field.starts_with("create:") && !is_one_of(field, {"create:dispatch", "create:check"}));
}

// Where the fields begin, or npos.
size_t after_prefix(std::string_view line) {
  for (const std::string_view prefix : {"onednn_verbose,", "dnnl_verbose,", "mkldnn_verbose,"}) {
    if (const size_t at = line.find(prefix); at != std::string_view::npos)
      return at + prefix.size();
  }
  return std::string_view::npos;
}

std::optional<int64_t> parse_milliseconds(const std::string& text) {
  if (text.find_first_not_of("0123456789.e+-") != std::string::npos) return std::nullopt;
  if (text.find('e') == std::string::npos) return parse_microseconds(text + "e3");
  char* rest = nullptr;
  const double milliseconds = std::strtod(text.c_str(), &rest);
  return *rest == '\0' ? parse_microseconds(std::to_string(1e3 * milliseconds)) : std::nullopt;
}

// oneDNN prints times in the program's locale, so a decimal comma may split the last field.
void mend_decimal_comma(Fields& fields, size_t columns) {
  if (fields.size() <= columns) return;
  std::string& whole = fields[fields.size() - 2];
  if (whole.empty() || whole.find_first_not_of("0123456789") != std::string::npos) return;
  whole += "." + fields.back();
  fields.pop_back();
}

// "src_f32::blocked:aBcd16b:f0 wei_..." has the layout after the word "blocked".
std::string layouts_in(const std::string& descriptors) {
  std::string layouts;
  for (const std::string& descriptor : split(descriptors, ' ')) {
    const Fields parts = split(descriptor, ':');
    const auto kind = std::ranges::find(parts, "blocked");
    if (parts.end() - kind >= 2) layouts += (layouts.empty() ? "" : " ") + kind[1];
  }
  return layouts;
}

class LogReader {
 public:
  LogReader(const std::string& origin, RowScheme scheme)
      : types_(timeline_.types, origin), counts_creation_(scheme == RowScheme::detailed) {
    timeline_.lanes.push_back({"oneDNN", "main"});
  }

  void read_line(std::string_view raw, bool is_whole) {
    const std::string line = without_colours(raw);
    const size_t start = after_prefix(line);
    if (start == std::string_view::npos) return;
    const Fields fields = split(line.substr(start), ',');
    const auto operation = std::ranges::find_if(fields, [&](const std::string& field) {
      return field == "exec" || (counts_creation_ && is_creation(field));
    });
    if (operation == fields.end()) {
      const bool is_info = std::ranges::count(fields, "info") > 0;
      ++timeline_.event_counts[is_info ? "info" : "create or other"];
      if (is_info)
        std::ranges::for_each(fields, [&](const std::string& field) { note_fact(field); });
    } else if (std::find(fields.begin(), operation, "graph") == operation) {
      // A graph partition restates its primitives. A line without its end may have lost digits.
      if (!read_execution(fields, static_cast<size_t>(operation - fields.begin()))) ++dropped_;
      unfinished_ = !is_whole;
    }
  }

  Timeline finish() {
    if (dropped_ > 0) {
      timeline_.warnings.push_back(
          fmt::format("dropped {} that could not be read.", counted(dropped_, "exec line")));
    }
    timeline_.is_cut_short = unfinished_ && dropped_ > 0;
    if (unfinished_)
      timeline_.warnings.emplace_back("the last line has no end, so the log may be cut short.");
    return std::move(timeline_);
  }

 private:
  void note_fact(const std::string& field) {
    Environment& environment = timeline_.environment;
    if (field.starts_with("isa:")) environment.facts["isa"] = field.substr(4);
    if (field.starts_with("nthr:")) environment.facts["threads"] = field.substr(5);
    if (const size_t at = field.find("DNN"); at != std::string::npos) {
      const size_t version = field.find(" v", at);
      if (version != std::string::npos)
        environment.libraries["oneDNN"] = split(field.substr(version + 2), ' ')[0];
    }
  }

  // Every version has the primitive and its kernel first, after an engine from 1.0 on, and the
  // problem and the time last.
  bool read_execution(Fields fields, size_t operation) {
    size_t primitive = operation + 1;
    if (primitive < fields.size() &&
        (fields[primitive].starts_with("cpu") || fields[primitive].starts_with("gpu"))) {
      ++primitive;
    }
    // Version 1.0 added the engine, and a column for attributes.
    mend_decimal_comma(fields, primitive + (primitive == operation + 1 ? 7 : 8));
    const std::optional<int64_t> duration = parse_milliseconds(fields.back());
    if (fields.size() < primitive + 7 || !duration || *duration < 0) return false;
    int64_t start = clock_;
    for (size_t at = 0; at < operation; ++at) {
      if (const auto stamp = parse_milliseconds(fields[at])) start = std::max(start, *stamp);
    }
    if (start > INT64_MAX / 2 - *duration) return false;
    clock_ = start + *duration;
    EventType type{.name = fields[primitive],
                   .category = kCategory,
                   .op = fields[primitive + 2],
                   .kernel = fields[primitive + 1],
                   .inputs = fields[fields.size() - 2],
                   .layouts = layouts_in(fields[primitive + 3])};
    if (const std::string& verb = fields[operation]; verb != "exec") {
      // Whether the cache had it takes the kernel's place, and so is named as a cause.
      type.kernel = verb.substr(std::min(verb.size(), kCreate.size() + 1));
      type.op = kCreate;
    }
    timeline_.lanes[0].calls.push_back({start, *duration, types_.index_of(type)});
    return true;
  }

  Timeline timeline_;
  EventTypeTable types_;
  bool counts_creation_;
  int64_t clock_ = 0;
  size_t dropped_ = 0;
  bool unfinished_ = false;
};

}  // namespace

bool has_verbose_line(std::string_view text) {
  for (size_t at = 0; at < text.size(); at = std::min(text.find('\n', at), text.size()) + 1) {
    // Inside a string of a JSON file it does not count.
    const std::string_view line = text.substr(at, text.find_first_of("\"\n", at) - at);
    if (after_prefix(line) != std::string_view::npos) return true;
  }
  return false;
}

Timeline read_verbose_log(const ByteSource& source, const std::string& origin, RowScheme scheme) {
  LogReader reader(origin, scheme);
  std::string line;
  std::vector<char> buffer(size_t{1} << 16);
  while (const size_t count = source(buffer.data(), buffer.size())) {
    std::string_view rest(buffer.data(), count);
    for (size_t end = 0; (end = rest.find_first_of("\r\n")) != std::string_view::npos;) {
      reader.read_line(line += rest.substr(0, end), true);
      line.clear();
      rest.remove_prefix(end + 1);
    }
    line += rest;
    if (line.size() > kLongestString) {
      throw NotATrace(fmt::format(
          "'{}' has a line of more than 16 MiB, and is no trace that bench reads.", origin));
    }
  }
  reader.read_line(line, false);
  return reader.finish();
}

Classifier recognise_onednn(Timeline& timeline) {
  if (!has_category(timeline, {kCategory})) return {};
  return [](const EventType& type, const Lane& /*lane*/) {
    // The reader keeps the direction, "forward_inference" or "backward_data", as the type's op.
    if (type.op == kCreate)
      return Classification{
          .kind = Classification::Kind::call, .op = "create_" + type.name, .is_setup = true};
    if (!type.op.starts_with("backward"))
      return Classification{Classification::Kind::call, type.name};
    return Classification{.kind = Classification::Kind::call,
                          .op = type.name + "_" + type.op,
                          .phase = Phase::backward};
  };
}

}  // namespace bench
