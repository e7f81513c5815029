#include "baselines/store/baseline.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/samples_file.hpp"

namespace bench {

void fields(MaybeConst<LogEntry> auto& entry, auto& visit) {
  visit.named("action", entry.action, kLogActions);
  visit.required("date", entry.date);
  visit.optional("commit", entry.commit);
  visit.optional("reason", entry.reason);
  visit.required("summary", entry.summary);
  visit.optional("waivers", entry.waivers);
}

namespace {

constexpr std::string_view kWaiverOpening = "[waiver: ";

// An entry without the key "waivers" has their keys at the end of its reason, between spaces.
void migrate_waivers(LogEntry& entry) {
  if (!entry.waivers.empty()) return;
  for (size_t at = entry.reason.find(kWaiverOpening); at != std::string::npos;) {
    const size_t next = entry.reason.find(kWaiverOpening, at + 1);
    entry.waivers.push_back(
        entry.reason.substr(at, next == std::string::npos ? next : next - at - 1));
    at = next;
  }
}

}  // namespace

std::string waiver_key(const Waiver& waiver) {
  std::string text = std::string(kWaiverOpening) + waiver.reason;
  if (!waiver.layers.empty())
    text += fmt::format("; {} up to x{}", fmt::join(waiver.layers, ", "), waiver.max_ratio);
  if (waiver.max_total_ratio) text += fmt::format("; total up to x{}", *waiver.max_total_ratio);
  for (const MetricLimit& limit : metric_limits()) {
    if (waiver.max_metric_ratios.contains(limit.waiver_key))
      text +=
          fmt::format("; {} up to x{}", limit.word, waiver.max_metric_ratios.at(limit.waiver_key));
  }
  for (const Accepted what : waiver.accepts) text += "; " + name_of(kAccepted, what);
  return text + "]";
}

std::string Checkout::name() const {
  return std::string(kCheckoutPrefix) +
         digest_of_text(commit + '\n' + folder + '\n' + build).substr(0, 16);
}

void fields(MaybeConst<Checkout> auto& checkout, auto& visit) {
  visit.required("commit", checkout.commit);
  visit.optional("folder", checkout.folder);
  visit.optional("build", checkout.build);
}

void fields(MaybeConst<Baseline> auto& baseline, auto& visit) {
  visit.required("log", baseline.log);
  visit.optional("reference_build", baseline.build);
  visit.optional("previous", baseline.previous);
  visit.optional("checkout", baseline.checkout);
  visit.optional("used_files", baseline.used_files);
  visit.optional("unfit", baseline.unfit);
}

Json baseline_json(const Baseline& baseline) {
  Json json = kBaselineFormat.header();
  json.update(Json(baseline));
  json["case"] = samples_json(baseline.side, Detail::rounds);
  return json;
}

Baseline read_baseline(const Json& document, const std::string& origin) {
  return kBaselineFormat.read(document, origin, [](const Json& json) {
    auto baseline = json.get<Baseline>();
    for (const std::string* digest : {&baseline.build, &baseline.previous}) {
      if (!digest->empty() && !is_digest(*digest)) fail("'{}' is no SHA-256 digest", *digest);
    }
    if (baseline.log.empty()) fail("its log is empty");
    std::ranges::for_each(baseline.log, migrate_waivers);
    baseline.side = samples_from(json.at("case"));
    return baseline;
  });
}

}  // namespace bench
