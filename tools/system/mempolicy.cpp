// SPDX-License-Identifier: GPL-2.0-only
#include "system/mempolicy.hpp"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <limits>
#include <vector>

namespace pagetune {
namespace {

bool prefer_node(Id node) {
    constexpr std::size_t bits = std::numeric_limits<unsigned long>::digits;
    std::vector<unsigned long> mask(node / bits + 1);
    mask.back() = 1UL << node % bits;
    // get_nodes() reads one bit less than it is told to.
    return syscall(SYS_set_mempolicy, MPOL_PREFERRED, mask.data(), mask.size() * bits + 1) == 0;
}

}  // namespace

PreferredNode::PreferredNode(Id node) : is_set_(prefer_node(node)) {}

PreferredNode::~PreferredNode() {
    if (is_set_)
        syscall(SYS_set_mempolicy, MPOL_DEFAULT, nullptr, 0UL);
}

}  // namespace pagetune
