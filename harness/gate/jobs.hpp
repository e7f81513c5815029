#pragma once

#include "harness/cases/judge_options.hpp"
#include "harness/cases/suite.hpp"
#include "harness/runtimes/runtime.hpp"

namespace bench {

// One case that was asked for, and how it is to be judged.
struct Job {
  CaseSpec spec;
  JudgeOptions options;
  // Why it is skipped or has failed before it could run; that must not stop the others.
  Reason refusal{};
  // Warnings for its report.
  std::vector<std::string> notes{};
  // Whether its options are keys of a file, which its errors must then name.
  bool is_from_suite = false;
};

enum class Check : uint8_t {
  every_case,
  // For a command that itself checks a case before it measures, so as to read a model only once.
  several_cases,
  none,
};

struct JobRequest {
  Suite suite;
  // Without a suite's file, a case that cannot run is an error of the whole call.
  bool is_from_file = false;
  Shard shard{};
  // See JudgeOptions::apply. They come before the suite's.
  Strings judge_settings{};
  Progress progress = no_progress;
  std::function<void(const std::string& warning)> warn{};
};

// The shard's cases, checked before any is measured. A sweep skips those that this machine or
// backend cannot serve.
std::vector<Job> plan_jobs(const JobRequest& request, const Registry& registry,
                           const ResourceNeeds& needs, Check check);

// For runs that were saved under that id: the limits and waivers of the suite's case of that id, or
// of its only entry. The job has no spec.
Job job_of_saved_runs(const JobRequest& request, const std::string& id);

// A mistyped pattern would leave its limit or its waiver unused in silence. One that a suite's
// defaults give to every case need only match in some.
void warn_of_idle_patterns(const std::vector<Job>& jobs, Comparison& comparison);

// Every job ends in an outcome. One that throws does not stop the rest, and after Ctrl-C the rest
// fail unrun. `ended` is told of each outcome as it comes.
Comparison run_jobs(const std::vector<Job>& jobs,
                    const std::function<std::vector<Outcome>(const Job&)>& work,
                    const std::function<void(const Outcome&)>& ended = {});

}  // namespace bench
