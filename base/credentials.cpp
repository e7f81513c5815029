#include "base/credentials.hpp"

#include <algorithm>
#include <cctype>

#include "base/parsing.hpp"
#include "base/shell_text.hpp"
#include "base/variables.hpp"

namespace bench {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// "$TOKEN" or "${token}", which holds no value yet.
bool is_reference(std::string_view text) {
  return text.size() > 1 && text[0] == '$' &&
         (text[1] == '{' || text[1] == '(' ||
          std::isupper(static_cast<unsigned char>(text[1])) != 0);
}

// `address` is what follows "://", and begins at `start` in its text.
void add_credentials(std::string_view address, size_t start, std::vector<NamedPart>& parts) {
  constexpr size_t kShortestToken = 8;
  constexpr size_t kLongestUserName = 15;
  std::string_view authority = address.substr(0, address.find('/'));
  // What follows the colon is no port, so the slash is a password's.
  if (const size_t colon = authority.find(':');
      colon != kNowhere && authority.find_first_of("@]") == kNowhere &&
      authority.find_first_not_of("0123456789", colon + 1) != kNowhere &&
      address.find('@') != kNowhere && !is_reference(authority.substr(colon + 1)))
    authority = address.substr(0, address.find('/', address.find('@')));
  const size_t host = authority.rfind('@') + 1;
  const std::string prefix(authority.substr(host, authority.find_first_of(":?", host) - host));
  const auto add = [&](size_t from, size_t to, std::string_view kind, size_t shortest) {
    if (to - from >= shortest && !is_reference(address.substr(from)))
      parts.push_back(
          {start + from, to - from, variable_name_for(prefix + "_" + std::string(kind))});
  };
  if (host > 0) {
    const size_t colon = std::min(authority.find(':'), host - 1);
    const bool has_password = colon + 2 < host;
    // A token may stand in the place of the user's name.
    add(0, colon, "user", has_password ? kLongestUserName + 1 : kShortestToken);
    if (has_password) add(colon + 1, host - 1, "password", 1);
  }
  for (size_t key = address.find('?', host); key < address.size();) {
    const size_t end = std::min(address.find('&', ++key), address.size());
    if (const size_t equals = address.find('=', key); equals < end)
      add(equals + 1, end, address.substr(key, equals - key), kShortestToken);
    key = end;
  }
}

// Also visits the words inside quoted ones, which may be the script of `sh -c` or a header.
void for_each_word(std::string_view text, const auto& visit) {
  std::string before;
  for (const ShellWord& word : shell_words_in(text)) {
    const bool is_one_value = !word.begins_with_quote || before.ends_with("-env") ||
                              (before.starts_with("--") && is_credential_name(before));
    if (!is_one_value && word.text.find_first_of(" ;") != kNowhere &&
        word.text.size() < text.size()) {
      for_each_word(word.text, visit);
    } else {
      visit(before, word);
    }
    before = word.text;
  }
}

void add_assignment(const ShellWord& word, TypedValues& values) {
  const std::string& text = word.text;
  const size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  if (!word.is_expanded && equals != kNowhere && is_variable_name(name) &&
      in_upper_case(name) == name)
    values.emplace_back(name, text.substr(equals + 1));
  const size_t open = text.rfind("${");
  const size_t colon = std::min(text.find(":-", open), text.find(":=", open));
  if (const size_t close = text.find('}', colon); close != kNowhere && text[colon + 2] != '$')
    values.emplace_back(text.substr(open + 2, colon - open - 2),
                        text.substr(colon + 2, close - colon - 2));
}

void add_labelled_value(const std::string& before, const std::string& word, TypedValues& values) {
  const std::string label = before.substr(0, before.find(':'));
  const bool is_label = before.starts_with("--") || before.ends_with(':');
  const bool is_scheme = word == "Bearer" || word == "Basic" || word == "token";
  // In JSON, punctuation follows it.
  const std::string value = word.substr(0, word.find_last_not_of(",}") + 1);
  if (before == "Bearer" || (!is_ordinary_word(word) && (before == "Basic" || before == "token"))) {
    values.emplace_back("AUTHORIZATION", word);
  } else if (is_label && is_credential_name(label) && !word.starts_with('-') && !is_scheme) {
    values.emplace_back(variable_name_for(label), value);
  } else if ((before == "-u" || before == "--user") && word.find(':') != kNowhere) {
    values.emplace_back("PASSWORD", word.substr(word.find(':') + 1));
  } else if (const size_t mark = word.find_first_of("=:");
             mark != kNowhere && is_credential_name(word.substr(0, mark))) {
    // A connection string's Pwd is not the shell's.
    const std::string name = variable_name_for(word.substr(0, mark));
    values.emplace_back(
        name == "PWD" ? "PASSWORD" : name,
        word[mark] == ':' ? value.substr(std::min(mark + 1, value.size())) : word.substr(mark + 1));
  }
}

}  // namespace

std::vector<NamedPart> credentials_in(std::string_view text) {
  std::vector<NamedPart> parts;
  for (size_t at = 0; (at = text.find("://", at)) != kNowhere;) {
    at += 3;
    const size_t end = std::min(text.find_first_of(" \t\r\n'\"`<>", at), text.find("://", at));
    add_credentials(text.substr(at, end - at), at, parts);
  }
  return parts;
}

TypedValues assignments_in(std::string_view text) {
  TypedValues values;
  for_each_word(text, [&](const std::string& /*before*/, const ShellWord& word) {
    add_assignment(word, values);
  });
  return values;
}

TypedValues values_typed_in(std::string_view command) {
  TypedValues values = assignments_in(command);
  for_each_word(command, [&](const std::string& before, const ShellWord& word) {
    if (!word.is_expanded) add_labelled_value(before, word.text, values);
  });
  for (const NamedPart& part : credentials_in(command))
    values.emplace_back(part.name, command.substr(part.at, part.size));
  for (const std::string_view run : name_runs(command)) {
    if (looks_random(run)) values.emplace_back("TOKEN", run);
  }
  return values;
}

TypedValues dot_env_entries(std::string_view text) {
  TypedValues values;
  for (size_t line = 0, end = 0; line < text.size(); line = end + 1) {
    end = std::min(text.find('\n', line), text.size());
    const size_t equals = text.find('=', line);
    const size_t start = text.find_first_not_of(" \t", equals + 1);
    if (equals >= end || start >= end) continue;
    const std::vector<std::string_view> names = name_runs(text.substr(line, equals - line));
    const bool is_quoted = text[start] == '"' || text[start] == '\'';
    const size_t stop =
        is_quoted ? text.find(text[start], start + 1) : std::min(text.find(" #", start), end);
    if (names.empty() || stop == kNowhere) continue;
    const size_t first = is_quoted ? start + 1 : start;
    values.emplace_back(names.back(), text.substr(first, stop - first));
    end = std::max(end, stop);
  }
  return values;
}

bool looks_random(std::string_view run) {
  constexpr size_t kShortest = 20;
  const auto kind_of = [](char letter) { return letter <= '9' ? 0 : letter / 32; };
  size_t changes = 0;
  for (size_t at = 1; at < run.size(); ++at)
    changes +=
        run[at] != '_' && run[at - 1] != '_' && kind_of(run[at]) != kind_of(run[at - 1]) ? 1U : 0U;
  return run.size() >= kShortest && 3 * changes >= run.size() && !is_hash(run);
}

}  // namespace bench
