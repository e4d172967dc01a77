// SPDX-License-Identifier: GPL-2.0-only
#include "system/memory_facts.hpp"

#include <fmt/format.h>
#include <linux/magic.h>
#include <mntent.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "parse/holder_tables.hpp"
#include "parse/meminfo.hpp"
#include "system/process_memory.hpp"

namespace pagetune {
namespace {

// Their memory is in no counter, unless the kernel is new or the reader is root.
constexpr std::string_view uncounted_modules =
    "amdgpu hv_balloon i915 nouveau nvidia radeon vmw_balloon xe zfs";

std::string text_of(const Host& host, const Path& file) {
    return host.files.value(file).value_or("");
}

std::uint64_t kib_from(std::optional<std::uint64_t> bytes) {
    return std::min(bytes.value_or(0) / 1024, max_pages);
}

void add_zram(const Host& host, MemoryFacts& facts) {
    for (const auto& device : host.files.subfolders(host.sys / "devices/virtual/block"))
        if (const auto name = device.filename().string(); name.starts_with("zram"))
            facts.parts.push_back(
                {HolderKind::zram, printable(name),
                 kib_from(number_after("used " + text_of(host, device / "mm_stat"), "used", 3))});
}

// Other exporters of dma-bufs have their pages in shared memory, or on the device.
void add_graphics(const Host& host, MemoryFacts& facts) {
    std::uint64_t kib = 0;
    for (const auto& buffer : host.files.subfolders(host.sys / "kernel/dmabuf/buffers"))
        if (text_of(host, buffer / "exporter_name").starts_with("system"))
            kib += kib_from(to_number(text_of(host, buffer / "size")));
    facts.uncounted.push_back({HolderKind::gpu, "dma-buf", kib});
    for (int card = 0; card < 16; card++)
        kib += kib_from(to_number(text_of(
            host, host.sys / fmt::format("class/drm/card{}/device/mem_info_gtt_used", card))));
    // What counts for this one is what it has beyond the other.
    facts.uncounted.push_back({.kind = HolderKind::gpu, .name = "amdgpu", .kib = kib});
}

void add_balloon(const Host& host, MemoryFacts& facts) {
    const auto pages = [&](const char* file, const char* key, int nth) {
        return number_after(text_of(host, host.sys / "kernel/debug" / file), key, nth).value_or(0);
    };
    facts.balloon_pages = std::min(
        std::max(pages("vmmemctl", "current", 2), pages("hv-balloon", "pages_ballooned", 2)),
        max_pages);
}

void add_tmpfs(const Host& host, MemoryFacts& facts) {
    const std::unique_ptr<FILE, int (*)(FILE*)> mounts(
        setmntent((host.proc / "self/mounts").c_str(), "re"), endmntent);
    std::set<dev_t> seen;
    while (const auto* mount = mounts ? getmntent(mounts.get()) : nullptr) {
        const std::string_view type = mount->mnt_type;
        struct stat status {};
        struct statfs usage {};
        // Another file system may have been mounted over it.
        if ((type.ends_with("tmpfs") || type == "rootfs") && stat(mount->mnt_dir, &status) == 0 &&
            seen.insert(status.st_dev).second && statfs(mount->mnt_dir, &usage) == 0 &&
            usage.f_type == TMPFS_MAGIC)
            facts.parts.push_back({HolderKind::shared, "tmpfs on " + printable(mount->mnt_dir),
                                   (usage.f_blocks - usage.f_bfree) * usage.f_bsize / 1024});
    }
}

// The names of a merged cache are links to one folder.
void add_slab_aliases(const Host& host, MemoryFacts& facts) {
    std::map<Path, std::set<std::string>> by_folder;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator(host.sys / "kernel/slab", ignored))
        if (entry.is_symlink(ignored))
            by_folder[read_symlink(entry.path(), ignored)].insert(
                printable(entry.path().filename().string()));
    for (const auto& [folder, names] : by_folder)
        for (const auto& name : names)
            std::ranges::remove_copy(names, std::back_inserter(facts.slab_aliases[name]), name);
}

}  // namespace

void add_small_facts(const Host& host, MemoryFacts& facts) {
    parse_sockstat(text_of(host, host.proc / "net/sockstat"), facts);
    parse_sysvipc_shm(text_of(host, host.proc / "sysvipc/shm"), facts);
    const auto arc = number_after(text_of(host, host.proc / "spl/kstat/zfs/arcstats"), "size", 2);
    // Some of it is in slab caches.
    facts.uncounted.push_back({HolderKind::zfs, "ARC", kib_from(arc), 0, true});
    add_zram(host, facts);
    add_graphics(host, facts);
    add_balloon(host, facts);

    const auto modules = text_of(host, host.proc / "modules");
    for (const auto name : split(uncounted_modules, ' '))
        if (number_after(modules, name))
            facts.modules.emplace_back(name);
    const auto cgroups = text_of(host, host.sys / "fs/cgroup/cgroup.stat");
    facts.dying_cgroups = number_after(cgroups, "nr_dying_descendants");
}

MemoryFacts read_memory_facts(const Host& host) {
    MemoryFacts facts{parse_meminfo(text_of(host, host.proc / "meminfo")).fields};
    add_small_facts(host, facts);
    parse_slabinfo(text_of(host, host.proc / "slabinfo"), facts);
    parse_allocinfo(text_of(host, host.proc / "allocinfo"), facts);
    return facts;
}

void add_names(const Host& host, MemoryFacts& facts) {
    std::ranges::move(read_process_memory(host.proc, find_counter(facts.meminfo, "AnonPages")),
                      std::back_inserter(facts.parts));
    add_tmpfs(host, facts);
    add_slab_aliases(host, facts);
}

void add_vmalloc_callers(const Host& host, MemoryFacts& facts) {
    parse_vmallocinfo(text_of(host, host.proc / "vmallocinfo"), facts);
}

}  // namespace pagetune
