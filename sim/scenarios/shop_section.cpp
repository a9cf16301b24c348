#include "sim/scenarios/shop_section.hpp"

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "sim/scenarios/settings.hpp"
#include "traces/support/input.hpp"

namespace lastseat::sim {
namespace {

const std::vector<std::string> step_keys = {"get",     "post",    "put",  "patch",   "delete",
                                            "sql",     "command", "json", "form",    "graphql",
                                            "headers", "follow",  "read", "refused", "status"};
constexpr std::ptrdiff_t method_count = 5;
constexpr std::size_t most_steps = 20;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

// Gives `text` with each $name replaced by what `replace` gives for the name.
std::string with_variables(std::string_view text, const auto& replace) {
  std::string result;
  for (std::size_t at = text.find('$'); at != text.npos; at = text.find('$')) {
    const auto* const end = std::find_if_not(text.begin() + at + 1, text.end(), is_word_letter);
    const std::string name(text.begin() + at + 1, end);
    (result += text.substr(0, at)) += replace(name);
    text = {end, text.end()};
  }
  return result += text;
}

class ShopReader {
 public:
  ShopReader(Description base, const toml::table& section, std::string_view source)
      : description_(std::move(base)), section_(section), source_(source) {}

  Description read() && {
    note_read_names();
    for (const auto& [key, value] : section_) read_key(key.str(), value);
    compile();
    return std::move(description_);
  }

 private:
  Origin origin_of(const toml::node& node) const { return {source_, node.source().begin.line}; }
  std::string place_of(const toml::node& node) const {
    return fmt::format("{}:{}", source_, node.source().begin.line);
  }

  std::string text_at(const toml::node& node, std::string_view key) const {
    const std::optional<std::string> text = node.value_exact<std::string>();
    if (!text || trimmed(*text).empty() || text->find('\0') != std::string::npos)
      origin_of(node).refuse(fmt::format("{} takes text in quotes", key));
    return *text;
  }

  bool flag_at(const toml::node& node, std::string_view key) const {
    if (!node.is_boolean()) origin_of(node).refuse(fmt::format("{} is true or false", key));
    return node.as_boolean()->get();
  }

  const toml::table& table_at(const toml::node& node, std::string_view key) const {
    if (!node.is_table())
      origin_of(node).refuse(fmt::format("{0} is a table, as in {0}.NAME = '...'", key));
    return *node.as_table();
  }

  // [shop.hold] is read as [[shop.hold]].
  static std::vector<const toml::node*> items_of(const toml::node& node) {
    if (!node.is_array()) return {&node};
    std::vector<const toml::node*> items;
    for (const toml::node& item : *node.as_array()) items.push_back(&item);
    return items;
  }

  void note_read_names() {
    for (const auto& steps : description_.actions) {
      for (const Step& step : steps) {
        for (const auto& [name, expression] : step.reads) known_.insert(name);
      }
    }
    for (const auto& [key, value] : section_) {
      for (const toml::node* step : items_of(value)) {
        const toml::table* reads = step->at_path("read").as_table();
        if (reads == nullptr) continue;
        for (const auto& [name, filter] : *reads) known_.emplace(name.str());
      }
    }
  }

  std::vector<std::string> variables_in(std::string_view text) const {
    std::set<std::string> names;
    with_variables(text, [&](const std::string& name) {
      if (known_.contains(name)) names.insert(name);
      return "";
    });
    return {names.begin(), names.end()};
  }

  Expression expression(std::string key, const toml::node& node, std::string filter) {
    std::vector<std::string> variables = variables_in(filter);
    sources_.emplace_back(key, origin_of(node));
    filters_.push_back({std::move(filter), variables});
    return {std::move(key), place_of(node), std::move(variables), compiled_, filters_.size() - 1};
  }

  Expression filter_at(const toml::node& node, const std::string& key) {
    return expression(key, node, text_at(node, key));
  }

  // A query may have a parameter such as $limit=10. Any other bare name is a slip.
  Expression text_with_values(const std::string& key, const toml::node& node,
                              const std::string& text, std::string_view format) {
    for (const std::string& name : variables_in(text)) {
      if (text.find(R"(\()") == text.npos && text.find('$' + name + '=') == text.npos) {
        origin_of(node).refuse(
            fmt::format(R"(to fill ${0} in, write \(${0}), in single quotes)", name));
      }
    }
    return expression(key, node, fmt::format(R"({} "{}")", format, text));
  }

  void read_headers(std::map<std::string, Expression>& headers, const toml::node& table) {
    for (const auto& [name, value] : table_at(table, "headers")) {
      const auto is_token = [](char letter) { return is_word_letter(letter) || letter == '-'; };
      if (name.empty() || !std::ranges::all_of(name.str(), is_token))
        origin_of(value).refuse(quoted_word(name) + " cannot name a header");
      const std::string key = fmt::format("headers.{}", name.str());
      headers[std::string(name)] = text_with_values(key, value, text_at(value, key), "@text");
    }
  }

