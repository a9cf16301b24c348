#include "traces/support/rewindable_heap.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <new>

#include <cxxabi.h>

namespace lastseat::traces {
namespace {

// A chunk is a header, which holds its size class, and then the object.
constexpr std::size_t chunk_header = sizeof(std::size_t);
constexpr std::size_t chunk_step = alignof(std::max_align_t);
// Sizes are rounded up to this many significant bits, so that similar objects reuse each other's.
constexpr int size_bits = 3;

}  // namespace

struct alignas(chunk_step) RewindableHeap::State {
  std::size_t used = sizeof(State) + chunk_step - chunk_header;
  std::array<void*, 128> released{};  // A list for each size class.
};

RewindableHeap::RewindableHeap()
    : block_(std::make_unique_for_overwrite<std::byte[]>(capacity)),
      state_(*new(block_.get()) State) {
  of_thread = this;
}

RewindableHeap::~RewindableHeap() { of_thread = nullptr; }

void RewindableHeap::save(Image& image) const {
  const Outside ordinary;
  image.assign(block_.get(), block_.get() + state_.used);
}

void RewindableHeap::restore(const Image& image) {
  for (const auto& [exception, destroy] : exceptions_) abi::__cxa_free_exception(exception);
  exceptions_.clear();
  std::memcpy(block_.get(), image.data(), image.size());
}

void* RewindableHeap::allocate(std::size_t bytes) {
  if (bytes > capacity) throw std::bad_alloc();
  const std::size_t steps = (bytes + chunk_header - 1) / chunk_step;  // Less one.
  const int shift = std::max(static_cast<int>(std::bit_width(steps)) - size_bits, 0);
  const std::size_t size_class = (steps >> shift) + (std::size_t{1} << (size_bits - 1)) * shift;
  if (void*& first = state_.released[size_class]; first != nullptr)
    return std::exchange(first, *static_cast<void**>(first));

  const std::size_t size = (((steps >> shift) + 1) << shift) * chunk_step;
  if (size > capacity - state_.used) throw std::bad_alloc();
  std::byte* const chunk = block_.get() + std::exchange(state_.used, state_.used + size);
  std::memcpy(chunk, &size_class, chunk_header);
  return chunk + chunk_header;
}

void RewindableHeap::release(void* object) {
  std::size_t size_class = 0;
  std::memcpy(&size_class, static_cast<std::byte*>(object) - chunk_header, chunk_header);
  *static_cast<void**>(object) = std::exchange(state_.released[size_class], object);
}

RewindableHeap::Destructor RewindableHeap::note_exception(void* exception, Destructor destroy) {
  const Outside ordinary;
  exceptions_.emplace_back(exception, destroy);
  return [](void* ended) {
    auto& live = of_thread->exceptions_;
    const auto found = std::ranges::find(live, ended, &std::pair<void*, Destructor>::first);
    const Destructor own = found->second;
    live.erase(found);
    if (own != nullptr) own(ended);
  };
}

}  // namespace lastseat::traces
