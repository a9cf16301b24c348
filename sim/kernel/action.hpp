#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace lastseat::sim {

// A move-only callback that never allocates. A run makes several for each SQL statement, and
// std::function would put most of them on the heap.
class Action {
 public:
  Action() = default;

  template <class Function>
    requires std::is_invocable_v<Function&> && (!std::is_same_v<Function, Action>)
  Action(Function function) : operations_(&operations_of<Function>) {
    static_assert(sizeof(Function) <= capacity && alignof(Function) <= alignof(void*));
    new (storage_) Function(std::move(function));
  }

  Action(Action&& other) noexcept { take(other); }
  Action& operator=(Action&& other) noexcept {
    if (this != &other) {
      clear();
      take(other);
    }
    return *this;
  }
  ~Action() { clear(); }

  explicit operator bool() const { return operations_ != nullptr; }
  void operator()() { operations_->call(storage_); }

 private:
  static constexpr std::size_t capacity = 40;

  struct Operations {
    void (*call)(void* function);
    // Moves the function to `to`, unless that is null, and destroys it.
    void (*relocate)(void* function, void* to) noexcept;
  };

  template <class Function>
  static constexpr Operations operations_of = {
      [](void* function) { (*static_cast<Function*>(function))(); },
      [](void* function, void* to) noexcept {
        if (to != nullptr) new (to) Function(std::move(*static_cast<Function*>(function)));
        static_cast<Function*>(function)->~Function();
      }};

  void take(Action& other) noexcept {
    operations_ = std::exchange(other.operations_, nullptr);
    if (operations_ != nullptr) operations_->relocate(other.storage_, storage_);
  }
  void clear() noexcept {
    if (operations_ != nullptr) std::exchange(operations_, nullptr)->relocate(storage_, nullptr);
  }

  const Operations* operations_ = nullptr;
  alignas(void*) std::byte storage_[capacity];
};

}  // namespace lastseat::sim
