// SPDX-License-Identifier: GPL-2.0-only
#include "client/features.hpp"

#include <linux/pagetune.h>

#include <algorithm>

namespace pagetune {

std::vector<Feature> read_features(Module& module) {
    std::vector<Feature> features;
    for (const auto& reply : module.dump(Request(PAGETUNE_CMD_FEATURE_GET)))
        features.push_back({reply.text(PAGETUNE_A_FEATURE_NAME),
                            reply.has(PAGETUNE_A_FEATURE_AVAILABLE),
                            reply.text(PAGETUNE_A_FEATURE_REASON)});
    return features;
}

bool has_feature(Module& module, std::string_view name) {
    return std::ranges::any_of(read_features(module), [&](const Feature& feature) {
        return feature.available && feature.name == name;
    });
}

}  // namespace pagetune
