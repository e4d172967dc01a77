// SPDX-License-Identifier: GPL-2.0-only
#include "settings/switch.hpp"

namespace pagetune {

Setting pack_setting() {
    return switch_setting(
        {.key = "pack",
         .feature = "pack",
         .title = "Packing",
         .help = "1 if packing is on.",
         .get_command = PAGETUNE_CMD_PACK_GET,
         .enabled_attribute = PAGETUNE_A_PACK_ENABLED,
         .set_command = PAGETUNE_CMD_PACK_SET,
         .lease = PAGETUNE_LEASE_PACK,
         .counts = {{PAGETUNE_A_PACK_BLOCKS, "blocks", "block", "emptied",
                     "Times that a block was emptied for the kernel's pages."},
                    {PAGETUNE_A_PACK_MOVED_PAGES, "moved_pages", "page", "moved",
                     "Memory that packing moved."},
                    {PAGETUNE_A_PACK_DROPPED_PAGES, "dropped_pages", "page", "of cache dropped",
                     "Unread page cache that packing dropped in a full zone."},
                    {PAGETUNE_A_PACK_FALLBACKS, "fallbacks", "kernel allocation",
                     "in movable blocks",
                     "Kernel allocations that took part of a movable block all the same."},
                    {PAGETUNE_A_PACK_FELL_BEHIND, "fell_behind", "time", "behind",
                     "Times that packing's stock or budget ran out."},
                    {PAGETUNE_A_PACK_BACKOFFS, "backoffs", "pause", "",
                     "Times that packing backed off."}},
         .takes_force = true});
}

}  // namespace pagetune
