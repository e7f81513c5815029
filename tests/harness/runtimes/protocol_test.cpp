#include <gmock/gmock.h>

#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/runtimes/protocol.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

// The recorded replies of a worker that was asked for one iteration.
std::vector<Json> replies_of(int version) {
  std::vector<Json> replies;
  for (const std::string& line :
       split(read_file(fixture(fmt::format("version{}/worker.jsonl", version))), '\n')) {
    if (!line.empty()) replies.push_back(Json::parse(line));
  }
  return replies;
}

Case converse(const std::vector<Json>& replies, size_t iterations = 1) {
  size_t next = 0;
  Conversation conversation(
      [&](const std::string& /*message*/) { return replies.at(next++).dump(); }, {});
  conversation.take_turn({iterations});
  return conversation.finish();
}

TEST(Protocol, ReadsARecordedWorkerOfEachVersion) {
  for (const int version : {1, 2}) {
    const Case result = converse(replies_of(version));
    EXPECT_EQ(result.info.id, "sparse_linear,batch=2");
    EXPECT_EQ(result.iterations().at(0)->spans.size(), 3);
    EXPECT_EQ(result.info.outputs.size(), 1);
  }
}

TEST(Protocol, AsksInWordsThatAWorkerOfVersion1Takes) {
  Json request;
  const Conversation conversation(
      [&](const std::string& message) {
        request = Json::parse(message);
        return replies_of(1)[0].dump();
      },
      {.request = {{"net", "lenet"}}});
  EXPECT_EQ(request.dump(),
            R"({"format":"bench-worker","version":1,"newest_version":2,"case":{"net":"lenet"}})");
}

TEST(Protocol, OnlyAWorkerOfOneThreadIsStoppedBetweenLayers) {
  Json greeting = replies_of(2)[0];
  greeting["capabilities"]["layers"] = Json::parse(R"([["a", 5], ["b", 7]])");
  for (const auto& [threads, layers] : {std::pair("1", 2U), std::pair("2", 0U)}) {
    const Conversation conversation([&](const std::string& /*message*/) { return greeting.dump(); },
                                    {.request = {{"net", "lenet"}, {"threads", threads}}});
    EXPECT_EQ(conversation.greeting().capabilities.layers.size(), layers);
  }
}

TEST(Protocol, AReplyThatCannotBeTrueFails) {
  struct Fault {
    int version;
    const char* place;
    const char* value;
    const char* words;
  };
  for (const Fault& fault :
       std::vector<Fault>{{1, "/0/case/rows", "[]", "no rows"},
                          {1, "/1/stamps_ns", "[]", "timed 0 iterations where 1"},
                          {1, "/1/stamps_ns/0", "[1, 2, 3]", "3 stamps for 3 rows"},
                          {1, "/1/stamps_ns/0", "[1, 3, 2, 4]", "run backwards"},
                          {1, "/1/stamps_ns/0", "[7, 7, 7, 7]", "took 0 ns"},
                          {2, "/0/version", "3", "newer bench"},
                          {2, "/1/durations_ns", "[5, 5]", "timed 2 iterations"},
                          {2, "/1/durations_ns", "[-5]", "took -5 ns"},
                          {2, "/2/case/rounds/0/0/spans/row", "[]", "no rows"},
                          {2, "/2/case/rounds/0/0/spans/row/0", "9", "no row or no lane"},
                          {2, "/2/case/rounds/0/0/spans/duration_ns/0", "-1", "out of range"},
                          {2, "/2/case/rounds/0/0/duration_ns", "1", "longer than what holds it"},
                          {2, "/2", R"({"error": "no memory"})", "no memory"}}) {
    Json replies = replies_of(fault.version);
    if (fault.version == 1) replies[0]["case"].erase("buffers");
    replies[Json::json_pointer(fault.place)] = Json::parse(fault.value);
    EXPECT_THAT(error_of([&] { converse(replies); }), testing::HasSubstr(fault.words))
        << fault.place;
  }
}

}  // namespace

}  // namespace bench::test
