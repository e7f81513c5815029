#include "base/mask.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/placeholders.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/masking.hpp"
#include "harness/system/process.hpp"
#include "reports/wording.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::ElementsAre;
using Text = Mask::Text;

Mask mask_of(const Strings& variables) {
  Mask mask;
  mask.add(variables, Mask::Owner::caller);
  return mask;
}

std::string awkward_text() {
  return *rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab1'\"\\$`#%&<+/:=@ é")));
}

std::string marked_value() { return "x" + awkward_text() + "MARK0MARK" + awkward_text() + "y"; }

RC_GTEST_PROP(Masking, AValueIsFoundHoweverItIsQuoted, ()) {
  const std::string value = marked_value();
  const Mask mask = mask_of({{"ANY", value}});
  std::string encoded;
  for (const char letter : value) encoded += fmt::format("%{:02X}", static_cast<uint8_t>(letter));
  RC_ASSERT(mask.masked("denied: " + encoded + ".", Text::output) == "denied: $ANY.");
  std::vector<std::string> forms = {value, shell_quoted(value), shell_quoted(shell_quoted(value))};
  // JSON would replace a broken character.
  if (printable(value) == value)
    forms.insert(forms.end(), {json_line(value), Json(value).dump(-1, ' ', true)});
  for (const std::string& form : forms) {
    const std::string masked = mask.masked("denied: " + form, Text::output);
    RC_ASSERT(masked.find("MARK") == std::string::npos);
    RC_ASSERT(mask.masked(masked, Text::output) == masked);
  }
}

RC_GTEST_PROP(Masking, APastedCommandGetsTheSameWords, ()) {
  const Strings variables = {{"ANY", marked_value()}};
  const std::string word = awkward_text() + variables.at("ANY") + awkward_text();
  const std::string line = mask_of(variables).pasteable(shell_line({"printf", "%s", word}));
  RC_ASSERT(line.find("MARK") == std::string::npos);
  RC_ASSERT(output_of({"/bin/sh", "-c", line}, variables) == word);
}

RC_GTEST_PROP(Masking, AStoredCommandIsRestoredWithTodaysValue, ()) {
  const std::string first = marked_value();
  std::string today = *rc::gen::arbitrary<bool>() ? first : "rotated-value";
  const std::string stored = mask_of({{"ANY", first}}).storable("fetch " + first + " && make");
  RC_ASSERT(stored.find("MARK") == std::string::npos);
  std::set<std::string> changed;
  RC_ASSERT(restored(
                stored, "make", [&](const std::string& /*name*/) { return today; }, changed) ==
            "fetch " + today + " && make");
  RC_ASSERT(changed.contains("ANY") == (today != first));
}

TEST(Masking, OnlyKnownSettingsFlagsAndSmallNumbersAreKept) {
  const Strings kept = {{"ONEDNN_MAX_CPU_ISA", "AVX2"},
                        {"DEBUG", "True"},
                        {"SEQUENCE", "16384"},
                        {"RATE", "0.0001"},
                        {"UNSET", ""},
                        {"COUNT", "1000000"}};
  EXPECT_EQ(values_to_keep(kept), kept);
  for (const auto& [name, value] : values_to_keep({{"TORCH_HUB_TOKEN", "abc"},
                                                   {"OMP_LICENCE", "sesame"},
                                                   {"PIN", "481516"},
                                                   {"MODEL_PATH", "/usr"},
                                                   {"DB_PASSWORD", "1234"},
                                                   {"USER", "someone"}}))
    EXPECT_THAT(value, testing::MatchesRegex("\\$\\{" + name + "#[0-9a-f]{4}\\}"));
}

TEST(Masking, PartsOfAValueAreFoundByThemselves) {
  const Mask mask = mask_of({{"KEY", "-----BEGIN KEY-----\nMIIEvQIBADAN\nBgkqhkiG9w0B\n"},
                             {"DATABASE", "postgres://app:p4ss@db.invalid/app"},
                             {"HOOK", "https://chat.invalid/services/T01/B02/abcdefgh"},
                             {"STORAGE", "Account=ours;Key=Zm9vYmFyYmF6cXV4MTIz=="},
                             {"LOGINS", R"({"password":"js0n!pass"},admin:second-one)"},
                             {"LONG", "q7Zp3Kd9Xw2Lm8Vb4Nc6Rt1Y"}});
  for (const char* part : {"BgkqhkiG9w0B", "p4ss", "/services/T01/B02/abcdefgh",
                           "Zm9vYmFyYmF6cXV4MTIz", "js0n!pass", "second-one", "q7Zp3Kd9Xw2Lm8"})
    EXPECT_THAT(mask.masked(part, Text::output), testing::MatchesRegex("\\$[A-Z_0-9]+")) << part;
}

TEST(Masking, TheEndsOfAValueThatWasShortenedAreFound) {
  EXPECT_EQ(mask_of({{"KEY", "q7Zp3Kd9Xw2Lm8Vb4Nc6Rt1Y"}})
                .masked("'Bearer q7Zp3Kd...Nc6Rt1Y' ...1Y", Text::output),
            "'Bearer $KEY...$KEY' ...1Y");
}

