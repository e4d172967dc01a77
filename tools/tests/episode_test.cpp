// SPDX-License-Identifier: GPL-2.0-only
// The module's own bounds on putting off an OOM kill.
#include <gtest/gtest.h>

#include "core/episode.h"

namespace pagetune {
namespace {

// When the kill comes, in ms after the first call, for calls that are `pause` apart.
int kill_time(int pause, pt_retry retry) {
    pt_episode episode{};
    int time = 0;
    while (time < 1'000'000 && pt_episode_admits(&episode, 5000 + time, retry))
        time += pause;
    return time;
}

TEST(Episode, RescuesAreBoundedByCountAndByTime) {
    EXPECT_EQ(kill_time(1, PT_RETRY_USELESS), 0);
    EXPECT_EQ(kill_time(1, PT_RETRY_DOUBTFUL), 4);
    EXPECT_EQ(kill_time(1, PT_RETRY_LIKELY), 32);
    EXPECT_EQ(kill_time(600, PT_RETRY_DOUBTFUL), 2400);
    EXPECT_EQ(kill_time(600, PT_RETRY_LIKELY), 10'200);
    EXPECT_EQ(kill_time(9000, PT_RETRY_LIKELY), 18'000);
}

TEST(Episode, OnlyALongPauseStartsANewOne) {
    pt_episode episode{};
    for (int call = 0; call < 10; call++)
        EXPECT_EQ(pt_episode_admits(&episode, call, PT_RETRY_DOUBTFUL), call < 4) << call;
    EXPECT_EQ(kill_time(10'000, PT_RETRY_DOUBTFUL), 1'000'000);
}

TEST(Episode, NothingIsKilledForTimeWhenTheModuleGaveMemoryBack) {
    EXPECT_EQ(kill_time(6000, PT_RETRY_OWED), 32 * 6000);
}

TEST(Episode, EndingABoostIsBoundedByTimeAndUsesUpNoRescue) {
    EXPECT_EQ(kill_time(1, PT_RETRY_UNBOOSTED), 10'001);
    pt_episode episode{};
    for (int call = 0; call < 100; call++)
        ASSERT_TRUE(pt_episode_admits(&episode, call, PT_RETRY_UNBOOSTED));
    for (int call = 0; call < 40; call++)
        EXPECT_EQ(pt_episode_admits(&episode, 100 + call, PT_RETRY_OWED), call < 32) << call;
    EXPECT_TRUE(pt_episode_admits(&episode, 200, PT_RETRY_UNBOOSTED));
}

}  // namespace
}  // namespace pagetune
