#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "sim/scenarios/jq.hpp"
#include "sim/scenarios/scenario.hpp"

// A scenario's [shop] section, as docs/routes.md describes it: the requests behind each action.
namespace lastseat::sim {

enum class ShopAction : std::uint8_t {
  open,
  sign_in,
  hold,
  pay,
  look,
  release,
  come_back,
  seat_map,
  queue,
  refund,
  cancel,
};

inline constexpr std::array<std::string_view, 11> action_names = {
    "open",      "sign_in",  "hold",  "pay",    "look",  "release",
    "come_back", "seat_map", "queue", "refund", "cancel"};

constexpr std::string_view name_of(ShopAction action) {
  return action_names.at(static_cast<std::size_t>(action));
}

// A key whose value is a jq filter.
struct Expression {
  std::string key;    // As "read.booking".
  std::string place;  // As "shop.toml:7".
  std::vector<std::string> variables;
  std::shared_ptr<const std::optional<JqFilters>> filters;  // Set once its file has been read.
  std::size_t index = 0;
};

struct Step {
  enum class Means : std::uint8_t { http, sql, command };

  std::string place;
  Means means = Means::http;
  std::string method;
  std::string script;                   // A command, or SQL with $1 and so on.
  std::vector<std::string> parameters;  // The values behind those.
  std::optional<Expression> path, json, form, refused, status;
  std::map<std::string, Expression> headers;
  std::map<std::string, Expression> reads;
  bool graphql = false;
  bool follow = false;
  std::set<std::string, std::less<>> variables;  // All that it fills in, shared headers aside.
};

struct Description {
  struct Steps : std::vector<Step> {
    bool own = false;  // Written by the user, and not one of our own routes.
  };

  const Steps& operator[](ShopAction action) const {
    return actions.at(static_cast<std::size_t>(action));
  }
  bool has(ShopAction action) const { return !(*this)[action].empty(); }
  // Whether the action fills in this value. With no name, whether the shop has the action at all.
  bool uses(ShopAction action, std::string_view name) const;
  bool reads(ShopAction action, std::string_view name) const;
  // Whether a stranger could try it on someone's booking with nothing but that booking's id.
  bool checks_owner(ShopAction action) const;

  std::array<Steps, action_names.size()> actions;
  std::map<std::string, Expression> headers;  // For every request.
  std::string webhook;
  std::string webhook_place;
  std::optional<std::set<std::string, std::less<>>> events;  // What the webhook subscribes to.
  std::optional<bool> holds;
  std::filesystem::path folder = ".";  // Where its commands run.
};

// The scenario's own, or else that of our routes.
const Description& description_of(const Scenario& scenario);

// Whether a sale can have holds of any length. If not, the shop has its own.
bool obeys_hold_for(const Scenario& scenario);

// How to tell that an instance is up.
struct ReadyCheck {
  std::string path;
  bool any_answer = false;  // Nothing says that the shop has such a route.

  bool accepts(int status) const {
    return status / 100 == 2 || (any_answer && status != 0 && status < 500);
  }
};
ReadyCheck ready_check_of(const Scenario& scenario);

}  // namespace lastseat::sim
