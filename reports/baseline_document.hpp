#pragma once

#include <vector>

#include "baselines/store/store.hpp"
#include "reports/document.hpp"

namespace bench {

Document baseline_list(const std::vector<Baseline>& baselines, const Store& store);
Document baseline_details(const std::vector<Baseline>& baselines, const Store& store);
Document baseline_log(const std::vector<Baseline>& baselines, const Store& store);

// Says which values a store held, so that they can be rotated.
std::string cleaning_text(const Store::Cleaning& cleaning);

}  // namespace bench
