#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace bench {

// A part of a text, and the variable that stands for it.
struct NamedPart {
  size_t at = 0;
  size_t size = 0;
  std::string name{};
};

// The passwords, tokens and long query values of the addresses in a text, in order. Each is named
// after its host, as EXAMPLE_ORG_PASSWORD is, so that a later run gives it the same name.
std::vector<NamedPart> credentials_in(std::string_view text);

// Names and values, in order. A name may come twice.
using TypedValues = std::vector<std::pair<std::string, std::string>>;

// NAME=value in shell text, and the default in ${NAME:-value}.
TypedValues assignments_in(std::string_view text);

// Those, and the credentials that a command spells out: of addresses, of options such as
// --password, of headers such as Authorization, and whatever looks like a random token.
TypedValues values_typed_in(std::string_view command);

// The entries of a .env file, in which a value needs no quotes and a quoted one may span lines.
TypedValues dot_env_entries(std::string_view text);

// Whether letters and digits alternate as in a generated token. A commit's hash does not count.
bool looks_random(std::string_view run);

}  // namespace bench
