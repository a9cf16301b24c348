#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace lastseat::sim::sql {

// Recycles coroutine frames within a thread, since a statement makes several.
class FramePool {
 public:
  static void* take(std::size_t bytes) {
    if (!is_pooled(bytes)) return ::operator new(bytes);
    Spare*& first = spares[bytes / step];
    return first ? std::exchange(first, first->next) : ::operator new((bytes / step + 1) * step);
  }

  static void give(void* frame, std::size_t bytes) {
    if (!is_pooled(bytes)) return ::operator delete(frame);
    Spare*& first = spares[bytes / step];
    first = new (frame) Spare{first};
  }

  // Each engine calls this when destroyed, since a thread_local destructor might run too early.
  static void empty() {
    for (Spare*& first : spares) {
      while (first) ::operator delete(std::exchange(first, first->next));
    }
  }

 private:
  struct Spare {
    Spare* next;
  };

  static constexpr std::size_t step = 128;
  // Recycling would hide a use after free from AddressSanitizer.
#if defined(__SANITIZE_ADDRESS__)
  static constexpr bool enabled = false;
#elif defined(__has_feature)
  static constexpr bool enabled = !__has_feature(address_sanitizer);
#else
  static constexpr bool enabled = true;
#endif

  static bool is_pooled(std::size_t bytes) { return enabled && bytes / step < spares.size(); }

  static inline thread_local std::array<Spare*, 16> spares{};
};

}  // namespace lastseat::sim::sql
