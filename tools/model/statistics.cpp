// SPDX-License-Identifier: GPL-2.0-only
#include "model/statistics.hpp"

#include <cmath>
#include <numbers>
#include <numeric>

namespace pagetune {
namespace {

// P(|T| < t) for angle = atan(t / sqrt(freedom)). With whole degrees it is a finite series.
double probability_within(double angle, std::size_t freedom) {
    const bool odd = freedom % 2 == 1;
    double term = odd ? std::cos(angle) : 1;
    double sum = 0;
    for (std::size_t power = odd ? 1 : 0; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= std::pow(std::cos(angle), 2) * static_cast<double>(power + 1) /
                static_cast<double>(power + 2);
    }
    sum *= std::sin(angle);
    return odd ? (angle + sum) * 2 / std::numbers::pi : sum;
}

}  // namespace

double critical_t(double confidence, std::size_t degrees_of_freedom) {
    double low = 0;
    double high = std::numbers::pi / 2;
    for (int step = 0; step < 50; step++) {
        const double middle = (low + high) / 2;
        (probability_within(middle, degrees_of_freedom) < confidence ? low : high) = middle;
    }
    return std::tan(low) * std::sqrt(degrees_of_freedom);
}

Estimate estimate(const std::vector<double>& samples, double confidence) {
    const auto count = static_cast<double>(samples.size());
    const double mean = std::reduce(samples.begin(), samples.end()) / std::max(count, 1.0);
    if (samples.size() < 2)
        return {mean, INFINITY};
    double squares = 0;
    for (const double sample : samples)
        squares += (sample - mean) * (sample - mean);
    return {mean,
            critical_t(confidence, samples.size() - 1) * std::sqrt(squares / (count - 1) / count)};
}

}  // namespace pagetune
