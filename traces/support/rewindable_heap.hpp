#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace lastseat::traces {

// While this lives, all that its thread makes with `new` lies in one block of memory. Copying the
// block saves those objects, coroutines included, and copying it back restores them where they
// were.
//
// Whatever changes on the way must be inside the block, and nothing outside may own anything in it.
// So a cache that outlives a run is filled under `Outside`.
class RewindableHeap {
 public:
  using Image = std::vector<std::byte>;
  using Destructor = void (*)(void*);

  // While one of these lives, `new` takes ordinary memory.
  struct Outside {
    Outside() { ++outside; }
    ~Outside() { --outside; }
    Outside(const Outside&) = delete;
    Outside& operator=(const Outside&) = delete;
  };

  // Whether the program has linked `lastseat_rewind`, without which `new` ignores this class.
  static inline bool is_linked = false;

  RewindableHeap();
  ~RewindableHeap();
  RewindableHeap(const RewindableHeap&) = delete;
  RewindableHeap& operator=(const RewindableHeap&) = delete;

  // An exception is not in the block, so it cannot be saved.
  bool can_save() const { return exceptions_.empty(); }
  void save(Image& image) const;
  // Runs no destructors.
  void restore(const Image& image);

  // The rest is for `lastseat_rewind`.
  static inline thread_local RewindableHeap* of_thread = nullptr;
  static inline thread_local int outside = 0;

  void* allocate(std::size_t bytes);
  bool holds(const void* object) const {
    return reinterpret_cast<std::uintptr_t>(object) - reinterpret_cast<std::uintptr_t>(&state_) <
           capacity;
  }
  void release(void* object);
  // Returns the destructor to throw the exception with.
  Destructor note_exception(void* exception, Destructor destroy);

 private:
  struct State;

  static constexpr std::size_t capacity = std::size_t{256} << 20;

  std::unique_ptr<std::byte[]> block_;
  State& state_;  // At the block's start, so that it is saved too.
  std::vector<std::pair<void*, Destructor>> exceptions_;
};

}  // namespace lastseat::traces
