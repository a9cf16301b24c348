#include "model/search/visited.hpp"

#include <algorithm>

#include "traces/hash.hpp"

namespace lastseat::model::exhaustive {

const Move* find_move(const SleepSet& moves, std::uint64_t key) {
  const auto found = std::ranges::find(moves, key, &Move::key);
  return found == moves.end() ? nullptr : *found;
}

std::optional<SleepSet> Visited::visit(std::uint64_t state, SleepSet& asleep) {
  Shard& shard = shards_[state % shards_.size()];
  const std::scoped_lock lock(shard.mutex);
  const auto [entry, is_new] = shard.states.try_emplace(state, nullptr);
  if (is_new) {
    size_.fetch_add(1, std::memory_order_relaxed);
    entry->second = share(asleep);
    return std::nullopt;
  }
  SleepSet woken;
  if (entry->second == nullptr) return woken;
  SleepSet still_asleep;
  for (const Move* move : *entry->second) {
    (find_move(asleep, move->key) != nullptr ? still_asleep : woken).push_back(move);
  }
  if (!woken.empty()) entry->second = share(still_asleep);
  asleep = std::move(still_asleep);
  return woken;
}

std::uint64_t Visited::bytes() const {
  constexpr std::uint64_t bytes_per_state = 48;
  return size() * bytes_per_state + set_bytes_.load(std::memory_order_relaxed);
}

const SleepSet* Visited::share(const SleepSet& moves) {
  if (moves.empty()) return nullptr;
  std::uint64_t hash = 0;
  for (const Move* move : moves) hash += traces::hash_of(move->identity);
  const std::scoped_lock lock(sets_mutex_);
  std::unique_ptr<SleepSet>& shared = sets_[hash];
  if (!shared) {
    shared = std::make_unique<SleepSet>(moves);
    set_bytes_.fetch_add(96 + moves.size() * sizeof(std::uintptr_t), std::memory_order_relaxed);
  }
  return shared.get();
}

}  // namespace lastseat::model::exhaustive
