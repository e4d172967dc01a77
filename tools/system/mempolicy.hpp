// SPDX-License-Identifier: GPL-2.0-only
#pragma once

// This task's NUMA policy.
#include "base/id_list.hpp"

namespace pagetune {

// MPOL_PREFERRED for as long as it lives, and the default policy afterwards.
class PreferredNode {
public:
    explicit PreferredNode(Id node);
    PreferredNode(const PreferredNode&) = delete;
    PreferredNode& operator=(const PreferredNode&) = delete;
    ~PreferredNode();

    // False for a node that has no memory, or is outside this task's cpuset.
    [[nodiscard]] bool is_set() const { return is_set_; }

private:
    bool is_set_;
};

}  // namespace pagetune
