#include "reports/standalone/dumps.hpp"

#include <nlohmann/json.hpp>

#include <iomanip>
#include <sstream>

#include "baselines/formats/format.hpp"

namespace bench {
namespace {

template <typename... Cells>
void write_line(std::ostream& out, const std::string& name, const auto& count,
                const std::vector<Cells>&... cells) {
  out << std::left << std::setw(25) << name << std::right << std::setw(16) << count;
  (std::ranges::for_each(cells, [&](const auto& cell) { out << ' ' << std::setw(16) << cell; }),
   ...);
  out << '\n';
}

}  // namespace

double sort_value(const CallStats& time, SortKey key) {
  switch (key) {
    case SortKey::total: return time.total;
    case SortKey::avg: return time.average();
    case SortKey::min: return time.min;
    case SortKey::max: return time.max;
    case SortKey::count: return static_cast<double>(time.calls);
    case SortKey::order: break;
  }
  return 0;
}

void Dumps::add_time(const std::string& category, const std::string& name, double nanoseconds) {
  Section& section = sections_[category];
  const auto [place, is_new] = section.places.emplace(name, section.entries.size());
  if (is_new) section.entries.push_back({name});
  section.entries[place->second].time.add(nanoseconds);
}

void Dumps::add_memory(const std::string& category, const std::string& name, double bytes) {
  add_time(category, name, bytes);
  sections_[category].is_memory = true;
}

void Dumps::arrange(SortKey key, bool ascending, size_t top) {
  for (auto& [category, section] : sections_) {
    const SortKey own = section.is_memory && key == SortKey::total ? SortKey::avg : key;
    if (own != SortKey::order) {
      std::ranges::sort(section.entries, std::greater(), [&](const OpStats& entry) {
        return std::pair((ascending ? -1 : 1) * sort_value(entry.time, own),
                         std::string_view(entry.name));
      });
    }
    if (section.entries.size() > top) section.entries.resize(top);
  }
}

std::string Dumps::table(std::string (*shown)(std::string_view)) const {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << std::fixed << std::setprecision(4)
      << "\nProfile Statistics:\n\tNote the difference in units for different entries.\n";
  for (const auto& [category, section] : sections_) {
    std::vector<std::string> titles = {"Time (ms)", "Min Time (ms)", "Max Time (ms)",
                                       "Avg Time (ms)"};
    if (section.is_memory) titles = {"Min Use  (kB)", "Max Use  (kB)", "Avg Use  (kB)"};
    out << shown(category) << "\n=================\n";
    write_line(out, "Name", "Total Count", titles);
    for (std::string& title : titles) title.assign(title.size(), '-');
    write_line(out, "----", "-----------", titles);
    for (const auto& [name, time, per_iteration, typical] : section.entries) {
      std::vector<double> cells = {section.in_unit(time.min), section.in_unit(time.max),
                                   section.in_unit(time.average())};
      if (!section.is_memory) cells.insert(cells.begin(), section.in_unit(time.total));
      write_line(out, shown(name), time.calls, cells);
    }
    out << '\n';
  }
  return out.str();
}

std::string Dumps::json() const {
  Json json = {{"Time", Json::object()},
               {"Memory", Json::object()},
               {"Unit", {{"Time", "ms"}, {"Memory", "kB"}}}};
  for (const auto& [category, section] : sections_) {
    for (const auto& [name, time, per_iteration, typical] : section.entries) {
      Json& entry = json[section.is_memory ? "Memory" : "Time"][category][name];
      entry["Count"] = time.calls;
      if (!section.is_memory) entry["Total"] = section.in_unit(time.total);
      entry["Min"] = section.in_unit(time.min);
      entry["Max"] = section.in_unit(time.max);
      entry["Avg"] = section.in_unit(time.average());
    }
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace bench
