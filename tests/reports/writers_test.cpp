#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <sstream>
#include <tuple>

#include "baselines/formats/json.hpp"
#include "baselines/judge/judge.hpp"
#include "reports/comparison_document.hpp"
#include "reports/html/report.hpp"
#include "reports/result_formats.hpp"
#include "reports/sweep.hpp"
#include "reports/wording.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kHostile = "=</script><img src=x>|`a` @all \x1b[2J\xff 卷积";

Outcome regression_of(const std::string& name, size_t layers = 2) {
  std::vector<LayerTime> before;
  before.reserve(layers);
  for (size_t at = 0; at < layers; ++at) before.push_back({name + std::to_string(at), name, 1});
  std::vector<LayerTime> after = before;
  for (size_t at = 0; at < layers; at += 2) after[at].ms = 2;
  Samples base = steady_side(before, 6);
  Samples head = steady_side(after, 6);
  Outcome result = judge(base, head, Method::paired, {}).outcome;
  std::tie(result.evidence.base, result.evidence.head, result.id) =
      std::tuple(std::move(base), std::move(head), name);
  return result;
}

TEST(Names, StayTextInEveryFormat) {
  const Comparison comparison{{regression_of(kHostile)}};
  const Result result{{steady_case({{kHostile, kHostile, 1}})}};
  const View view{.by = Grouping::layer};
  const std::string page = write_html(comparison, result, view);
  const std::string markdown =
      write_comparison_markdown(comparison) + write_result_markdown(result, view);
  const std::string csv = write_result_csv(result, view);
  for (const std::string& text :
       {page, markdown, csv, write_junit(comparison),
        write_text(comparison_document(comparison, 5), false), write_dumps_table(result, view)}) {
    EXPECT_THAT(text,
                testing::AllOf(HasSubstr("卷积"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xff"))));
  }
  for (const std::string& text : {page, markdown, write_junit(comparison)})
    EXPECT_THAT(text, Not(HasSubstr("<img")));
  EXPECT_THAT(markdown, testing::AllOf(Not(HasSubstr("@all")), HasSubstr("\\|\\`a\\`")));
  EXPECT_THAT(csv, HasSubstr("\n'=</script>"));
  EXPECT_TRUE(Json::accept(write_result_json(result, view)));
}

TEST(Text, FitsAHundredColumnsWhateverTheNames) {
  EXPECT_TRUE(rc::check([](const std::string& name, const std::string& kernel) {
    Result result{{steady_case({{name + name, name, 12345.678}})}};
    result.cases[0].info.rows[0].kernel = kernel;
    std::istringstream text(write_text(result_document(result, {.by = Grouping::layer}), false));
    for (std::string line; std::getline(text, line);) RC_ASSERT(display_width(line) <= kPageWidth);
  }));
}

TEST(Markdown, FitsACommentForAnySuiteAndSaysWhatItLeftOut) {
  for (const auto& [cases, layers] : {std::pair(3U, 900U), std::pair(1500U, 2U)}) {
    const Comparison comparison{std::vector(cases, regression_of(std::string(120, 'x'), layers))};
    const std::string text = write_comparison_markdown(comparison);
    EXPECT_LT(text.size(), 65'000);
    EXPECT_THAT(text, testing::AllOf(HasSubstr("cases regressed"), HasSubstr("slower"),
                                     HasSubstr("Left out to fit a comment")));
  }
  const std::string text = write_result_markdown(
      {{steady_case(std::vector<LayerTime>(2000, {std::string(50, 'x'), "op", 1}))}},
      {.by = Grouping::layer});
  EXPECT_LT(text.size(), 65'000);
  EXPECT_THAT(text, HasSubstr("Left out to fit a comment: 1744 rows"));
}

TEST(Junit, NamesAreUniqueAndNoVerdictIsSkipped) {
  const std::string xml = write_junit({{regression_of("a.b"),
                                        regression_of("a.b"),
                                        {.id = "new", .reason = {Reason::Kind::no_baseline}}}});
  EXPECT_THAT(xml, HasSubstr(R"(<testsuites tests="7" failures="6" errors="0" skipped="1">)"));
  EXPECT_THAT(xml, HasSubstr(R"x(classname="bench.a_b" name="a.b layer a.b0 (2)")x"));
}

TEST(Dumps, SortsByEveryKeyBothWaysWithTiesByNameDescending) {
  const Result result{{steady_case({{"1", "A", 3}, {"2", "B", 1}, {"3", "B", 4}, {"4", "C", 3}})}};
  const auto order = [&](SortKey key, bool ascending) {
    std::string names;
    const Json json =
        Json::parse(write_dumps_json(result, {.sort_by = key, .ascending = ascending}));
    for (const auto& entry : json["Time"]["operator"].items()) names += entry.key();
    return names;
  };
  for (const auto& [key, down, up] :
       std::vector<std::tuple<SortKey, std::string, std::string>>{{SortKey::total, "BCA", "CAB"},
                                                                  {SortKey::avg, "CAB", "BCA"},
                                                                  {SortKey::min, "CAB", "BCA"},
                                                                  {SortKey::max, "BCA", "CAB"},
                                                                  {SortKey::count, "BCA", "CAB"}}) {
    EXPECT_EQ(order(key, false), down);
    EXPECT_EQ(order(key, true), up);
  }
  EXPECT_THAT(write_dumps_table(result, {}),
              HasSubstr("B                                       6          15.0000           "
                        "1.0000           4.0000           2.5000\n"));
}

TEST(Sweeps, TheSummaryHasOnlyTheColumnsThatVary) {
  Result result{std::vector(2, steady_case({{"conv", "Convolution", 1}}))};
  result.cases[0].info.config = {{"net", "a"}, {"batch", int64_t{1}}};
  result.cases[1].info.config = {{"net", "a"}, {"batch", int64_t{4}}};
  EXPECT_THAT(sweep_table(result).rows[1].cells,
              testing::ElementsAre("4", "1.000", "1.000", "4000.0", "0.0"));
}

TEST(Exports, HaveTheirTrackersUnits) {
  const Result result{{steady_case({{"conv", "Convolution", 2}})}};
  EXPECT_EQ(Json::parse(write_bencher(result, {}))["net/Convolution"]["latency"]["value"], 2e6);
  EXPECT_EQ(Json::parse(write_github_action(result, {}))[0]["value"], 2.0);
}

TEST(Text, ATinyRowThatDoubledIsNotCalledTheSame) {
  const Outcome result =
      judge(steady_side({{"big", "A", 100}, {"tiny", "B", 0.01}}, 8),
            steady_side({{"big", "A", 100}, {"tiny", "B", 0.021}}, 8), Method::paired, {})
          .outcome;
  EXPECT_THAT(write_text(comparison_document({{result}}, 5), false),
              testing::ContainsRegex("x2.1 +x26.0 +within limit"));
}

TEST(NotChecked, IsInEveryReport) {
  Comparison comparison{{regression_of("a")}};
  comparison.cases[0].not_checked = {{Reason::Kind::benchmark_added, "fresh"}};
  comparison.add({"swept", Verdict::skipped, {Reason::Kind::unsupported, "no such kernels"}});
  const std::string json = write_comparison_json(comparison, RawSamples::with);
  for (const std::string& text :
       {json, write_html(comparison, {}, {}), write_comparison_markdown(comparison),
        write_junit(comparison),
        write_text(comparison_document(read_comparison(Json::parse(json), ""), 5), false)})
    EXPECT_THAT(text, testing::AllOf(HasSubstr("fresh"), HasSubstr("no such kernels")));
}

}  // namespace
}  // namespace bench::test
