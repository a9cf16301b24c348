#include "properties/tally.hpp"

#include <string>

namespace lastseat::properties {
namespace {

// There are only ever a few keys, so a list beats a map.
template <class Key>
void count_one(std::vector<std::pair<Key, std::uint64_t>>& counts, std::type_identity_t<Key> key) {
  for (auto& [known, count] : counts) {
    if (known == key) return void(++count);
  }
  counts.emplace_back(key, 1);
}

bool lapsed_unsold(const model::Order& order, const model::Facts& facts) {
  return order.granted && !order.releasing && order.tickets.empty() &&
         order.deadline <= facts.now();
}

}  // namespace

void add_count(Coverage::Counts& counts, std::string_view name, std::uint64_t count) {
  if (count == 0) return;
  const auto known = counts.find(name);
  (known != counts.end() ? known->second : counts[std::string(name)]) += count;
}

void count_parts(Coverage& coverage, std::span<const std::string> parts, std::uint64_t used) {
  for (std::size_t index = 0; index < parts.size(); ++index)
    coverage.parts_run[parts[index]] += used >> index & 1;
}

void Coverage::add(const Coverage& other) {
  tickets += other.tickets;
  holds += other.holds;
  for (const auto& [name, count] : other.faults_fired) faults_fired[name] += count;
  for (const auto& [name, count] : other.reached) reached[name] += count;
  for (const auto& [status, count] : other.hold_replies) hold_replies[status] += count;
  for (const auto& [name, count] : other.exercised) exercised[name] += count;
  for (const auto& [name, count] : other.judged) judged[name] += count;
  for (const auto& [name, count] : other.excused) excused[name] += count;
  for (const auto& [name, count] : other.parts_run) parts_run[name] += count;
  load.add(other.load);
}

void Tally::reset() {
  faults_ = {};
  reached_.clear();
  hold_replies_.clear();
  webhooks_.clear();
  holders_.clear();
}

void Tally::observe(const traces::Event& event, const model::Facts& facts) {
  using traces::Kind;
  if (event.kind == Kind::fault) {
    ++faults_.at(static_cast<std::size_t>(event.fault));
  } else if (event.kind == Kind::counted) {
    count_one(reached_, event.text);
  } else if (event.kind == Kind::stuck) {
    count_one(reached_, never_drained);
  } else if (event.kind == Kind::webhook_answered) {
    if (model::succeeded(event) && event.text.ends_with("succeeded")) ++webhooks_[event.booking];
  } else if (event.kind == Kind::refunded) {
    const bool cancelled = facts.cancellation() != model::Progress::unasked;
    if (facts.order()->refunds.size() == 1 && !cancelled && lapsed_unsold(*facts.order(), facts)) {
      count_one(reached_, "late-payment-refunded");
    }
  } else if (event.route == traces::Route::hold && !facts.past_last_call()) {
    count_one(hold_replies_, event.status);
    if (facts.is_news()) on_grant(facts);
  }
}

void Tally::on_grant(const model::Facts& facts) {
  if (facts.terms().no_holds) return;
  bool taken_over = false;
  for (const std::uint32_t seat : facts.order()->seats) {
    const model::Order* before = holders_.replace(seat, *facts.order(), facts);
    taken_over |= before != nullptr && lapsed_unsold(*before, facts);
  }
  if (taken_over) count_one(reached_, "expired-hold-taken-over");
}

void Tally::add_to(Coverage& coverage, const model::Facts& facts) const {
  std::uint64_t duplicates_ignored = 0;
  std::int64_t unreleased_units = 0;
  for (const model::Order& order : facts.orders()) {
    if (order.after_last_call) continue;
    coverage.holds += order.granted ? 1 : 0;
    coverage.tickets += static_cast<std::uint64_t>(order.issued_tickets());
    unreleased_units += order.releasing ? 0 : order.units;
    const auto webhooks = webhooks_.find(order.id);
    if (webhooks != webhooks_.end() && order.issued_tickets() <= order.units) {
      duplicates_ignored += webhooks->second - 1;
    }
  }
  add_count(coverage.reached, "duplicate-webhook-ignored", duplicates_ignored);
  // Units have no names, so a takeover shows only as more units held than there are.
  if (facts.terms().counted && !facts.terms().no_holds && unreleased_units > facts.terms().seats) {
    add_count(coverage.reached, "expired-hold-taken-over", 1);
  }
  for (const auto& [name, count] : reached_) add_count(coverage.reached, name, count);
  for (const auto& [status, count] : hold_replies_) coverage.hold_replies[status] += count;
  for (std::size_t fault = 0; fault < faults_.size(); ++fault) {
    add_count(coverage.faults_fired, traces::fault_names.at(fault), faults_.at(fault));
  }
}

}  // namespace lastseat::properties
