#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "baselines/model/samples.hpp"
#include "harness/cases/case_spec.hpp"

namespace bench::test {

Path fixture(const std::string& name);

// In the folder of shared material, which a user's checkout lacks.
Path shared(const std::string& name);
// Under CI=true the folder's absence fails the test.
bool has_shared();

// The text of the Error that `work` throws; empty if it throws none.
std::string error_of(const std::function<void()>& work);

CaseSpec spec_of(const Strings& options);

struct LayerTime {
  std::string name;
  std::string op;
  double ms;
};

// A case of three iterations in which each layer takes just its time.
Case steady_case(const std::vector<LayerTime>& layers);

// So many rounds of it, each within `noise` (a fraction) of those times.
Samples steady_side(const std::vector<LayerTime>& layers, size_t rounds, double noise = 0.002,
                    unsigned seed = 1);

}  // namespace bench::test
