// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "cli/options.hpp"
#include "report/clearing.hpp"
#include "system/clearing.hpp"
#include "system/pagesets.hpp"
#include "system/terminal.hpp"

namespace pagetune {
namespace {

constexpr std::uint64_t mib = 1 << 20;

Exit show_state(const Arguments& arguments) {
    forbid(arguments, {"--dry-run", "--force"}, "without a mode");
    const auto snapshot = module_snapshot_of(arguments);
    if (!snapshot.hugeclear) {
        const auto feature = std::ranges::find(snapshot.features, "hugeclear", &Feature::name);
        throw Error(Exit::unavailable,
                    feature == snapshot.features.end() ? "hugeclear is off" : feature->reason,
                    "Run pagetune features to see what works here.");
    }
    print(hugeclear_report(*snapshot.hugeclear, format_of(arguments)));
    return Exit::done;
}

// Well above the last-level cache, or it would measure that.
std::uint32_t buffer_size_of(const Arguments& arguments) {
    if (const auto text = text_option(arguments, "--size"))
        return std::min<std::uint64_t>(parse_bytes("--size", *text), UINT32_MAX);
    const auto cache = static_cast<std::uint64_t>(std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L));
    const auto spare = free_pages(read_live(Detail::pagesets)) * getpagesize() / 4;
    return std::bit_floor(std::min(std::clamp(8 * cache, 256 * mib, 1024 * mib), spare));
}

Exit calibrate(const Arguments& arguments, Netlink& module, const Hugeclear& before) {
    const auto consent = consent_of(arguments);
    const auto size = buffer_size_of(arguments);
    Progress progress;
    progress.show("Measuring");
    // A dry run measures too, and keeps nothing.
    const auto timings =
        time_plans(module, plans_to_time(before.has_clzero), size, {.force = consent.force});
    progress.show("");
    set_auto_plans(module, best_plans(timings), consent);
    print(calibration_report(timings, size, before.plans, consent.dry_run, format_of(arguments)));
    return Exit::done;
}

Exit run(const Arguments& arguments) {
    const auto word =
        choice_word(arguments, 0, {"off", "auto", "extent", "nontemporal", "calibrate"});
    if (word != "calibrate")
        forbid(arguments, {"--size"}, "without calibrate");
    if (word.empty())
        return show_state(arguments);
    forbid(arguments, {"--from", "--page-size"}, "with " + word);

    const auto consent = consent_of(arguments);
    auto module = connect_to_change(consent.dry_run);
    const auto before = read_hugeclear(module);
    if (word == "calibrate")
        return calibrate(arguments, module, before);
    set_clear_mode(module, word, consent);
    print(clear_mode_report(before.mode, word, consent.dry_run, format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command hugeclear_command() {
    return {"hugeclear",
            "Clear huge pages faster",
            "Showing is quiet, and so is changing the mode while the hugeclear hook is attached. "
            "Attaching it and calibrating are noisy. extent ends at the fault, so that is "
            "cache-hot. nontemporal goes past the cache. auto uses what calibrate found best, "
            "and skips the second clear of a THP.",
            Options{{"--size", "SIZE", "The buffer that calibrate uses, up to 1G"}} +
                source_options() + dry_run_option() + force_option(),
            run,
            "[off|auto|extent|nontemporal|calibrate]",
            1};
}

}  // namespace pagetune
