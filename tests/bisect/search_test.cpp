#include "src/commands/bisect/runs/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <random>
#include <set>

namespace ulpscope::test {
namespace {

using bisect::Items;

TEST(BisectSearch, OneCulpritAnywhereTakesNoMoreRunsThanPromised) {
  constexpr int first_runs = 3;
  for (const unsigned width : {1, 2, 16}) {
    for (const std::size_t count : {1, 2, 3, 4, 5, 9, 14, 61, 1000}) {
      for (std::size_t culprit = 0; culprit < count; culprit += 1 + count / 40) {
        std::atomic<int> runs = first_runs;
        std::vector<Items> found;
        const auto matters = [&](const Items& items) {
          ++runs;
          return std::ranges::binary_search(items, culprit);
        };
        EXPECT_TRUE(
            bisect::find_sets({count, matters, width}, [&](auto& set) { found.push_back(set); }));
        EXPECT_EQ(found, std::vector<Items>{{culprit}});
        EXPECT_LE(runs, 2 * std::log2(count) + 4) << culprit << " of " << count << ", " << width;
      }
    }
  }
}

TEST(BisectSearch, EveryPlantedSetIsFoundAndNothingElse) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    const std::size_t count = 6 + random() % 60;
    std::set<Items> planted;
    std::set<std::size_t> used;
    for (auto sets = 1 + random() % 12; sets > 0; --sets) {
      Items set;
      for (auto members = random() % 4 == 0 ? 3 : 1; members > 0; --members) {
        if (const auto item = random() % count; used.insert(item).second) {
          set.insert(std::ranges::lower_bound(set, item), item);
        }
      }
      planted.insert(set);
    }
    planted.erase(Items{});
    const auto matters = [&](const Items& items) {
      return std::ranges::any_of(planted,
                                 [&](auto& set) { return std::ranges::includes(items, set); });
    };
    std::set<Items> found;
    EXPECT_TRUE(
        bisect::find_sets({count, matters, 1U + round % 2}, [&](auto& set) { found.insert(set); }));
    EXPECT_EQ(found, planted) << round;
  }
}

TEST(BisectSearch, ASubstituteWithinASetIsFound) {
  const auto matters = [](const Items& items) {
    return std::ranges::includes(items, Items{1, 4}) || std::ranges::includes(items, Items{1, 6});
  };
  std::set<Items> found;
  bisect::find_sets({8, matters}, [&](auto& set) { found.insert(set); });
  EXPECT_EQ(found, (std::set<Items>{{1, 4}, {1, 6}}));
}

TEST(BisectSearch, ChangesThatCancelAreFoundInParts) {
  for (const std::size_t count : {12, 500}) {
    const std::map<std::size_t, int> shifts{{0, 1}, {1, 1}, {count / 2, 2}, {count - 1, -2}};
    const auto matters = [&](const Items& items) {
      int sum = 0;
      for (const auto& [item, shift] : shifts) {
        sum += std::ranges::binary_search(items, item) ? shift : 0;
      }
      return sum != 0;
    };
    std::set<Items> found;
    EXPECT_TRUE(bisect::find_sets({count, matters, 1, [](auto&) { return true; }},
                                  [&](auto& set) { found.insert(set); }));
    EXPECT_EQ(found, (std::set<Items>{{0}, {1}, {count / 2}, {count - 1}}));
  }
}

TEST(BisectSearch, NothingIsBlamedIfAllTogetherDoNotMatter) {
  EXPECT_FALSE(bisect::find_sets({20, [](auto&) { return false; }}, [](auto&) { ADD_FAILURE(); }));
}

}  // namespace
}  // namespace ulpscope::test
