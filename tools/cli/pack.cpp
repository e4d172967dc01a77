// SPDX-License-Identifier: GPL-2.0-only
#include <fmt/format.h>

#include "cli/switch.hpp"
#include "client/blocks.hpp"
#include "report/table.hpp"

namespace pagetune {
namespace {

void add_account(const Arguments& arguments, Snapshot& machine, Report& report) {
    if (!given(arguments, "--from")) {
        Netlink module;
        machine.pinned = count_pinned_blocks(module, machine);
    }
    const auto& pinned = machine.pinned;
    report.json["pinned_blocks"] = pinned ? Json(pinned->pinned) : Json();
    report.json["fewest_blocks"] = pinned ? or_null(pinned->fewest) : Json();
    report.json["all_blocks"] = pinned ? Json(pinned->blocks) : Json();
    report.text +=
        wrap(pinned ? fmt::format("The kernel's pages pin {} of {} blocks. The fewest "
                                  "that would hold them is {}.",
                                  pinned->pinned, pinned->blocks, pinned->fewest.value_or(0))
                    : "Only root is told how many blocks are pinned.");
    if (find_counter(machine.switches.at("pack").counts, "fell_behind").value_or(0) != 0)
        report.text += wrap(
            "It has fallen behind at times. The kernel then placed its pages as "
            "it does without packing. A higher vm.min_free_kbytes allows a "
            "larger stock.");
}

Exit pack_main(const Arguments& arguments) {
    return run_switch(arguments, "pack", std::bind_front(add_account, std::cref(arguments)));
}

}  // namespace

Command pack_command() {
    return {"pack",
            "Keep the kernel's pages together, so that huge pages last",
            "pagetune pack on",
            "It prevents and does not cure, so turn it on soon after boot. With neither on nor off "
            "it shows the pinned blocks, and what it has done. It needs no daemon. Attaching its "
            "hook interrupts every CPU, so beside isolated ones that needs --force. Packing itself "
            "interrupts none of them.",
            source_options() + dry_run_option() +
                force_option("Interrupt isolated CPUs to attach or detach the hook"),
            pack_main,
            "[on|off]",
            1};
}

}  // namespace pagetune
