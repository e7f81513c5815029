// The shares, totals and ranks on a page are those of the JSON.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>
#include <regex>

#include "baselines/formats/json.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/store/store.hpp"
#include "harness/traces/reader.hpp"
#include "reports/comparison_document.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/html/report.hpp"
#include "reports/result_formats.hpp"
#include "reports/view.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

struct ShownBar {
  std::string name;
  double ms;
  double percent;
};

double ms_of(const std::string& number, const std::string& unit) {
  return std::stod(number) *
         std::map<std::string, double>{{"ms", 1}, {"µs", 1e-3}, {"ns", 1e-6}}.at(unit);
}

std::vector<ShownBar> bars_under(const std::string& page, const std::string& caption) {
  const size_t start = page.find("<b>" + caption);
  const std::string figure = page.substr(start, page.find("</figure>", start) - start);
  static const std::regex kBar(
      R"(([\w ]+)(?:</a>)?</span><span class="faint">([\d.]+) (\S+), (\d+)%)");
  std::vector<ShownBar> bars;
  for (std::sregex_iterator found(figure.begin(), figure.end(), kBar), end; found != end; ++found)
    bars.push_back({(*found)[1], ms_of((*found)[2], (*found)[3]), std::stod((*found)[4])});
  return bars;
}

// They must be the largest of the rows, in order.
void expect_bars(std::vector<ShownBar> bars, Json rows, const char* key, double whole_ms) {
  std::erase_if(bars, [](const ShownBar& bar) { return bar.name == "outside any operator"; });
  std::stable_sort(rows.begin(), rows.end(),
                   [&](const Json& a, const Json& b) { return a[key] > b[key]; });
  ASSERT_EQ(bars.size(), std::min<size_t>(rows.size(), 8));
  for (size_t at = 0; at < bars.size(); ++at) {
    const double ms = rows[at][key];
    EXPECT_EQ(bars[at].name, rows[at]["name"].get<std::string>());
    EXPECT_NEAR(bars[at].ms, ms, 0.05 * ms);
    EXPECT_NEAR(bars[at].percent, 100 * ms / whole_ms, 0.51);
  }
}

// Of nanoseconds or of milliseconds.
std::vector<LayerTime> random_layers(std::mt19937& random) {
  std::vector<LayerTime> layers(2 + (random() % 12));
  const double scale = std::pow(10, -static_cast<double>(random() % 6));
  for (size_t at = 0; at < layers.size(); ++at)
    layers[at] = {fmt::format("layer{}", at), fmt::format("Op{}", random() % 4),
                  scale * static_cast<double>(1 + (random() % 100))};
  return layers;
}

TEST(PageFigures, OfARunAgreeWithItsJsonDespiteGapsAndAStall) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::vector<LayerTime> layers = random_layers(random);
    Result result{{steady_case(layers)}};
    std::vector<Iteration>& iterations = result.cases[0].rounds[0].iterations;
    const int64_t gap = iterations[0].duration * static_cast<int64_t>(1 + (random() % 8)) / 4;
    for (Iteration& iteration : iterations) iteration.duration += gap;
    Span& stalled = iterations.back().spans.back();
    stalled.self = stalled.duration += 100 * gap;
    iterations.back().duration += 100 * gap;

    const std::string page = write_html({}, result, {});
    const Json json = Json::parse(write_result_json(result, {}))["cases"][0];
    const double whole_ms = json["iteration"]["median_ms"];
    expect_bars(bars_under(page, "Time by operator"), json["ops"], "typical_ms", whole_ms);
    expect_bars(bars_under(page, "Time by layer"), json["layers"], "typical_ms", whole_ms);
    double sum = json["outside_ops_ms"];
    EXPECT_NEAR(sum, to_ms(gap), 0.02 * whole_ms);
    for (const Json& layer : json["layers"]) sum += layer["typical_ms"].get<double>();
    EXPECT_NEAR(sum, whole_ms, 1e-6 * whole_ms);

    const std::string title = page.substr(page.find("<h1>"), 200);
    std::smatch said;
    ASSERT_TRUE(std::regex_search(
        title, said,
        std::regex(
            R"(takes ([\d.]+) (\S+) an iteration, (\d+)% of it in (\w+) and (\d+)% outside)")))
        << title;
    const Json most = *std::ranges::max_element(
        json["ops"], {}, [](const Json& op) { return op["typical_ms"].get<double>(); });
    EXPECT_NEAR(ms_of(said[1], said[2]), whole_ms, 0.05 * whole_ms);
    EXPECT_NEAR(std::stod(said[3]), most["typical_percent"].get<double>(), 0.51);
    EXPECT_EQ(said[4].str(), most["name"].get<std::string>());
    EXPECT_NEAR(std::stod(said[5]), 100 * json["outside_ops_ms"].get<double>() / whole_ms, 0.51);
  }
}

