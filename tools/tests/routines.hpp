// SPDX-License-Identifier: GPL-2.0-only
// The module's clearing routines, built natively.
#pragma once

#include <cpuid.h>

extern "C" {
#include "hugeclear/routines.h"
}

namespace pagetune {

inline bool cpu_flag(unsigned leaf, unsigned bit_of_ebx) {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    return __get_cpuid_count(leaf, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx >> bit_of_ebx & 1) != 0;
}

inline bool cpu_has_clzero() {
    return cpu_flag(0x80000008, 0);
}

inline bool cpu_has_fast_stosb() {
    return cpu_flag(7, 9);
}

}  // namespace pagetune
