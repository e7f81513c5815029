#include "baselines/judge/suspects.hpp"

#include <algorithm>

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/judge.hpp"

namespace bench {

Outcome find_suspects(const Samples& base, const Samples& run) {
  Outcome result = judge(base, run, Method::stored, {}).outcome;
  const double jitter = jitter_of(total_parts(run));
  std::vector<Change*> changes;
  if (result.diff.total) changes.push_back(&*result.diff.total);
  for (Change& change : result.diff.ops) changes.push_back(&change);
  for (Change& change : result.diff.layers) changes.push_back(&change);

  const std::vector<Quantity> quantities = quantities_of(base, run, Method::stored);
  for (size_t i = 0; i < quantities.size(); ++i) {
    Change& change = *changes[i];
    if (change.verdict != RowVerdict::unclear) continue;
    const double noise = std::max(jitter, jitter_of(quantities[i].head));
    const double worst_ms = to_ms(best_time(quantities[i].base, base.round_count()));
    const double bound_ms = std::max(worst_ms, change.base_ms * noise * noise);
    if (change.head_ms > bound_ms * (1 + change.limit)) change.verdict = RowVerdict::slower;
  }
  return result;
}

}  // namespace bench
