#pragma once

#include <functional>

#include "base/error.hpp"
#include "baselines/model/comparison.hpp"
#include "harness/cases/suite.hpp"
#include "harness/system/ignored_files.hpp"
#include "harness/system/process.hpp"

namespace bench {

// Where a build leaves its own bench, unless the user says otherwise.
inline constexpr const char* kBuiltProgram = "build/bench";

// A build failed, and its commit may not be at fault.
class UnbuildableHere : public Error {
 public:
  using Error::Error;
};

// How any commit of the user's repository is built, and which bench then measures it. Paths are
// relative to the current folder, and a `folder` is that same folder in some checkout.
struct Project {
  // May be empty in a bisection.
  Path suite = kDefaultSuite;
  // Shell commands. The first runs before any build; without the second, the suite's is taken.
  std::string setup{};
  std::string build{};
  // The bench that a build leaves.
  Path exe = kBuiltProgram;
  // The bench that serves if a build leaves none at the default place.
  Path fallback{};
  // The --runtime, in place of the suite's; may be empty.
  std::string runtime{};
  // Unless it is empty, only the suite's cases of this name are meant.
  std::string name{};
  // For the bench that judges. They come before the suite's limits.
  std::vector<std::string> judge_flags{};
  // Whether the current checkout needs no build.
  bool is_built = false;
  // Told what happens, in a sentence.
  std::function<void(const std::string&)> note = [](const std::string& /*text*/) {};

  // Variables that lead into the current checkout lead into that one. Throws if a command fails.
  // With `lent`, one that fails for lack of a file that git ignores gets the user's.
  void build_in(const Path& folder, LentFiles* lent = nullptr) const;

  // All beside a commit that decides what its build makes.
  std::string recipe() const;

  // The bench of the checkout in `folder`, as an absolute path. Throws if only one of it and the
  // checkout in `other` has its own, since the two could then not be compared.
  Path program_in(const Path& folder, const Path& other) const;

  // The flags that name the suite's cases, and the same for a bench that runs them in `folder`.
  std::vector<std::string> suite_flags() const;
  std::vector<std::string> case_flags(const Path& folder) const;

  // For the commands that build and measure. They lack the tokens for comments.
  Strings variables() const;

  // Runs a bench, and returns what its exit code says. Its results go to `output`.
  Verdict run(const std::vector<std::string>& command, const Path& folder = {},
              int output = 1) const;
};

// The words of both, in order.
std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second);

}  // namespace bench
