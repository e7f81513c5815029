#pragma once

#include <set>

#include "baselines/model/result.hpp"
#include "harness/runtimes/llama_cpp/adapter/adapter.hpp"
#include "harness/system/own_clock.hpp"

namespace bench::llama {

enum class TokenPhase : uint8_t { prompt, generate };

// Times the graph's nodes. A row is named by its phase, its block and its weight or result, as
// "generate.blk.3.ffn_up", and lies inside the rows "generate" and "generate.blk.3".
class Profile {
 public:
  explicit Profile(const Adapter& adapter) : adapter_(adapter) {}

  Observer* observer() { return &observer_; }

  // Around one call of decode(), whose spans go to the iteration.
  void begin(TokenPhase phase, OwnClock* clock, Iteration& iteration);
  void end();

  // Gives the rows, the size of the cache, and what the graph tells of types and of attention.
  void describe(CaseInfo& info) const;

 private:
  // A node of the graph that a phase last ran.
  struct Place {
    const char* op = nullptr;
    std::string name{};
    // Its row's name without a number, and the rows of itself and its block.
    std::string title{};
    uint32_t row = 0;
    std::optional<uint32_t> block{};
  };

  void after(const void* node, const char* op, const char* name);
  Place place_of(const void* node, const char* op, const char* name);
  uint32_t row_for(Row row);
  void close_block();

  const Adapter& adapter_;
  Observer observer_{this, nullptr, nullptr};
  std::vector<Row> rows_;
  std::map<std::string, uint32_t> numbers_;
  std::map<std::string, std::vector<Place>> graphs_;
  std::map<std::string, int64_t> cache_bytes_;
  std::set<std::string> cache_types_;
  // Bytes, by type.
  std::map<std::string, int64_t> weight_types_;
  std::set<std::string> weights_;

  std::string phase_;
  std::vector<Place>* graph_ = nullptr;
  size_t next_ = 0;
  OwnClock* clock_ = nullptr;
  Iteration* iteration_ = nullptr;
  int64_t node_start_ = 0;
  Span call_;
  std::optional<Span> block_;
};

}  // namespace bench::llama
