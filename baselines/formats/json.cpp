#include "baselines/formats/json.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "baselines/formats/unmasked_files.hpp"

namespace bench {
namespace {

constexpr int kDeepestStoredNesting = 64;

bool fits_one_line(const Json& json) {
  if (!json.is_structured() || json.empty()) return true;
  if (json.is_object() && json.size() > 2) return false;
  return std::none_of(json.begin(), json.end(), [](const Json& x) { return x.is_structured(); });
}

void append_text(const Json& json, size_t indent, std::string& text) {
  if (fits_one_line(json)) {
    text += json_line(json);
    return;
  }
  text += json.is_object() ? '{' : '[';
  for (auto member = json.begin(); member != json.end(); ++member) {
    text += member == json.begin() ? "\n" : ",\n";
    text.append(indent + 2, ' ');
    if (json.is_object()) text += json_line(member.key()) + ": ";
    append_text(*member, indent + 2, text);
  }
  text += '\n';
  text.append(indent, ' ');
  text += json.is_object() ? '}' : ']';
}

}  // namespace

std::string json_text(const Json& json) {
  std::string text;
  append_text(json, 0, text);
  return text + '\n';
}

std::string json_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json parse_json(std::string_view text, const std::string& origin) {
  // Copying a value recurses, so depth is bounded before there is one.
  const auto bound_depth = [&](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > kDeepestStoredNesting) fail("'{}' is damaged: it nests too deeply.", origin);
    return true;
  };
  try {
    return Json::parse(text, bound_depth);
  } catch (const Json::exception& error) {
    if (text.starts_with("<<<<<<<") || text.find("\n<<<<<<<") != std::string_view::npos) {
      fail("'{}' has merge conflict markers. Keep one side whole (git checkout --ours FILE).",
           origin);
    }
    Format::fail_damaged(origin, error);
  }
}

Json Format::header() const {
  Json json = {{"format", name}, {"version", version}};
  if (holds_outside_text) json[kMaskedKey] = true;
  return json;
}

std::shared_ptr<const Json> Format::masked_copy(const Json& document) const {
  if (!holds_outside_text || document.contains(kMaskedKey)) return nullptr;
  const auto copy = std::make_shared<Json>(document);
  UnmaskedFiles().mask(*copy);
  return copy;
}

bool Format::matches(const Json& document) const {
  return document.is_object() && document.contains("format") && document["format"] == name;
}

void Format::check_header(const Json& document, const std::string& origin) const {
  if (!matches(document)) fail("'{}' is not a {} file.", origin, name);
  const Json found = document.value("version", Json());
  if (found.is_null()) fail("'{}' is damaged: it has no version.", origin);
  if (!found.is_number() || found < 1)
    fail("'{}' has the version {}, which must be a number from 1 on.", origin, json_line(found));
  if (found > version) {
    fail("'{}' has format version {}, and this bench reads up to {}. Use a newer bench.", origin,
         found.dump(), version);
  }
}

void Format::fail_damaged(const std::string& origin, const std::exception& error) {
  fail("'{}' is damaged: {}. Restore it, or remove it and record it again.", origin,
       as_clause(error));
}

}  // namespace bench
