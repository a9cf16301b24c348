#include "impl/service/service.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "impl/payments/reconciler.hpp"
#include "impl/routes/routes.hpp"
#include "impl/routes/validation.hpp"
#include "impl/service/registry.hpp"
#include "impl/service/replies.hpp"
#include "impl/service/roles.hpp"
#include "impl/service/schema.hpp"

namespace lastseat::impl {

namespace {

// Whether the database's state is at fault and not the statement, so that a retry may succeed.
bool is_transient(std::string_view state) {
  return state == sqlstate::lock_not_available || state == sqlstate::deadlock_detected ||
         state == sqlstate::serialization_failure ||
         state == "25006" ||         // Read-only, as after a failover.
         state.starts_with("53") ||  // Out of disk, memory or connections.
         state.starts_with("57") ||  // Cancelled by an operator or by statement_timeout.
         state.starts_with("58");    // An I/O error.
}

std::vector<std::unique_ptr<const Part>> with_extra(std::vector<std::unique_ptr<const Part>> parts,
                                                    std::unique_ptr<const Part> extra) {
  if (extra) parts.push_back(std::move(extra));
  return parts;
}

}  // namespace

Parts::Parts(const Settings& settings, std::vector<std::unique_ptr<const Part>> chosen)
    : all(std::move(chosen)),
      reconcile(settings.get<bool>("reconcile")),
      job_period(settings.get<Duration>("job_period")),
      refund_watch(settings.get<Duration>("refund_watch")) {
  for (const auto& part : all) {
    if (const auto* gate = dynamic_cast<const Gate*>(part.get())) gates.push_back(gate);
  }
}

std::vector<std::string> known_migrations() {
  std::set<std::string> names;
  for (const Migration& migration : core_migrations()) names.insert(migration.name);
  for (const auto& part : Registry::instance().make_each()) {
    for (const Migration& migration : part->migrations()) names.insert(migration.name);
  }
  return {names.begin(), names.end()};
}

struct Service::Assembly {
  Assembly(const Settings& settings, std::unique_ptr<const Part> extra)
      : parts(settings, with_extra(Registry::instance().make(settings, needs), std::move(extra))) {
    for (const auto& part : parts.all) {
      for (Migration& migration : part->migrations()) {
        // Two parts may share a table.
        if (std::ranges::count(migrations, migration.name, &Migration::name) == 0) {
          migrations.push_back(std::move(migration));
        }
      }
    }
    auto part = parts.all.begin();
    for (const DesignKey& key : Registry::instance().keys()) {
      if (key.parts.empty()) continue;
      const auto& name = settings.get<std::string>(key.name);
      if (Setting(name) != key.fallback) {
        chosen.push_back(part->get());
        chosen_names.push_back("design." + key.name + "=" + name);
      }
      ++part;
    }
  }

  std::vector<const Part*> chosen;
  std::vector<std::string> chosen_names;
  Needs needs;
  Parts parts;
  std::vector<Migration> migrations = core_migrations();
};

Service::Service(const Design& design) : Service(design, nullptr) {}

Service::Service(const Design& design, std::unique_ptr<const Part> extra)
    : assembly_(
          std::make_unique<Assembly>(Registry::instance().complete(design), std::move(extra))) {}

Service::~Service() = default;

const Needs& Service::needs() const { return assembly_->needs; }

const std::vector<Migration>& Service::migrations() const { return assembly_->migrations; }

void Service::check_terms(const NewEvent& event) const {
  if (const std::string_view error = validation_error(event); !error.empty()) {
    throw BadDesign("the service refuses the sale's terms: " + std::string(error));
  }
  const Parts& parts = assembly_->parts;
  if (event.room_size > 0 && std::ranges::none_of(parts.gates, &Gate::is_waiting_room)) {
    throw BadDesign("sale.room_size is set, but the design has no waiting room");
  }
  for (const auto& part : parts.all) part->check_terms(event);
}

const std::vector<std::string>& Service::chosen_parts() const { return assembly_->chosen_names; }

std::uint64_t Service::take_parts_used() const {
  std::uint64_t used = 0;
  for (std::size_t index = 0; index < assembly_->chosen.size(); ++index) {
    if (assembly_->chosen[index]->take_use()) used |= std::uint64_t{1} << index;
  }
  return used;
}

void Service::start(Ports& ports) const {
  const Context context{ports, assembly_->parts};
  start_reconciler(context);
  for (const auto& part : context.parts.all) part->start(context);
}

Task<Response> Service::handle(Ports& ports, Request request) const {
  if (const std::string_view error = validation_error(request); !error.empty())
    co_return reply(400, error);
  const Context context{ports, assembly_->parts};
  try {
    if (const auto* event = std::get_if<NewEvent>(&request.body)) check_terms(*event);
    for (const Gate* gate : context.parts.gates) {
      std::optional<Response> answer = co_await gate->intercept(context, request);
      if (!answer) continue;
      gate->note_use();
      co_return std::move(*answer);
    }
    co_return co_await route(context, request);
  } catch (const BadDesign&) {
    co_return reply(400, "terms_not_supported");
  } catch (const Unavailable&) {
    co_return try_again("unavailable");
  } catch (const SqlError& error) {
    co_return is_transient(error.sqlstate()) ? try_again("unavailable")
                                             : reply(500, "database_error");
  }
}

}  // namespace lastseat::impl