void expect_one_share_each(const Case& each) {
  const Result result{{each}};
  const Json json = Json::parse(write_result_json(result, {}))["cases"][0];
  const std::string page = write_html({}, result, {});
  const Table table = result_table(select(each, {}), Grouping::layer);
  for (const char* rows : {"ops", "layers"}) {
    double sum = 0;
    for (const Json& row : json[rows]) sum += row["typical_percent"].get<double>();
    EXPECT_LE(sum, 100.001) << rows;
  }
  const Json& slowest = json["layers"].at(0);
  const double share = slowest["typical_percent"];
  for (const Json& row : json["layers"]) EXPECT_LE(row["typical_percent"].get<double>(), share);
  EXPECT_EQ(table.rows[0].cells[0], slowest["name"].get<std::string>());
  EXPECT_THAT(table.rows[0].cells, testing::Contains(fmt::format("{:.1f}%", share)));
  const size_t chart = page.find("<b>Time by layer");
  const std::string first_bar = page.substr(chart, page.find("</li>", chart) - chart);
  EXPECT_THAT(first_bar, HasSubstr(fmt::format(", {:.0f}%", share)));
}

TEST(SlowPageFigures, OfEverySampleTraceGiveOneSlowestLayerAndOneShare) {
  if (!has_shared()) GTEST_SKIP() << "no shared samples";
  for (const char* tool : {"horovod", "mxnet", "onednn", "onnxruntime", "pytorch", "tensorflow"}) {
    for (const Path& file : entries_of(shared("samples") / tool)) {
      SCOPED_TRACE(file);
      if (file.extension() != ".txt")
        std::ranges::for_each(load_result(file, {}).cases, expect_one_share_each);
    }
  }
}

Outcome outcome_of(const std::vector<LayerTime>& base, const std::vector<LayerTime>& head) {
  const Evidence sides{.base = steady_side(base, 12), .head = steady_side(head, 12, 0.002, 2)};
  Outcome outcome = judge(sides.base, sides.head, Method::paired, {}).outcome;
  outcome.evidence.base = sides.base;
  outcome.evidence.head = sides.head;
  return outcome;
}

TEST(PageFigures, OfAComparisonAgreeWithItsJson) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::vector<LayerTime> base = random_layers(random);
    std::vector<LayerTime> head = base;
    head[random() % head.size()].ms *= 3;
    const Comparison comparison{{outcome_of(base, head)}};
    const std::string page = write_html(comparison, {}, {});
    const Json json = Json::parse(write_comparison_json(comparison, {}))["cases"][0];
    const double whole_ms = json["total"]["head_ms"];
    expect_bars(bars_under(page, "The head&#39;s time by operator"), json["ops"], "head_ms",
                whole_ms);
    expect_bars(bars_under(page, "The head&#39;s time by layer"), json["layers"], "head_ms",
                whole_ms);
    const std::string opening = page.substr(page.find("<h1>"), 600);
    std::smatch said;
    ASSERT_TRUE(
        std::regex_search(opening, said, std::regex(R"(([\d.]+) -&#62; ([\d.]+) ([^)]+)\))")))
        << opening;
    EXPECT_NEAR(ms_of(said[1], said[3]), json["total"]["base_ms"].get<double>(), 0.05 * whole_ms);
    EXPECT_NEAR(ms_of(said[2], said[3]), whole_ms, 0.05 * whole_ms);
  }
}

