// SPDX-License-Identifier: GPL-2.0-only
// The results of bench and trial.
#pragma once

#include "model/benchmark.hpp"
#include "model/trial.hpp"
#include "report/format.hpp"

namespace pagetune {

std::string bench_report(const std::vector<BenchResult>& results, Format format);

// `file` is where the winner goes.
std::string trial_report(const TrialResult& result, const std::optional<std::string>& file,
                         Format format);

// For a dry run: each candidate, and the machine as it would leave it.
std::string candidates_report(const std::vector<Candidate>& candidates, const Snapshot& before,
                              Format format);

}  // namespace pagetune
