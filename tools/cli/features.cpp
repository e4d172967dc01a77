// SPDX-License-Identifier: GPL-2.0-only
#include "cli/options.hpp"
#include "report/state.hpp"
#include "system/pagesets.hpp"

namespace pagetune {
namespace {

std::vector<Feature> saved_features(const Arguments& arguments) {
    auto features = snapshot_of(arguments, Detail::whatever).features;
    if (features.empty())
        throw Error(Exit::unavailable, "the saved files do not list the module's features",
                    "Take a snapshot while the module is loaded.");
    return features;
}

std::vector<Feature> live_features() {
    Netlink module;
    return read_features(module);
}

Exit run(const Arguments& arguments) {
    print(features_report(given(arguments, "--from") ? saved_features(arguments) : live_features(),
                          format_of(arguments)));
    return Exit::done;
}

}  // namespace

Command features_command() {
    return {"features", "List what the module can do on this kernel, and why not",
            "Quiet. Needs the module, but not root.", source_options(), run};
}

}  // namespace pagetune