TEST(Masking, AddressesLoseTheirCredentials) {
  for (const auto& [address, shown] : Strings{
           {"https://me:p@ss@example.org:8/a@b",
            "https://me:$EXAMPLE_ORG_PASSWORD@example.org:8/a@b"},
           {"https://ghp_abcdef@example.org", "https://$EXAMPLE_ORG_USER@example.org"},
           {"s3://bucket/m?v=2&sig=Zm9vYmFy%3D now", "s3://bucket/m?v=2&sig=$BUCKET_SIG now"},
           {"https://me:sl/ash@example.org/x", "https://me:$EXAMPLE_ORG_PASSWORD@example.org/x"},
           {"https://example.org:8/a@b", "https://example.org:8/a@b"},
           {"ssh://git@example.org/a", "ssh://git@example.org/a"},
           {"https://me:$TOKEN@example.org", "https://me:$TOKEN@example.org"}})
    EXPECT_EQ(Mask().masked(address, Text::output), shown);
}

TEST(Masking, ACommandsOwnValuesAreMaskedAndItsChoicesStay) {
  for (const auto& [command, shown] :
       Strings{{"MODE=fast N=$M p --tokenizer bert-base --max-token 128", ""},
               {"git checkout 0123456789abcdef0123 && p Qwen2ForConditionalGeneration", ""},
               {"A='two words' sh -c 'PGPASSWORD=letmein x'",
                "A='$A' sh -c 'PGPASSWORD=$PGPASSWORD x'"},
               {"p --secret-key sesame db.password=a-b-c",
                "p --secret-key $SECRET_KEY db.password=$DB_PASSWORD"},
               {"curl -u me:sesame -H 'Authorization: Basic bWU6cHc='",
                "curl -u me:$PASSWORD -H 'Authorization: Basic $AUTHORIZATION'"},
               {"p 'Server=db;Pwd=a-b-c' /hook/q7Zp3Kd9Xw2Lm8Vb4Nc6Rt1Y",
                "p 'Server=db;Pwd=$PASSWORD' /hook/$TOKEN"},
               {R"(p '{"api_key": "a-b-c", "n": 1}')", R"(p '{"api_key": "$API_KEY", "n": 1}')"}}) {
    Mask mask;
    mask.add_command(command);
    EXPECT_EQ(mask.masked(command, Text::command), shown.empty() ? command : shown);
  }
}

TEST(Masking, FilesAndScriptsGiveTheirValues) {
  using testing::Pair;
  EXPECT_THAT(dot_env_entries("# note\nA = two words # why\nexport b=\"x\ny\"\nEMPTY=\nC=$(a)&1"),
              ElementsAre(Pair("A", "two words"), Pair("b", "x\ny"), Pair("C", "$(a)&1")));
  EXPECT_THAT(assignments_in("export A=${A:-first}; : \"${B:=second}\"; C=$D E='f g'"),
              ElementsAre(Pair("A", "first"), Pair("B", "second"), Pair("E", "f g")));
}

TEST(Masking, OrdinaryTextStaysAsItIs) {
  Mask mask = mask_of({{"BRANCH", "main"},
                       {"GITHUB_SHA", "0123456789abcdef"},
                       {"TOOLS", "/usr/bin"},
                       {"VERSION", "3.11.7"},
                       {"PYTHON", "python3"},
                       {"NET", "mobilenet_v2"}});
  mask.allow("mobilenet_v2,batch=2");
  const std::string text =
      "/usr/bin/python3.11 3.11.7 main.py domain mobilenet_v2 0123456789abcdef";
  EXPECT_EQ(mask.masked(text, Text::output), text);
  EXPECT_EQ(mask.masked("denied for main.", Text::output), "denied for $BRANCH.");
  EXPECT_EQ(mask.masked("the main thread", Text::message), "the main thread");
  EXPECT_EQ(mask.pasteable("python3 p.py main"), "python3 p.py main");
}

TEST(Masking, TwoValuesOfOneVariableGetTwoNames) {
  Mask mask;
  mask.add_command("KEY=first-value KEY=second-value");
  EXPECT_EQ(mask.pasteable("KEY='first-value' KEY=second-value"), R"(KEY="$KEY" KEY="$KEY_2")");
}

TEST(Masking, AWordThatAVariableHeldByChanceIsRestoredFromTodaysCommand) {
  const std::string stored =
      mask_of({{"STAGE", "train-all"}}).storable("python p.py train-all --fast");
  std::set<std::string> changed;
  const auto stage = [](const std::string& /*name*/) { return "deploy"; };
  EXPECT_EQ(restored(stored, "python p.py train-all --fast --new", stage, changed),
            "python p.py train-all --fast");
  EXPECT_THAT(changed, testing::IsEmpty());
  EXPECT_THAT(error_of([&] {
                restored(
                    stored, "", [](const std::string& /*name*/) { return std::nullopt; }, changed);
              }),
              testing::HasSubstr("Set STAGE"));
}

TEST(Masking, AnArgumentIsKeptOnlyIfItCannotBeASecret) {
  const std::vector<std::string> given = {"--login",
                                          "from-a-file",
                                          "--key=from-a-variable",
                                          "-pfrom-nowhere",
                                          "--size",
                                          "1x3x224x224",
                                          "8",
                                          "fast",
                                          "bin",
                                          "stray-word"};
  const auto kept = arguments_to_keep(given, "./start 1x3x224x224", "/usr",
                                      mask_of({{"KEY", "from-a-variable"}}));
  EXPECT_THAT(kept, ElementsAre("--login", placeholder_for("ARGUMENT_LOGIN", "from-a-file"),
                                "--key=" + placeholder_for("KEY", "from-a-variable"),
                                "-p" + placeholder_for("ARGUMENT_P", "from-nowhere"), "--size",
                                "1x3x224x224", "8", "fast", "bin",
                                placeholder_for("ARGUMENT_10", "stray-word")));
  EXPECT_EQ(argument_value(given, "ARGUMENT_LOGIN"), "from-a-file");
}

}  // namespace
}  // namespace bench::test
