#include "harness/automation/comment.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/system/process.hpp"

namespace bench {
namespace {

// The addresses of one pull request's comments.
struct CommentThread {
  std::string list;
  // With a comment's id after it, the address of that comment.
  std::string one;
  std::string edit_method;
};

CommentThread thread_of(Strings variables) {
  // "refs/pull/7/merge"
  if (const auto ref = split(variables["GITHUB_REF"], '/'); ref.size() == 4 && ref[1] == "pull") {
    const std::string issues = fmt::format("{}/repos/{}/issues/", variables["GITHUB_API_URL"],
                                           variables["GITHUB_REPOSITORY"]);
    return {issues + ref[2] + "/comments", issues + "comments/", "PATCH"};
  }
  std::string project = variables["CI_MERGE_REQUEST_PROJECT_ID"];
  std::string number = variables["CI_MERGE_REQUEST_IID"];
  // A branch's pipeline has only "group/project!7,other/project!9".
  for (const std::string& open : split(variables["CI_OPEN_MERGE_REQUESTS"], ',')) {
    if (!number.empty() || !open.starts_with(variables["CI_PROJECT_PATH"] + "!")) continue;
    project = variables["CI_PROJECT_ID"];
    number = open.substr(open.find('!') + 1);
  }
  if (number.empty()) fail("this job belongs to no pull request on GitHub or GitLab.");
  const std::string notes = fmt::format("{}/projects/{}/merge_requests/{}/notes",
                                        variables["CI_API_V4_URL"], project, number);
  return {notes, notes + "/", "PUT"};
}

// The token goes by a file, since a command line can be read by anyone.
Json call_api(const std::string& method, const std::string& url, const Json& body,
              const Strings& variables) {
  const ScratchFolder scratch;
  const Path headers = scratch.path() / "headers";
  write_file(headers, fmt::format("Authorization: Bearer {}\nContent-Type: application/json\n",
                                  variables.at(kCommentToken)));
  std::vector<std::string> command = {
      "curl", "--silent", "--show-error",         "--fail", "--max-time", "30", "--request",
      method, "--header", "@" + headers.string(), "--url",  url};
  if (!body.is_null()) {
    write_file(scratch.path() / "body", json_line(body));
    command.insert(command.end(), {"--data-binary", "@" + (scratch.path() / "body").string()});
  }
  const Capture reply;
  const Capture errors;
  if (!run_to_end({.command = command,
                   .variables = variables,
                   .descriptors = {{1, reply.descriptor()}, {2, errors.descriptor()}}})
           .succeeded())
    fail("the request failed. The token may lack the right to comment, as a fork's does.{}",
         errors.tail());
  return parse_json(read_file(reply.path()), url);
}

// GitLab takes a line that begins with a slash, as a layer's name may, for a command.
std::string without_quick_actions(std::string markdown) {
  for (size_t at = 0; (at = markdown.find("\n/", at)) != std::string::npos;)
    markdown.insert(++at, " ");
  return markdown;
}

}  // namespace

void post_comment(const std::string& key, const std::string& markdown, const Strings& variables) {
  constexpr size_t kPerPage = 100;
  constexpr int kMostPages = 50;
  const CommentThread thread = thread_of(variables);
  if (!variables.contains(kCommentToken) || variables.at(kCommentToken).empty())
    fail("{} is not set.", kCommentToken);
  const std::string mark = fmt::format("<!-- bench {} -->", digest_of_text(key).substr(0, 12));
  const Json body = {{"body", without_quick_actions(mark + "\n" + markdown)}};
  for (int page = 1; page <= kMostPages; ++page) {
    const Json comments = call_api(
        "GET", fmt::format("{}?per_page={}&page={}", thread.list, kPerPage, page), {}, variables);
    for (const Json& comment : comments) {
      if (!comment.value("body", "").starts_with(mark)) continue;
      call_api(thread.edit_method, thread.one + std::to_string(comment.at("id").get<int64_t>()),
               body, variables);
      return;
    }
    if (comments.size() < kPerPage) break;
  }
  call_api("POST", thread.list, body, variables);
}

}  // namespace bench
