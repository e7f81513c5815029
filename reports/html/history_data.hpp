#pragma once

#include <map>

#include "baselines/formats/json.hpp"
#include "baselines/history/trend.hpp"

namespace bench::html {

// The runs of all cases with one day and one commit are a night.
class Nights {
 public:
  explicit Nights(const std::vector<Trend>& trends);

  size_t size() const { return firsts_.size(); }
  // In order of time.
  size_t index_of(const Record& run) const;
  const Record& first_run(size_t night) const { return *firsts_[night]; }

 private:
  std::vector<const Record*> firsts_;
  std::map<std::pair<std::string, std::string>, size_t> indices_;
};

// What assets/history.js draws a case from; its types describe the members.
Json case_data(const Trend& trend, const Nights& nights);

}  // namespace bench::html
