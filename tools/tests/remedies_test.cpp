// SPDX-License-Identifier: GPL-2.0-only
// Rules that every answer keeps, over generated reports in which one holder is planted.
#include <fmt/format.h>

#include <random>
#include <regex>

#include "base/text.hpp"
#include "doctor/explanation.hpp"
#include "tests/examples.hpp"

namespace pagetune {
namespace {

using enum HolderKind;

// In pages of 4 KiB.
struct Scene {
    bool in_cgroup = false;
    HolderKind planted{};
    std::map<HolderKind, std::uint64_t> pages;
    std::uint64_t total = 0;
    std::uint64_t dirty = 0;
    std::uint64_t workers = 1;
    std::uint64_t swap = 0;
    std::string path;
};

Scene random_scene(std::mt19937_64& random) {
    const auto pick = [&](const auto& choices) { return choices.at(random() % choices.size()); };
    Scene scene{
        .in_cgroup = random() % 2 == 0, .workers = 1 + random() % 40, .swap = random() % 2 << 20};
    const auto kinds =
        scene.in_cgroup
            ? std::vector{processes, shared, cache, slab, page_tables, stacks, network, kernel}
            : std::vector{processes, shared, cache,   slab,        page_tables,
                          stacks,    zram,   balloon, unaccounted, per_cpu_lists};
    const std::uint64_t size = 1ULL << (16 + random() % 10);
    for (const auto kind : kinds)
        scene.pages[kind] = random() % (size >> (3 + random() % 8)) + 64;
    scene.planted = kinds.at(random() % (kinds.size() - (scene.in_cgroup ? 0 : 1)));
    scene.pages[scene.planted] = size + random() % size;
    for (const auto& [kind, pages] : scene.pages)
        scene.total += pages;
    scene.dirty = scene.pages[cache] >> random() % 12;
    scene.path = pick(std::array{"/system.slice/a.service", "/kubepods/pod1/c", "/docker/0123",
                                 "/lxc/100", "/plain", "/user.slice/user@1.service/b.scope",
                                 "/slurm/uid_1/job_2", "/lxc.payload.c"});
    return scene;
}

std::string log_of(Scene scene) {
    auto& pages = scene.pages;
    auto log =
        std::string("a invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0\n");
    if (scene.in_cgroup)
        log += fmt::format(
            "memory: usage {0}kB, limit {0}kB, failcnt 1\nMemory cgroup stats for {1}:\nanon "
            "{2}\nfile {3}\nkernel {4}\n"
            "kernel_stack {5}\npagetables {6}\nsock {7}\nshmem {8}\nfile_dirty "
            "{9}\nslab_unreclaimable {10}\n",
            scene.total * 4, scene.path, pages[processes] << 12,
            (pages[cache] + pages[shared]) << 12,
            (pages[kernel] + pages[slab] + pages[stacks] + pages[page_tables]) << 12,
            pages[stacks] << 12, pages[page_tables] << 12, pages[network] << 12,
            pages[shared] << 12, scene.dirty << 12, pages[slab] << 12);
    else
        log += fmt::format(
            "Mem-Info:\nactive_anon:{0} inactive_file:{1} dirty:{2} slab_unreclaimable:{3} "
            "shmem:{4} pagetables:{5} free:100 free_pcp:{6}\n"
            "Node 0 kernel_stack:{7}kB Balloon:{8}kB\nNode 0 Normal free:400kB min:500kB low:600kB "
            "high:700kB zspages:{9}kB managed:{10}kB free_pcp:{11}kB\n"
            "lowmem_reserve[]: 0 0 0\nNode 0 Normal: 100*4kB (U) = 400kB\nFree swap = 0kB\nTotal "
            "swap = {12}kB\n{13} pages RAM\n0 pages reserved\n",
            pages[processes] + pages[shared], pages[cache], scene.dirty, pages[slab], pages[shared],
            pages[page_tables], pages[per_cpu_lists], pages[stacks] * 4, pages[balloon] * 4,
            pages[zram] * 4, scene.total * 4, pages[per_cpu_lists] * 4, scene.swap,
            scene.total + 100);
    const auto each = pages[processes] / scene.workers;
    for (std::uint64_t pid = 1; pid <= scene.workers; pid++)
        log += fmt::format("[ {0}] 0 {0} {1} {1} {1} 0 0 4096 0 0 worker\n", pid, each);
    return log +
           fmt::format("{} of memory: Killed process 1 (worker) total-vm:{}kB, anon-rss:{}kB\n",
                       scene.in_cgroup ? "Memory cgroup out" : "Out", each * 4, each * 4);
}

std::optional<std::uint64_t> number_in(const std::string& text, const char* pattern) {
    std::smatch match;
    return std::regex_search(text, match, std::regex(pattern)) ? to_number(match.str(1))
                                                               : std::nullopt;
}

TEST(Remedies, FitTheFiguresOfEveryGeneratedReport) {
    std::mt19937_64 random(1);
    std::map<std::string, int> seen;
    for (int round = 0; round < 1500; round++) {
        auto scene = random_scene(random);
        const auto log = log_of(scene);
        const auto report = reports_in(log).at(0);
        const auto analysis = analyse(report);
        const auto remedy = remedy_for(analysis);
        SCOPED_TRACE(fmt::format("{}{}\n{}", log, explain_failure(analysis), remedy));

        ASSERT_EQ(analysis.culprits.at(0).kind, scene.planted);
        std::uint64_t sum = 0;
        for (const auto& holder : analysis.account.holders)
            sum += holder.kib;
        ASSERT_EQ(sum, (scene.total + (scene.in_cgroup ? 0 : 100)) * 4);

        ASSERT_FALSE(remedy.empty());
        for (const auto* never : {"cannot help", "UNIT", "CONTAINER"})
            ASSERT_THAT(remedy, Not(HasSubstr(never)));
        // The lists are at most an eighth of the planted holder.
        const bool lists_matter =
            scene.planted == processes && scene.pages[per_cpu_lists] >= 1 << 18;
        ASSERT_TRUE(lists_matter ||
                    (analysis.replay.cause != Cause::pcp &&
                     (!contains(remedy, "pagetune") || contains(remedy, "pagetune who"))));
        if (const auto mib = number_in(remedy, "(?:Max=|memory:? |--mem=|echo |limit: )([0-9]+)")) {
            ASSERT_TRUE(scene.in_cgroup && scene.planted != slab && scene.planted != kernel);
            ASSERT_GT(*mib * 256, scene.total);
            seen["limit"]++;
        }
        if (const auto bytes = number_in(remedy, "dirty_bytes=([0-9]+)")) {
            ASSERT_GE(scene.dirty * 3, scene.pages[cache]);
            ASSERT_LT(*bytes, scene.dirty << 12);
            seen["dirty"]++;
        }
        if (contains(remedy, "add memory")) {
            ASSERT_TRUE(scene.planted == processes && !scene.in_cgroup);
            ASSERT_EQ(contains(remedy, "or swap"), scene.swap == 0);
            seen["memory"]++;
        }
    }
    for (const auto* rule : {"limit", "dirty", "memory"})
        EXPECT_GT(seen[rule], 10) << rule;
}

}  // namespace
}  // namespace pagetune
