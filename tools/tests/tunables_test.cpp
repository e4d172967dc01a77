// SPDX-License-Identifier: GPL-2.0-only
#include "jobs/fleet.hpp"
#include "jobs/profile.hpp"
#include "jobs/saved_states.hpp"
#include "tests/fake_module.hpp"

namespace pagetune {
namespace {

Profile with(const std::string& text) {
    return parse_profile("p.toml", "version = 1\n" + text);
}

TEST(Tunables, EachWayOfWritingOneIsTheSame) {
    const Tunables wanted = {{"vm.lowmem_reserve_ratio", "32 32"}, {"thp.defrag", "defer+madvise"}};
    for (const std::string sysctl : {"[sysctl]\nvm.lowmem_reserve_ratio = [32, 32]",
                                     "[sysctl.vm]\nlowmem_reserve_ratio = '32 32'",
                                     "[sysctl]\n'vm.lowmem_reserve_ratio' = \"32\\t 32\""}) {
        const auto profile = with(sysctl + "\n[thp]\ndefrag = 'defer+madvise'");
        EXPECT_EQ(profile.tunables, wanted);
        EXPECT_EQ(parse_profile("again", write_profile(profile)).tunables, wanted);
    }
}

TEST(Tunables, BadOnesAreNamed) {
    for (const auto& [text, problem] :
         {std::pair("[sysctl]\nvm.min_free_kbyte = 9000", "nearest is 'vm.min_free_kbytes'"),
          {"[sysctl]\nvm.watermark_scale_factor = 0", "p.toml:3"},
          {"[sysctl]\nvm.watermark_scale_factor = [1, 2]", "must be one number"},
          {"[sysctl]\nvm.defrag_mode = 1\n'vm.defrag_mode' = 0", "given twice"},
          {"[thp]\nenabled = 'sometimes'", "unknown enabled"},
          {"thp = 'never'", "must be a table"}})
        EXPECT_THAT(error_of([text = text] { with(text); }), HasSubstr(problem));
}

TEST(Tunables, RevertGoesBackPastALaterProfile) {
    FakeModule fake;
    const auto scale = fake.root.write("proc/sys/vm/watermark_scale_factor", "10\n");
    const auto boost = fake.root.write("proc/sys/vm/watermark_boost_factor", "15\n");
    apply_profile(fake.context(), with("[sysctl]\nvm.watermark_scale_factor = 90"), "first");
    apply_profile(fake.context(), with("[sysctl]\nvm.watermark_boost_factor = 20"), "second");
    EXPECT_EQ(read_value(scale).value() + read_value(boost).value(), "9020");
    EXPECT_THAT(error_of([&] {
                    apply_profile(fake.context(), with("[sysctl]\nvm.defrag_mode = 1"), "third");
                }),
                HasSubstr("this kernel has no vm.defrag_mode"));
    revert_profile(fake.context(), "first", false);
    EXPECT_EQ(read_value(scale).value() + read_value(boost).value(), "1015");
}

TEST(Tunables, TheFractionIsNotReadWhileMemoryGoesOffline) {
    FakeModule fake;
    const auto host = fake.context().host;
    const auto read = [&] { return read_host(host, Detail::counters, Zones::optional); };
    const auto profile = with("[sysctl]\nvm.percpu_pagelist_high_fraction = 8");
    fake.root.write("proc/sys/vm/percpu_pagelist_high_fraction", "0\n");
    fake.root.write("proc/sys/vm/min_free_kbytes", "4096\n");
    fake.root.write("sys/devices/system/memory/memory7/state", "online\n");
    apply_profile(fake.context(), profile, "first");
    EXPECT_EQ(read().sysctls.at("percpu_pagelist_high_fraction"), 8);

    fake.root.write("sys/devices/system/memory/memory8/state", "going-offline\n");
    EXPECT_EQ(read().sysctls, (Counters{{"min_free_kbytes", 4096}}));
    EXPECT_EQ(read().tunables, (Tunables{{"vm.min_free_kbytes", "4096"}}));
    EXPECT_THAT(error_of([&] { tunables_in_use(host, read()); }), HasSubstr("going offline"));
    EXPECT_THAT(error_of([&] { apply_profile(fake.context(), profile, "second"); }),
                HasSubstr("going offline"));
}

TEST(Fleet, OnlyAnEnabledUnitMakesTheProfileCount) {
    const Scratch etc;
    const auto file = etc.write("pagetune/profile.toml", "version = 1\nguard = true\n");
    EXPECT_FALSE(profile_at_boot(etc.path));
    const Path other = etc.write("systemd/system/sysinit.target.wants/other.service", "");
    create_symlink("/nowhere", other.parent_path() / "pagetune.service");
    EXPECT_EQ(profile_at_boot(etc.path), file);

    auto machine = example_machine(1, 2);
    EXPECT_TRUE(check_health(file, machine).is_valid);
    EXPECT_FALSE(check_health(file, machine).drift);
    machine.features = {{"guard", true}};
    EXPECT_EQ(check_health(file, machine).drift, 1);
}

}  // namespace
}  // namespace pagetune
