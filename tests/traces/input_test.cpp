#include "traces/support/input.hpp"

#include <array>
#include <iterator>

#include "tests/traces/files.hpp"

namespace lastseat::traces {
namespace {

using namespace std::string_literals;
using testing::EndsWith;
using testing::HasSubstr;

const std::string old_report = R"(<?xml?><testsuites name="lastseat">old)";
const std::string new_report = R"(<?xml?><testsuites name="lastseat">new)";

TEST(Input, TextReadsTheSameHoweverItWasSaved) {
  const std::string text = "a=\u00e9\U0001F39F\n";
  EXPECT_EQ(decode_text("\xef\xbb\xbf" + text, "f"), text);
  const std::string little = "a\0=\0\xe9\0\x3c\xd8\x9f\xdf\n\0"s;
  const std::string big = "\0a\0=\0\xe9\xd8\x3c\xdf\x9f\0\n"s;
  EXPECT_EQ(decode_text("\xff\xfe" + little, "f"), text);
  EXPECT_EQ(decode_text("\xfe\xff" + big, "f"), text);
  for (const std::string& unmarked : {little, big})
    EXPECT_THAT(refusal_of([&] { decode_text(unmarked, "f"); }),
                HasSubstr("without a byte-order mark"));
  EXPECT_EQ(decode_text("a\rb\r", "f"), "a\nb\n");
}

TEST(Input, BrokenUtf16IsRefusedByItsLine) {
  EXPECT_THAT(refusal_of([] { decode_text("\xff\xfe\n\0\x3c\xd8"s, "f"); }), HasSubstr("f:2: "));
  EXPECT_THAT(refusal_of([] { decode_text("\xff\xfe\n\0x"s, "f"); }), HasSubstr("f:2: "));
}

TEST(Input, AFileThatCannotBeReadIsRefusedWithTheCause) {
  const ScratchFolder folder;
  EXPECT_THAT(refusal_of([&] { read_text_file(folder.path() / "x", 9); }),
              EndsWith("x: cannot read: No such file or directory"));
  EXPECT_THAT(refusal_of([&] { read_text_file(folder.path(), 1 << 20); }),
              EndsWith("Is a directory"));
  EXPECT_EQ(read_text_file(folder.write("x", "123456789"), 9), "123456789");
  EXPECT_THAT(refusal_of([&] { read_text_file(folder.path() / "x", 8); }),
              EndsWith("limit of 8 bytes"));
}

TEST(Input, WritingMakesFoldersReplacesTheOldFileAndLeavesNoDraft) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "new" / "file";
  write_file_atomically(path, old_report);
  write_file_atomically(path, new_report);
  EXPECT_EQ(read_text_file(path, 99), new_report);
  EXPECT_THAT(refusal_of([&] { write_file_atomically(path / "below", ""); }),
              HasSubstr("cannot write"));
  EXPECT_THAT(refusal_of([&] { write_file_atomically(path.parent_path(), ""); }),
              HasSubstr("cannot write"));
  EXPECT_EQ(std::distance(std::filesystem::recursive_directory_iterator(folder.path()), {}), 2);
}

TEST(Input, WritingToALinkChangesTheFileBehindIt) {
  const ScratchFolder folder;
  const std::string file = folder.write("file", old_report);
  std::filesystem::create_symlink(file, folder.path() / "link");
  write_file_atomically(folder.path() / "link", new_report);
  EXPECT_EQ(read_text_file(file, 99), new_report);
}

TEST(Input, ANearMissGetsOneSuggestionAndAnyOtherGetsTheList) {
  const std::array<std::string, 3> known = {"seats", "hold_for", "price"};
  EXPECT_EQ(suggest("hold_time", known), R"(; did you mean "hold_for"?)");
  EXPECT_EQ(suggest("Hold-For", known), R"(; did you mean "hold_for"?)");
  EXPECT_EQ(suggest("xyzzy", known), "; choose from seats, hold_for or price");
}

TEST(Input, WritingReplacesOnlyAnEmptyFileOrOneOfTheSameKind) {
  const ScratchFolder folder;
  const std::array<std::string, 6> outputs = {
      old_report,
      R"({"schema_version":1,"command":"run","revision":"abc"})",
      "{\r\n  \"format\": \"lastseat-trace\"}",
      R"({"kind":"sale","schema_version":1,"buyers_pay":true})",
      "<!doctype html>\nMade by lastseat 1",
      "# Design review\nMade by lastseat 1"};
  for (const std::string& output : outputs) {
    std::vector<std::string> earlier_files = {"", "[sale]", "# Design review\nBy Ann",
                                              "<?xml?><testsuites>", R"({"schema_version":1})"};
    earlier_files.insert(earlier_files.end(), outputs.begin(), outputs.end());
    for (const std::string& earlier : earlier_files) {
      const std::string path = folder.write("file", earlier);
      const bool replaceable = earlier.empty() || earlier == output;
      EXPECT_THAT(refusal_of([&] { write_file_atomically(path, output + "!"); }),
                  HasSubstr(replaceable ? "(accepted)" : "it exists, and is not"));
      EXPECT_EQ(read_text_file(path, 99), replaceable ? output + "!" : earlier);
    }
  }
}

}  // namespace
}  // namespace lastseat::traces
