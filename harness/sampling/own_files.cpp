#include "harness/sampling/own_files.hpp"

#include "base/digest.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/system/git.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

class SideAudit {
 public:
  SideAudit(const WorkerSpec& side, const Trees& trees, const Accesses& used)
      : side_(side), trees_(trees) {
    for (const Path& file : used.inputs()) {
      if (const std::optional<Path> twin = trees_.twin_of(file)) {
        check_borrowed(file, *twin);
      } else if (trees_.is_own(file)) {
        uses_own_ = true;
      } else if (file_size(file) > 0) {
        shared_.emplace(file_size(file), file);
      }
    }
    check_for_installs();
    check_for_copies();
  }

  bool uses_own() const { return uses_own_; }

 private:
  [[noreturn]] void refuse(const Path& file, std::string_view fault,
                           std::string_view remedy) const {
    throw WorkerFailure(side_, fmt::format("uses '{}', which {}, so a pass would mean nothing. {}",
                                           file.string(), fault, remedy));
  }

  // Data that git ignores, such as weights, is meant for both sides.
  void check_borrowed(const Path& file, const Path& twin) const {
    if (is_regular_file(twin)
            ? have_same_bytes(file, twin)
            : is_in_environment(file, trees_.other) || is_inside(file, trees_.other / ".git") ||
                  !(is_code(file) ||
                    Git(trees_.other).ask({"ls-files", "--error-unmatch", "--", file})))
      return;
    refuse(file, "is the other side's",
           "Name it by a relative path, and let the build command make it in each checkout.");
  }

  // What the earlier of two builds installed may be meant for both, as a framework is.
  void check_for_installs() const {
    const BuildTime other = build_time_of(trees_.other);
    if (other <= build_time_of(trees_.own)) return;
    for (const auto& [size, file] : shared_) {
      const auto changed = change_time_of(file);
      if (changed >= other.first && changed <= other.second && is_code(file))
        refuse(file, "the other side's build has replaced", kInstallInside);
    }
  }

  // Whoever installed it, and under whatever name.
  void check_for_copies() const {
    std::error_code ignored;
    for (fs::recursive_directory_iterator
             entry(trees_.other, fs::directory_options::skip_permission_denied, ignored),
         end;
         entry != end; entry.increment(ignored)) {
      const Path& theirs = entry->path();
      if (entry->is_directory(ignored) &&
          (theirs.filename() == ".git" || is_environment(theirs) || theirs == trees_.own))
        entry.disable_recursion_pending();
      if (entry->is_symlink(ignored) || !entry->is_regular_file(ignored)) continue;
      const auto [first, last] = shared_.equal_range(entry->file_size(ignored));
      for (const auto& [size, file] : std::ranges::subrange(first, last)) {
        const Path twin = trees_.twin_of(theirs).value_or(theirs);
        if (is_regular_file(twin) && have_same_bytes(file, theirs) &&
            !have_same_bytes(twin, theirs))
          refuse(file, fmt::format("is a copy of the other side's '{}'", theirs.string()),
                 kInstallInside);
      }
    }
  }

  static constexpr const char* kInstallInside =
      "Let the build command install into the checkout, and run it from there.";

  const WorkerSpec& side_;
  const Trees& trees_;
  // Those that lie in neither tree, by size.
  std::multimap<uintmax_t, Path> shared_;
  bool uses_own_ = false;
};

bool is_of_the_system(const Path& file) {
  return std::ranges::any_of(std::array{"/usr/bin", "/usr/sbin", "/usr/lib", "/bin", "/lib"},
                             [&](const char* folder) { return is_inside(file, folder); });
}

}  // namespace

void require_own_files(const WorkerSpec& base, const WorkerSpec& head, const Footprints& sides) {
  if (!sides[0].accesses.is_traced || !sides[1].accesses.is_traced || !base.trees.differ()) return;
  const bool base_uses_own = SideAudit(base, base.trees, sides[0].accesses).uses_own();
  const bool uses_own = SideAudit(head, head.trees, sides[1].accesses).uses_own() || base_uses_own;
  // Between two revisions, the user's own checkout is a third that both might run.
  if (const Path third = base.lent ? base.lent->top() : Path();
      !third.empty() && third != head.trees.own) {
    for (const auto& [side, run] :
         {std::pair(&base, &sides.front()), std::pair(&head, &sides.back())})
      SideAudit(*side, {side->trees.own, third}, run->accesses).uses_own();
  }
  if (!uses_own && property_text(base.request, "cmd") == property_text(head.request, "cmd") &&
      (base.is_reference || base.variables_as_given() == head.variables_as_given()))
    throw WorkerFailure(
        base,
        "and the other side use no file of their own folders, and so are the very same "
        "program. Let the build command make it in each checkout, and run it from there.");
}

Strings files_not_kept(const WorkerSpec& reference, const Path& folder, double timeout) {
  const Path here = canonical(absolute("." / folder));
  const Path top = top_of(here);
  // Its own files are links into one folder of the store.
  const Path kept = canonical(reference.program.parent_path().parent_path());
  Accesses used;
  try {
    used = rehearse(workers_of(reference, timeout), true, {}, this_host()).accesses;
  } catch (const WorkerFailure&) {
    // A gate will find that it cannot run, and say so.
    return {};
  }
  Strings digests;
  for (const Path& file : used.inputs()) {
    if (is_inside(file, kept)) continue;
    if (is_inside(file, top)) {
      digests[file.lexically_relative(here)] = digest_of_file(file);
    } else if (used.run.contains(file) && !is_of_the_system(file)) {
      digests[file] = digest_of_file(file);
    }
  }
  return digests;
}

void require_unchanged(const Strings& files, const Path& folder) {
  for (const auto& [name, digest] : files) {
    if (!is_regular_file(folder / name) || digest_of_file(folder / name) != digest)
      fail(
          "it uses '{}', which has changed since the baseline was recorded, and would reach both "
          "sides.",
          name);
  }
}

}  // namespace bench
