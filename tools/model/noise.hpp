// SPDX-License-Identifier: GPL-2.0-only
// What disturbed some CPUs while they were watched.
#pragma once

#include "model/snapshot.hpp"

namespace pagetune {

struct Task {
    std::uint32_t pid = 0;  // of its process; 0 if not known
    std::string name;
    std::uint32_t thread = 0;
    char state = '?';
    Id cpu = 0;  // where it ran last
    bool is_kernel = false;
    bool is_real_time = false;
};

// What one process had one CPU run.
struct Sent {
    Id cpu = 0;
    std::string kind;      // empty for the count of what the module had no room for
    std::string function;  // empty if there is none, or it is not known
    bool by_mm = false;
    Task sender;
    std::uint64_t count = 0;
    std::uint32_t waiting_ms = 0;  // of work that has not started
};

// One line of /proc/interrupts.
struct Interrupts {
    std::string name;
    std::string description;
    std::map<Id, std::uint64_t> counts;
};

struct Stuck {
    Sent work;
    std::optional<Task> behind;
};

// A task that sleeps in the kernel until work has run.
struct Waiter {
    Task task;
    std::string function;
};

struct Noise {
    IdList cpus;
    double seconds = 0;
    std::string why_no_senders;  // empty if the module recorded them
    std::vector<Sent> sent;
    std::vector<Interrupts> interrupts;  // those of the watch alone
    std::vector<Stuck> stuck;
    std::vector<Waiter> waiters;
    Snapshot machine;     // at the end; its audits and isolated CPUs are among those watched
    IdList went_offline;  // even if they came back
};

// One CPU's share of a line, and how many of those the records account for.
struct Tally {
    std::string name;
    std::string description;
    std::uint64_t count = 0;
    std::optional<std::uint64_t> attributed;  // only for what another CPU sends
    bool is_tlb = false;
};

// The kernel counts in 32 bits, which wrap.
std::vector<Interrupts> interrupts_between(const std::vector<Interrupts>& before,
                                           std::vector<Interrupts> after);
// /proc/interrupts has a column only for a CPU that is online.
bool has_interrupt_counts(const Noise& noise, Id cpu);
std::vector<Tally> reconcile(const Noise& noise, Id cpu);

// Joins records of the same thing. Memory management's come first, then the most frequent.
std::vector<Sent> ranked(const std::vector<Sent>& records);

// The CPUs on which a worker of the kernel's is ready to run.
IdList cpus_with_ready_worker(const std::vector<Task>& tasks);
// `starved` had such a worker for some time. Work that was cancelled also looks as if it waits.
std::vector<Stuck> find_stuck(const Noise& noise, const std::vector<Sent>& waiting,
                              const IdList& starved, const std::vector<Task>& tasks);
// Of a kernel function that a task sleeps in.
bool waits_for_work(std::string_view function);

bool disturbed_by_mm(const Noise& noise, Id cpu);
bool disturbed_by_mm(const Noise& noise);

}  // namespace pagetune
