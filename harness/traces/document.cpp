#include "harness/traces/document.hpp"

#include <algorithm>

#include "baselines/formats/json.hpp"

namespace bench {
namespace {

class DocumentReader {
 public:
  using Take = std::function<void(const Event&, const Json&)>;

  DocumentReader(Scanner& scanner, const Take& take) : scanner_(scanner), take_(take) {}

  Envelope read() {
    try {
      // Dumps may follow one another, and a later one may start with a comma.
      for (int next = scanner_.peek(); next != Scanner::kEnd; next = scanner_.peek()) {
        if (scanner_.accept(',')) continue;
        if (next == '{') {
          read_object();
        } else if (in_events_ && scanner_.accept(']')) {
          in_events_ = false;
        } else if (!in_events_ && scanner_.accept('[')) {
          in_events_ = true;
        } else if (!in_events_ && next == '"') {
          read_member(std::string(scanner_.string()));
        } else if (in_events_ || !scanner_.accept('}')) {
          scanner_.reject("an event");
        }
      }
    } catch (const CutShort&) {
      if (!has_events_) throw;
      envelope_.cut_short = in_events_;
    }
    envelope_.is_open = in_events_;
    return std::move(envelope_);
  }

 private:
  // An event, or the wrapper up to the start of its events.
  void read_object() {
    scanner_.expect('{');
    event_.clear();
    while (!scanner_.accept('}')) {
      const std::string_view key = scanner_.string();
      if (!event_.read_member(key, scanner_) && read_member(std::string(key))) return;
      if (!scanner_.accept(',') && scanner_.peek() != '}') scanner_.reject("',' or '}'");
    }
    if (event_.phase == 0) return;
    has_events_ = in_events_ = true;
    take_(event_, envelope_.members);
  }

  // Returns whether the member opened an array of events.
  bool read_member(const std::string& key) {
    constexpr size_t kMostKeysNoted = 8;
    scanner_.expect(':');
    if (key == "traceEvents") {
      scanner_.expect('[');
      return envelope_.has_event_list = in_events_ = true;
    }
    const auto needed = {"format",
                         "version",
                         "shard",
                         "cases",
                         "ranking",
                         "absent",
                         "otherData",
                         "context",
                         "benchmarks",
                         "machine_info",
                         "results",
                         "avg_performance",
                         "detailed_performance"};
    if (!in_events_ && (std::ranges::count(needed, key) > 0 || key.ends_with("_version"))) {
      envelope_.members[key] = scanner_.value();
      return false;
    }
    scanner_.skip();
    std::vector<std::string>& keys = envelope_.other_keys;
    if (keys.size() < kMostKeysNoted && std::ranges::count(keys, key) == 0) keys.push_back(key);
    return false;
  }

  Scanner& scanner_;
  const Take& take_;
  Envelope envelope_;
  Event event_;
  bool in_events_ = false;
  bool has_events_ = false;
};

}  // namespace

Envelope read_document(Scanner& scanner,
                       const std::function<void(const Event&, const Json&)>& take) {
  return DocumentReader(scanner, take).read();
}

}  // namespace bench
