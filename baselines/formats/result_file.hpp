#pragma once

#include "baselines/formats/format.hpp"
#include "baselines/model/result.hpp"

namespace bench {

inline constexpr Format kResultFormat{
    .name = "bench-result", .version = 1, .holds_outside_text = true};

Json row_json(const Row& row);
Row row_from(const Json& json);

Json properties_json(const Properties& properties);
Properties properties_from(const Json& json);

// As the member "shard" of a document, which is absent for none.
void write_shard(const std::optional<Shard>& shard, Json& document);
std::optional<Shard> read_shard(const Json& document);

// The members "ranking" and "absent", where the result has any.
void write_sweep(const Result& result, Json& document);

// All of a CaseInfo but its rows and outputs, which only saved files carry.
Json heading_json(const CaseInfo& info);
CaseInfo heading_from(const Json& json);

Json info_json(const CaseInfo& info);
CaseInfo info_from(const Json& json);

// The keys that a saved result adds to a case's heading, from which all else can be derived.
Json raw_json(const Case& result);

// From a heading with those keys. Throws on a span or a time that cannot be.
Case case_from(const Json& json);

Result read_result(const Json& document, const std::string& origin);

}  // namespace bench