  std::string path_at(const toml::node& node, std::string_view key) const {
    std::string path = text_at(node, key);
    if (!path.starts_with('/'))
      origin_of(node).refuse(fmt::format(R"({} is a path, as in "/cart")", key));
    return path;
  }

  void read_key(std::string_view key, const toml::node& value) {
    const auto* const action = std::ranges::find(action_names, key);
    if (action != action_names.end()) {
      Description::Steps& steps = description_.actions.at(action - action_names.begin());
      steps = {{}, true};
      for (const toml::node* item : items_of(value)) steps.push_back(read_step(key, *item));
      if (steps.size() > most_steps)
        origin_of(value).refuse(fmt::format("an action may have at most {} steps", most_steps));
    } else if (key == "headers") {
      read_headers(description_.headers, value);
    } else if (key == "webhook") {
      description_.webhook = path_at(value, key);
      description_.webhook_place = place_of(value);
      if (!std::ranges::all_of(description_.webhook, absl::ascii_isgraph))
        origin_of(value).refuse("webhook is a path, with no spaces");
    } else if (key == "events") {
      description_.events.emplace();
      for (const toml::node* item : items_of(value))
        description_.events->insert(text_at(*item, key));
    } else if (key == "holds") {
      description_.holds = flag_at(value, key);
    } else if (key != "refused") {
      std::vector<std::string> keys = {"webhook", "events", "holds", "headers", "refused"};
      keys.insert(keys.end(), action_names.begin(), action_names.end());
      origin_of(value).refuse(
          fmt::format("unknown key {} in [shop]{}", quoted_word(key), traces::suggest(key, keys)));
    }
  }

  Step read_step(std::string_view action, const toml::node& node) {
    if (!node.is_table())
      origin_of(node).refuse(fmt::format("{0} is a list of steps: write [[shop.{0}]]", action));
    const toml::table& table = *node.as_table();
    Step step{place_of(node)};
    for (const auto& [key, value] : table) read_step_key(step, std::string(key), value);
    const auto count = [&](std::ptrdiff_t first, std::ptrdiff_t last) {
      return std::count_if(step_keys.begin() + first, step_keys.begin() + last,
                           [&](const std::string& key) { return table.contains(key); });
    };
    if (count(0, method_count + 2) != 1)
      origin_of(node).refuse("a step needs one of get, post, put, patch, delete, sql and command");
    if (count(method_count + 2, method_count + 5) > (step.path && step.method != "GET" ? 1 : 0))
      origin_of(node).refuse("only a request other than get has a body: json, form or graphql");
    if (const toml::node* shared = section_.get("refused"); shared && step.path && !step.refused)
      step.refused = filter_at(*shared, "refused");
    for (const std::optional<Expression>& filled : {step.path, step.json, step.form}) {
      if (filled) step.variables.insert(filled->variables.begin(), filled->variables.end());
    }
    for (const auto& [name, header] : step.headers)
      step.variables.insert(header.variables.begin(), header.variables.end());
    step.variables.insert(step.parameters.begin(), step.parameters.end());
    return step;
  }

  void read_step_key(Step& step, const std::string& key, const toml::node& value) {
    const std::ptrdiff_t number = std::ranges::find(step_keys, key) - step_keys.begin();
    if (number == std::ssize(step_keys)) {
      origin_of(value).refuse(fmt::format("unknown key {} in a step{}", quoted_word(key),
                                          traces::suggest(key, step_keys)));
    } else if (number < method_count) {
      step.method = absl::AsciiStrToUpper(key);
      step.path = text_with_values(key, value, path_at(value, key), "@uri");
    } else if (key == "sql") {
      read_sql(step, text_at(value, key));
    } else if (key == "command") {
      step.means = Step::Means::command;
      step.script = text_at(value, key);
      step.parameters = variables_in(step.script);
    } else if (key == "graphql") {
      step.graphql = true;
      step.json = expression(key, value, graphql_body(value));
    } else if (key == "headers") {
      read_headers(step.headers, value);
    } else if (key == "follow") {
      step.follow = flag_at(value, key);
    } else if (key == "read") {
      for (const auto& [name, filter] : table_at(value, key))
        step.reads[std::string(name)] = filter_at(filter, fmt::format("read.{}", name.str()));
    } else {
      (key == "json"     ? step.json
       : key == "form"   ? step.form
       : key == "status" ? step.status
                         : step.refused) = filter_at(value, key);
    }
  }

  void read_sql(Step& step, std::string_view sql) const {
    step.means = Step::Means::sql;
    step.parameters = variables_in(sql);
    step.script = with_variables(sql, [&](const std::string& name) {
      const auto found = std::ranges::find(step.parameters, name);
      if (found == step.parameters.end()) return '$' + name;
      return fmt::format("${}", found - step.parameters.begin() + 1);
    });
    step.script.erase(step.script.find_last_not_of("; \t\r\n") + 1);
  }

