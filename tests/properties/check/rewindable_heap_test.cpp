#include "traces/support/rewindable_heap.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>
#include <string>

#include <gtest/gtest.h>

#include "traces/event.hpp"

namespace lastseat::traces {
namespace {

// GoogleTest allocates too, so these note their findings and judge them once the heap has gone.

TEST(RewindableHeap, BringsBackWhatWasChangedOrFreedAndReusesWhatWasMade) {
  std::size_t length = 0;
  std::size_t entries = 0;
  bool same_place = false;
  {
    RewindableHeap heap;
    const auto words = std::make_unique<std::map<int, std::string>>();
    for (int size = 0; size < 5000; size += 7) (*words)[size].assign(size, 'a');
    RewindableHeap::Image image;
    heap.save(image);
    const auto spoil = [&] {
      words->clear();
      for (int size = 0; size < 5000; size += 3) (*words)[size].assign(size, 'b');
      return words->rbegin()->second.data();
    };
    const char* const first = spoil();
    heap.restore(image);
    same_place = spoil() == first;
    heap.restore(image);
    entries = words->size();
    for (const auto& [size, word] : *words) length += std::ranges::count(word, 'a');
  }
  EXPECT_TRUE(same_place);
  EXPECT_EQ(entries, 715U);
  EXPECT_EQ(length, 7U * 714 * 715 / 2);
}

TEST(RewindableHeap, LeavesStaticsAndKeptTextsOutside) {
  bool ordinary_inside = false;
  bool static_inside = true;
  bool kept_inside = true;
  {
    const RewindableHeap heap;
    const std::string ordinary(100, 'x');
    static const std::string lazy(100, 'y');
    ordinary_inside = heap.holds(ordinary.data());
    static_inside = heap.holds(lazy.data());
    kept_inside = heap.holds(keep(ordinary).data());
  }
  EXPECT_TRUE(ordinary_inside);
  EXPECT_FALSE(static_inside);
  EXPECT_FALSE(kept_inside);
}

TEST(RewindableHeap, CannotBeSavedWhileAnExceptionIsKept) {
  std::array<bool, 3> can_save{};
  {
    RewindableHeap heap;
    const auto kept = std::make_unique<std::exception_ptr>();
    const auto fail = [&] {
      try {
        throw std::runtime_error("kept for later");
      } catch (...) {
        *kept = std::current_exception();
      }
    };
    RewindableHeap::Image image;
    heap.save(image);
    fail();
    can_save[0] = heap.can_save();
    *kept = nullptr;
    can_save[1] = heap.can_save();
    fail();
    heap.restore(image);
    can_save[2] = heap.can_save();
  }
  EXPECT_EQ(can_save, (std::array{false, true, true}));
}

}  // namespace
}  // namespace lastseat::traces
