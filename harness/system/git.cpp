#include "harness/system/git.hpp"

#include <thread>

#include "base/error.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"

namespace bench {

Git::Git(Path folder, Strings variables)
    : folder_(std::move(folder)), variables_(std::move(variables)) {
  variables_.merge(process_variables());
}

Git::Reply Git::attempt(Words words) const {
  words.insert(words.begin(), "git");
  const Capture output;
  const Capture errors;
  const Exit exit = run_to_end({.command = words,
                                .variables = variables_,
                                .descriptors = {{1, output.descriptor()}, {2, errors.descriptor()}},
                                .folder = folder_});
  Reply reply{exit.signal == 0 ? exit.code : 128 + exit.signal, read_file(output.path()),
              errors.tail()};
  if (reply.output.ends_with('\n')) reply.output.pop_back();
  return reply;
}

Git::Reply Git::attempt_remote(const Words& words) const {
  Reply reply = attempt(words);
  for (int seconds = 1; seconds <= 3 && reply.code != 0; seconds += 2) {
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    reply = attempt(words);
  }
  return reply;
}

std::string Git::run(const Words& words, std::string_view purpose) const {
  Reply reply = attempt(words);
  if (reply.code != 0) fail("git could not {}.{}", purpose, reply.complaint);
  return std::move(reply.output);
}

std::optional<std::string> Git::ask(const Words& words) const {
  Reply reply = attempt(words);
  return reply.code == 0 ? std::optional(std::move(reply.output)) : std::nullopt;
}

std::optional<std::string> Git::commit_of(const std::string& revision) const {
  return ask({"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
}

std::string Git::require_commit(const std::string& revision) const {
  prefix();  // Refuses a folder that is in no repository.
  const std::optional<std::string> commit = commit_of(revision);
  if (!commit) fail("'{}' is no commit here. Name a branch, a tag or a commit.", revision);
  return *commit;
}

std::string Git::prefix() const {
  const Reply reply = attempt({"rev-parse", "--show-prefix"});
  if (reply.code != 0) fail("run this in the checkout of a git repository.{}", reply.complaint);
  return reply.output;
}

std::string public_address(const std::string& remote) {
  const size_t scheme_end = remote.find("://");
  const bool has_scheme = scheme_end != std::string::npos;
  const std::string scheme = has_scheme ? remote.substr(0, scheme_end) : "ssh";
  const std::string rest = has_scheme ? remote.substr(scheme_end + 3) : remote;
  // Without a scheme, git takes "host:path" for SSH unless a slash comes before the colon.
  const size_t host_end = rest.find_first_of(has_scheme ? "/" : ":/");
  const bool is_ssh = scheme.find("ssh") != std::string::npos;
  if (host_end == std::string::npos || (!has_scheme && rest[host_end] == '/') ||
      !(is_ssh || scheme.starts_with("http")))
    return remote;
  std::string host = rest.substr(0, host_end);
  host.erase(0, host.rfind('@') + 1);
  // The port of SSH is not that of HTTPS.
  if (is_ssh && !host.ends_with(']')) host = host.substr(0, host.rfind(':'));
  return (is_ssh ? "https" : scheme) + "://" + host + "/" +
         rest.substr(std::min(rest.find_first_not_of(":/", host_end), rest.size()));
}

}  // namespace bench