  // Each of the query's variables gets the value of the same name.
  std::string graphql_body(const toml::node& node) const {
    const std::string query = text_at(node, "graphql");
    std::set<std::string> variables;
    with_variables(query, [&](const std::string& name) {
      if (!name.empty()) variables.insert(fmt::format(R"("{0}": ${0})", name));
      return "";
    });
    return fmt::format("{{query: {}, variables: {{{}}}}}",
                       boost::json::serialize(boost::json::value(query)),
                       fmt::join(variables, ", "));
  }

  void compile() {
    try {
      compiled_->emplace(filters_);
    } catch (const std::invalid_argument& together) {
      for (std::size_t index = 0; index < filters_.size(); ++index) compile_alone(index);
      origin_of(section_).refuse(fmt::format("not valid jq: {}", together.what()));
    }
  }

  void compile_alone(std::size_t index) const {
    try {
      const JqFilters alone({&filters_[index], 1});
    } catch (const std::invalid_argument& error) {
      const auto& [key, origin] = sources_[index];
      origin.refuse(fmt::format("{} is not valid jq: {}", key, error.what()));
    }
  }

  Description description_;
  const toml::table& section_;
  std::string_view source_;
  // The values that lastseat gives, and then those that steps read.
  std::set<std::string, std::less<>> known_ = {
      "admin_token",  "booking",  "buyer",    "capacity",   "card",
      "cookies",      "currency", "email",    "headers",    "hold_for",
      "hold_seconds", "key",      "limit",    "map_lag",    "now",
      "on_decline",   "price",    "quantity", "room_lease", "room_size",
      "sale",         "seat",     "seats",    "status",     "ticket"};
  std::vector<JqFilters::Filter> filters_;
  std::vector<std::pair<std::string, Origin>> sources_;  // Of each filter.
  std::shared_ptr<std::optional<JqFilters>> compiled_ =
      std::make_shared<std::optional<JqFilters>>();
};

void check_complete(const Description& shop, const Origin& origin) {
  const auto need = [&](bool met, std::string_view what) {
    if (!met) origin.refuse(fmt::format("[shop] needs {}", what));
  };
  need(shop.reads(ShopAction::hold, "booking"), "read.booking in a step of shop.hold");
  need(shop.reads(ShopAction::hold, "payment") || shop.reads(ShopAction::pay, "payment") ||
           shop.uses(ShopAction::pay, "card"),
       "read.payment in a step of shop.pay or shop.hold, or a step of shop.pay that sends $card");
  need(shop.reads(ShopAction::look, "tickets") || shop.reads(ShopAction::look, "sold") ||
           shop.reads(ShopAction::look, "state"),
       "read.sold or read.tickets in a step of shop.look");
  for (std::size_t index = 0; index < shop.actions.size(); ++index) {
    const auto action = static_cast<ShopAction>(index);
    const bool has_tickets = shop.reads(action, "tickets") || shop.uses(action, "ticket");
    need(!shop[action].own || !has_tickets || shop.reads(ShopAction::look, "tickets"),
         fmt::format("read.tickets in a step of shop.look, as shop.{} deals in tickets",
                     name_of(action)));
  }
  need(!shop.has(ShopAction::seat_map) || shop.reads(ShopAction::seat_map, "free"),
       "read.free in a step of shop.seat_map");
}

}  // namespace

const Description& our_routes() {
  static const Description ours = [] {
    const std::pair<const char*, const char*> files[] = {
#include "embedded/our_routes.inc"
    };
    const auto& [name, text] = files[0];
    const toml::table table = parse_toml(text, name);
    Description description = ShopReader({}, *table["shop"].as_table(), name).read();
    for (Description::Steps& steps : description.actions) steps.own = false;
    return description;
  }();
  return ours;
}

void read_shop_section(Scenario& scenario, const toml::node& section, const Origin& origin) {
  if (!section.is_table()) origin.refuse("shop is a section: write [shop], then its keys");
  const toml::table& table = *section.as_table();
  // Our routes cannot serve a booking that another shop's made.
  const bool has_own_hold = scenario.shop && (*scenario.shop)[ShopAction::hold].own;
  Description base =
      has_own_hold || !table.contains("hold") ? description_of(scenario) : Description();
  const auto shop =
      std::make_shared<Description>(ShopReader(std::move(base), table, origin.source).read());
  check_complete(*shop, origin);
  const bool tells_deadline = shop->reads(ShopAction::hold, "expires");
  shop->folder = std::filesystem::absolute(origin.source).parent_path();
  scenario.shop = shop;
  scenario.promises.holds = shop->holds.value_or(tells_deadline);
  scenario.promises.deadlines = scenario.promises.holds && tells_deadline;
  scenario.promises.tickets = shop->reads(ShopAction::look, "tickets");
}

}  // namespace lastseat::sim
