#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "base/parsing.hpp"
#include "base/spelling.hpp"
#include "base/text_input.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::HasSubstr;

TEST(Spelling, NamesTheNearestWordOrNone) {
  EXPECT_EQ(nearest("resnte", {"lenet", "resnet"}), "resnet");
  EXPECT_EQ(nearest("transformer", {"lenet", "resnet"}), std::nullopt);
  EXPECT_EQ(error_of([] { fail_unknown("key", "avgg", {"avg", "min"}); }),
            "unknown key 'avgg'. Did you mean 'avg'? Valid: avg, min.");
}

TEST(Parsing, RefusesWhatIsNoNumberInRange) {
  EXPECT_EQ(parse_integer("batch", "8", 1, 8), 8);
  for (const char* text : {"0", "-1", "9", "1.5", "", "8x", "99999999999999999999"}) {
    EXPECT_THAT(error_of([&] { parse_integer("batch", text, 1, 8); }),
                HasSubstr("--batch must be a whole number from 1 to 8"))
        << text;
  }
  EXPECT_NE(error_of([] { parse_number("budget", "nan", 0, 1); }), "");
}

TEST(Files, AFailedWriteLeavesTheOldContentAndNoOtherFile) {
  const ScratchFolder folder;
  const Path path = folder.path() / "file";
  write_file(path, "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{10, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  const std::string error = error_of([&] { write_file(path, std::string(100, 'x')); });
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_THAT(error, HasSubstr("Free some space"));
  EXPECT_EQ(read_file(path), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
}

TEST(TextInput, DecodesMarksAndBothOrdersOfUtf16) {
  using namespace std::string_literals;
  for (const std::string& bytes : {"\xef\xbb\xbf{é😀"s, "\xff\xfe{\0\xe9\0\x3d\xd8\0\xde"s,
                                   "\xfe\xff\0{\0\xe9\xd8\x3d\xde\0"s}) {
    ByteSource source = decoded(bytes_of(bytes), "text");
    EXPECT_EQ(look_ahead(source, 100), "{é😀");
  }
}

TEST(TextInput, Utf16SurvivesChunksThatCutItsCharactersAndDropsHalfAPair) {
  using namespace std::string_literals;
  std::string bytes = "\xff\xfe\x3d\xd8x\0"s;
  std::string text = "x";
  for (int i = 0; i < 50'000; ++i) {
    bytes += "\x3d\xd8\0\xde-\0"s;
    text += "😀-";
  }
  ByteSource source = decoded(bytes_of(bytes), "text");
  EXPECT_TRUE(look_ahead(source, 2 * text.size()) == text);
}

}  // namespace
}  // namespace bench::test
