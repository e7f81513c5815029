#pragma once

#include "baselines/judge/judge.hpp"
#include "harness/gate/jobs.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// What makes one side of `bench ab` differ from the other. All of it may be empty.
struct Configuration {
  // "base" or "head".
  std::string name{};
  // CASE options, which come before the common ones.
  Strings case_options{};
  Path program{};
  // Beside this process's own.
  Strings variables{};
  // Where a command runs, and where the relative path of a model or a runtime is taken from.
  Path folder{};
  // For a command that writes a trace.
  TraceOptions trace_options{};
};

class Configurations {
 public:
  // Throws if a side names a folder or a library that is not there.
  // `lender` is the top of the user's checkout, if the other folders are checkouts of bench's.
  Configurations(Configuration base, Configuration head, const Registry& registry,
                 const Path& lender = {});

  // With this in place of the common case for the head.
  Configurations with_head_case(CaseSpec spec) const;

  // False if its model, or a file that its command names, is only in the other side's folder and
  // could not be lent.
  bool has_files(size_t side, const CaseSpec& common) const;

  // Whether the case is a built-in network, and both sides have one program and no settings.
  bool run_the_same_network(const CaseSpec& common) const;

  // Of side 0, the base, or side 1. A model that neither side's folder holds is the current
  // folder's, as one that git ignores is.
  CaseSpec spec_of(size_t side, const CaseSpec& common) const;

  // Throws if a side cannot run the case, or if the folders were all that was to differ and do not.
  std::array<WorkerSpec, 2> workers_for(const CaseSpec& common) const;

  WorkerSpec worker_of(size_t side, const CaseSpec& common) const;

  const LentFiles& lent_files() const { return *lent_; }

  // The names of the search paths that each side gets its own version of.
  std::vector<std::string> redirected_variables() const;

  // A second outcome is the part of a device.
  std::vector<Outcome> compare(const Job& job) const;

  // For a case that only the head has: it is skipped if it runs there, and throws if not.
  Outcome try_on_head(const Job& job) const;

 private:
  // A worker with only its variables and its trees.
  WorkerSpec setting_of(size_t side) const;
  void lend_model(size_t side, const CaseSpec& spec) const;

  std::array<Configuration, 2> sides_;
  Trees trees_;
  const Registry* registry_;
  std::shared_ptr<LentFiles> lent_;
  std::optional<CaseSpec> head_case_;
};

}  // namespace bench
