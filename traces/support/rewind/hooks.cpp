// Sends a program's `new` to its thread's RewindableHeap, if it has one. The linker's --wrap brings
// the runtime's calls for statics and exceptions here, since neither may be rewound.
#include <cstdint>
#include <cstdlib>
#include <new>

#include "traces/support/rewindable_heap.hpp"

namespace {

using Heap = lastseat::traces::RewindableHeap;

[[maybe_unused]] const bool announced = Heap::is_linked = true;

}  // namespace

void* operator new(std::size_t bytes) {
  if (Heap::of_thread != nullptr && Heap::outside == 0) return Heap::of_thread->allocate(bytes);
  void* const object = std::malloc(bytes == 0 ? 1 : bytes);
  if (object == nullptr) throw std::bad_alloc();
  return object;
}

void* operator new(std::size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  try {
    return operator new(bytes);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void operator delete(void* object) noexcept {
  if (Heap::of_thread != nullptr && Heap::of_thread->holds(object))
    return Heap::of_thread->release(object);
  std::free(object);
}

// An allocator such as mimalloc replaces each of these, so none may be left to call the above.
void* operator new[](std::size_t bytes) { return operator new(bytes); }
void* operator new[](std::size_t bytes, const std::nothrow_t& tag) noexcept {
  return operator new(bytes, tag);
}
void operator delete[](void* object) noexcept { operator delete(object); }
void operator delete(void* object, std::size_t /*bytes*/) noexcept { operator delete(object); }
void operator delete[](void* object, std::size_t /*bytes*/) noexcept { operator delete(object); }

extern "C" {

int __real___cxa_guard_acquire(std::int64_t* guard);
void __real___cxa_guard_release(std::int64_t* guard);
void __real___cxa_guard_abort(std::int64_t* guard);
[[noreturn]] void __real___cxa_throw(void* exception, void* type, Heap::Destructor destroy);

[[gnu::used]] int __wrap___cxa_guard_acquire(std::int64_t* guard) {
  const int initialises = __real___cxa_guard_acquire(guard);
  if (initialises != 0) ++Heap::outside;
  return initialises;
}

[[gnu::used]] void __wrap___cxa_guard_release(std::int64_t* guard) {
  --Heap::outside;
  __real___cxa_guard_release(guard);
}

[[gnu::used]] void __wrap___cxa_guard_abort(std::int64_t* guard) {
  --Heap::outside;
  __real___cxa_guard_abort(guard);
}

[[gnu::used, noreturn]] void __wrap___cxa_throw(void* exception, void* type,
                                                Heap::Destructor destroy) {
  if (Heap::of_thread != nullptr) destroy = Heap::of_thread->note_exception(exception, destroy);
  __real___cxa_throw(exception, type, destroy);
}
}