TEST(WhatDecided, ComesFirstInTheHeadlineAndStandsInTheSummary) {
  Outcome outcome = outcome_of({{"a", "Op", 10}}, {{"a", "Op", 10}});
  outcome.verdict = Verdict::regression;
  const auto grown = [](Unit unit, bool decides) {
    const Metric& metric = *std::ranges::find(metrics(), unit, &Metric::unit);
    return MetricChange{&metric,
                        {.name = decides ? "memory" : "set-up",
                         .base_ms = 1,
                         .head_ms = 3,
                         .ratio = 3,
                         .verdict = RowVerdict::slower},
                        decides};
  };
  outcome.diff.metrics = {grown(Unit::nanoseconds, false), grown(Unit::bytes, true)};
  EXPECT_THAT(headline(outcome), StartsWith("The memory grew"));
  EXPECT_EQ(deciding_reason(outcome), "memory x3.0");
  outcome.diff.outputs = {.verdict = OutputsVerdict::different, .fails = true};
  EXPECT_EQ(overview_table({&outcome}).rows[0].cells.back(), "the outputs differ; memory x3.0");
}

TEST(WhatDecided, AnOperatorThatFailsAloneIsShownWithItsWorstLayers) {
  Outcome outcome =
      outcome_of({{"a", "Op", 10}, {"b", "Op", 20}}, {{"a", "Op", 10.5}, {"b", "Op", 21}});
  outcome.diff.ops[0].verdict = RowVerdict::slower;
  outcome.verdict = Verdict::pass;
  EXPECT_THAT(write_text(case_answer(outcome), false), testing::Not(HasSubstr("operator fails")));
  outcome.verdict = Verdict::regression;
  EXPECT_THAT(write_text(case_answer(outcome), false),
              testing::ContainsRegex("\nOp [^\n]*slower\n[^\n]*\nb [^\n]*\na "));
}

TEST(WhatDecided, AWaivedSlowdownLeadsAndOtherOutputsStandInTheSummary) {
  Outcome outcome =
      outcome_of({{"a", "Op", 10}, {"b", "Op", 20}}, {{"a", "Op", 15}, {"b", "Op", 20}});
  outcome.verdict = Verdict::pass;
  outcome.diff.layers[0].verdict = RowVerdict::waived;
  outcome.diff.outputs.verdict = OutputsVerdict::different;
  EXPECT_THAT(headline(outcome), StartsWith("Slower, and waived: a ("));
  EXPECT_THAT(overview_table({&outcome}).rows[0].cells.back(), HasSubstr("outputs differ"));
}

TEST(FlameGraph, KeepsTheInnermostFrameOfADeepStack) {
  Outcome outcome = outcome_of({{"a", "Op", 10}}, {{"a", "Op", 20}});
  StackChange& stack = outcome.diff.stacks.emplace_back(StackChange{{"a"}, 10, 20});
  stack.frames.resize(200, "wrapper");
  stack.frames.emplace_back("culprit (p.py:7)");
  EXPECT_THAT(write_html({{outcome}}, {}, {}), HasSubstr("culprit (p.py:7)"));
}

TEST(ChangeTables, ShowTheLimitTinyTimesAndSpansOnce) {
  Outcome outcome = outcome_of({{"a", "a", 0.00004}, {"b", "b", 20}, {"c", "c", 20}},
                               {{"a", "a", 0.00004}, {"b", "b", 40}, {"c", "c", 20}});
  outcome.diff.layers[1].verdict = outcome.diff.ops[1].verdict = RowVerdict::unclear;
  const std::string text = write_text(comparison_document({{outcome}}, 10), false);
  EXPECT_THAT(text, testing::ContainsRegex("\nb [^\n]*\\+10.0% +over, unproven"));
  EXPECT_EQ(text.find("\nb "), text.rfind("\nb "));
  EXPECT_THAT(text, HasSubstr(" 0.000040 "));
  EXPECT_EQ(cause_text({Cause::Kind::new_reorder}),
            "new reorder (a copy into another memory layout)");
}

}  // namespace
}  // namespace bench::test
