// SPDX-License-Identifier: GPL-2.0-only
#include "cli/switch.hpp"

namespace pagetune {

Command guard_command() {
    return {"guard",
            "Drain the lists before memory runs out, so that nothing is killed",
            "pagetune guard on",
            "With neither on nor off it shows what the guard has done since the module was loaded. "
            "It needs no daemon, and does nothing while there is memory to spare. It never "
            "interrupts isolated CPUs.",
            source_options() + dry_run_option(),
            [](const Arguments& arguments) { return run_switch(arguments, "guard"); },
            "[on|off]",
            1};
}

}  // namespace pagetune
