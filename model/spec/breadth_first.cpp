#include "model/spec/breadth_first.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>

#include <boost/unordered/unordered_flat_set.hpp>

#include "model/spec/invariants.hpp"
#include "model/spec/packing.hpp"

namespace lastseat::model {
namespace {

constexpr std::size_t states_between_questions = 4096;

// The fairness assumption: the clock, provider and service must act, but people need not.
bool is_bound_to_happen(Command command, const Sale& sale) {
  switch (command.step) {
    case Step::hold:
    case Step::release:
    case Step::pay:
    case Step::cancel_event: return false;
    case Step::revoke: return sale.cancelled;
    default: return true;
  }
}

class BreadthFirst {
 public:
  BreadthFirst(const Specification& specification, const ExplorationOptions& options)
      : specification_(specification), options_(options), packing_(specification.rules()) {}

  Exploration run() {
    discover(packing_.pack(Sale{}));
    level_ends_.push_back(1);
    for (std::size_t index = 0; index < found_.size(); ++index) {
      if (index == level_ends_.back()) {
        level_ends_.push_back(found_.size());
        ++result_.depth;
      }
      if (index % states_between_questions == 0 && options_.go_on && !options_.go_on(result_)) {
        return result_;
      }
      if (const std::string_view broken = expand(found_[index]); !broken.empty()) {
        result_.counterexample = {std::string(broken), path_to(found_[index])};
        return result_;
      }
    }
    result_.complete = true;
    return result_;
  }

 private:
  template <class Visit>
  void for_each_successor(const Sale& sale, Visit visit) const {
    specification_.for_each_command(sale, [&](Command command) {
      const std::optional<Sale> next =
          options_.apply ? options_.apply(sale, command) : specification_.apply(sale, command);
      if (next) visit(command, packing_.pack(*next));
    });
  }

  void discover(PackedSale packed) {
    if (!known_.insert(packed).second) return;
    found_.push_back(packed);
    ++result_.states;
  }

  std::string_view expand(PackedSale packed) {
    const Sale sale = packing_.unpack(packed);
    bool at_rest = true;
    successors_.clear();
    for_each_successor(sale, [&](Command command, PackedSale next) {
      at_rest = at_rest && !is_bound_to_happen(command, sale);
      successors_.push_back(next);
    });
    // Looking the successors up in one batch lets their cache misses overlap.
    for (const PackedSale next : successors_) discover(next);
    result_.transitions += successors_.size();
    result_.resting_states += at_rest ? 1 : 0;
    return broken_invariant(sale, specification_.rules(), at_rest);
  }

  // States store no parent, to save memory. The path is rebuilt by searching each earlier level.
  std::vector<Command> path_to(PackedSale target) const {
    std::vector<Command> path;
    for (std::size_t level = result_.depth; level-- > 0;) {
      std::optional<Command> step;
      std::size_t index = level == 0 ? 0 : level_ends_[level - 1];
      for (; !step; ++index) {
        for_each_successor(packing_.unpack(found_.at(index)),
                           [&](Command command, PackedSale next) {
                             if (next == target && !step) step = command;
                           });
      }
      path.push_back(*step);
      target = found_[index - 1];
    }
    std::ranges::reverse(path);
    return path;
  }

  const Specification& specification_;
  const ExplorationOptions& options_;
  Packing packing_;
  boost::unordered_flat_set<PackedSale, PackedSaleHash> known_;
  std::deque<PackedSale> found_;  // In order of distance from the start.
  std::vector<std::size_t> level_ends_;
  std::vector<PackedSale> successors_;
  Exploration result_;
};

}  // namespace

Exploration explore(const Specification& specification, const ExplorationOptions& options) {
  return BreadthFirst(specification, options).run();
}

}  // namespace lastseat::model
