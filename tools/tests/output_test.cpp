// SPDX-License-Identifier: GPL-2.0-only
// Writing users' files.
#include "system/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "tests/examples.hpp"

namespace pagetune {
namespace {

TEST(Output, AnOpenDescriptorIsAppendedTo) {
    const Scratch folder;
    const auto log = folder.write("log", "earlier\n");
    const Descriptor file(open(log.c_str(), O_WRONLY | O_APPEND));
    replace_file("/dev/fd/" + std::to_string(file.get()), "later\n");
    EXPECT_EQ(read_file(log), "earlier\nlater\n");
}

TEST(Output, AFileKeepsItsModeAndItsOtherNames) {
    const Scratch folder;
    const Path file = folder.write("file", "old");
    const auto link = file.parent_path() / "link";
    const auto twin = file.parent_path() / "twin";
    chmod(file.c_str(), 0640);
    std::filesystem::create_symlink("file", link);
    replace_file(link, "new");
    EXPECT_EQ(read_file(file), "new");
    EXPECT_EQ(status(file).permissions(), std::filesystem::perms(0640));
    create_hard_link(file, twin);
    replace_file(file, "newer");
    EXPECT_EQ(read_file(twin), "newer");
}

TEST(Output, ABadPathIsKnownBeforehand) {
    const Scratch folder;
    EXPECT_EQ(error_of([&] { check_replaceable(folder.path + "/new"); }), "no error");
    for (const auto* bad : {"", "/missing/new", "/missing/"})
        EXPECT_THAT(error_of([&] { check_replaceable(folder.path + bad); }), HasSubstr("write"));
}

}  // namespace
}  // namespace pagetune
