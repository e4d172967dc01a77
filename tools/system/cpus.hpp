// SPDX-License-Identifier: GPL-2.0-only
#pragma once

#include "model/snapshot.hpp"
#include "system/files.hpp"

namespace pagetune {

// From a live or saved /sys. What is missing stays empty.
Topology read_topology(const Path& sys, const Tree& files = {});

// The CPUs of isolated cpuset partitions. Nothing where only part of the tree is visible.
std::optional<IdList> read_partitions(const Path& sys, const Tree& files = {});

// devices/system/node/node<N>, by N.
std::map<Id, Path> node_folders(const Path& sys, const Tree& files = {});

// Takes this process off the isolated CPUs.
void move_to_housekeeping();

// Keeps this process to those of `cpus` that it was left with, if there are any.
void run_near(const IdList& cpus);

// Undoes move_to_housekeeping(), for a child that runs the user's command.
void restore_affinity();

}  // namespace pagetune
