#pragma once

#include <functional>

#include "baselines/store/store.hpp"
#include "harness/cli/command.hpp"
#include "harness/gate/jobs.hpp"
#include "harness/runtimes/engine/preparation.hpp"

namespace bench {

OptionGroup case_group();
Option store_option();

// A command that works on stored cases takes these too, as parts of an id, and does not list them.
std::vector<std::string> rarer_case_flags();
std::vector<std::string> flags_beyond_the_engine();

// --store, else $BENCH_STORE, else baselines/store.
Store store_from(const Invocation& call);

// The --reason for a baseline's log, masked.
std::string reason_from(const Arguments& args);

std::optional<Shard> shard_from(const Arguments& args);

// The CASE options that were given, by name.
Strings case_texts(const Arguments& args);

// The CASE flags, for Arguments::forbid, without --name.
std::vector<std::string> case_flag_names();

// Whether the command line names no case, and so means those of bench.json.
bool means_default_suite(const std::string& command, const Arguments& args);

// The ids of the cases that the command line names, whether or not they can run here.
std::vector<std::string> named_ids(const Arguments& args);

// The cases that the command line names. Those that are skipped get a note.
std::vector<Job> jobs_from(const Invocation& call, const ResourceNeeds& needs,
                           Check check = Check::every_case);

// For commands without a report of outcomes: failures go to the console.
Verdict for_each_job(const std::vector<Job>& jobs, Console& console,
                     const std::function<Verdict(const Job&)>& work,
                     const std::function<void(const Outcome&)>& ended = {});

// The CASE flags of a call with a suite, narrowed to the cases of this one's name. Each has a space
// before it.
std::string flags_of_case(const Arguments& args, const std::string& id);

// The flags that pick the case, and others of its name, from the suite.
std::string suite_flags(const Path& suite, const std::string& id);

}  // namespace bench
