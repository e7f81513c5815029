#include "harness/automation/report_folder.hpp"

#include "base/mask.hpp"
#include "baselines/formats/comparison_file.hpp"
#include "baselines/formats/json.hpp"
#include "harness/system/interruption.hpp"
#include "reports/comparison_document.hpp"
#include "reports/html/report.hpp"
#include "reports/summary.hpp"

namespace bench {
namespace {

constexpr const char* kPageFile = "report.html";
constexpr const char* kJunitFile = "junit.xml";

}  // namespace

ReportFolder::ReportFolder(const Path& path) : path_(absolute(path).lexically_normal()) {
  if (!exists(path_)) {
    make_folders(path_);
    write_file(path_ / ".gitignore", "*\n");
  }
  for (const Path& file :
       {comparison(), summary(), history(), path_ / kPageFile, path_ / kJunitFile})
    std::filesystem::remove(file);
}

std::vector<std::string> ReportFolder::flags() const {
  return {"--out",      comparison(), "--html",  path_ / kPageFile,
          "--markdown", summary(),    "--junit", path_ / kJunitFile};
}

Comparison ReportFolder::read() const {
  return read_comparison(parse_json(read_file(comparison()), comparison()), comparison());
}

void ReportFolder::write(const Comparison& comparison) const {
  write_file(this->comparison(), write_comparison_json(comparison, RawSamples::with));
  write_file(path_ / kPageFile, write_html(comparison, {}, {}));
  write_file(path_ / kJunitFile, write_junit(comparison));
  write_file(summary(), write_summary_markdown(comparison));
}

void ReportFolder::add_to_summary(const std::string& message, bool is_failure) const {
  const std::string text = masked_message(message);
  Document added = listing_in(text);
  added.insert(added.begin(), Paragraph{first_line(text)});
  if (is_failure) added.insert(added.begin(), Heading{"This job failed", Tone::bad});
  const std::string before = exists(summary()) ? read_file(summary()) : "";
  write_file(summary(), is_failure ? write_markdown(added) + "\n" + before
                                   : before + "\n" + write_markdown(added));
}

Verdict ReportFolder::catching_errors(const std::function<void(const std::string&)>& note,
                                      const std::function<void(Verdict&)>& work) const {
  const InterruptionScope scope;
  Verdict verdict = Verdict::pass;
  try {
    work(verdict);
    return verdict;
  } catch (const std::exception& error) {
    note(fmt::format("bench: {}", error.what()));
    try {
      add_to_summary(fmt::format("Error: {}", error.what()), true);
    } catch (const Error& unwritten) {
      note(fmt::format("bench: {}", unwritten.what()));
    }
    return std::max(verdict, Verdict::error);
  }
}

}  // namespace bench
