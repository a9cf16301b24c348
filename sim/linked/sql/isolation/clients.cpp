#include "sim/linked/sql/isolation/clients.hpp"

#include <algorithm>

#include <boost/algorithm/string/predicate.hpp>

#include "sim/linked/sql/isolation/table.hpp"

namespace lastseat::sim::sql::isolation {
namespace {

constexpr impl::Duration round_trip{100};

bool is_rollback(std::string_view sql) {
  constexpr std::string_view gaps = "; \t\r\n";
  sql = sql.substr(0, sql.find_last_not_of(gaps) + 1);
  sql.remove_prefix(sql.rfind(';') + 1);
  sql.remove_prefix(std::min(sql.find_first_not_of(gaps), sql.size()));
  return boost::istarts_with(sql, "rollback") || boost::istarts_with(sql, "abort");
}

}  // namespace

Clients::Clients(std::size_t count, std::uint64_t max_rows, impl::Instant start) : clients_(count) {
  engine_.listen(static_cast<ClientListener*>(this));
  engine_.listen(static_cast<RowListener*>(this));
  engine_.limit_work(max_rows);
  engine_.set_time(start);
  restore();
}

void Clients::restore() {
  engine_.restore();
  changed_tables_.clear();
  for (Client& client : clients_) {
    engine_.connect();
    client = {};
  }
}

void Clients::reconnect(std::size_t client) {
  engine_.disconnect(id(client));
  engine_.connect();
  clients_[client] = {};
  run_woken();
}

void Clients::send(std::size_t client, const SqlBlock& sql) {
  pass(round_trip);
  if (clients_[client].ended) {
    throw SpecError(sql.line,
                    "this session was ended by idle_in_transaction_session_timeout, and "
                    "using it again is not supported");
  }
  clients_[client].sql = &sql;
  clients_[client].reply = {};
  attempt(client, [&] { return engine_.execute(id(client), impl::Sql::from_text(sql.text)); });
  run_woken();
}

void Clients::cancel(std::size_t client) {
  attempt(client, [&] { return engine_.cancel(id(client)); });
  run_woken();
}

void Clients::pass(impl::Duration time) {
  const impl::Instant end = now() + time;
  while (pass_to_deadline(end)) continue;
  engine_.set_time(std::max(end, now()));
}

bool Clients::pass_to_deadline(impl::Instant limit) {
  std::optional<std::size_t> first;
  for (std::size_t client = 0; client < clients_.size(); ++client) {
    const std::optional<impl::Instant> due = engine_.deadline(id(client));
    if (!due || *due > limit || (first && *due == limit)) continue;
    first = client;
    limit = *due;
  }
  if (!first) return false;
  engine_.set_time(std::max(limit, now()));
  if (clients_[*first].reply.result) {
    clients_[*first].ended = engine_.expire(id(*first)).has_value();
  } else {
    attempt(*first, [&] { return engine_.expire(id(*first)); });
  }
  run_woken();
  return true;
}

void Clients::attempt(std::size_t client,
                      const std::function<std::optional<impl::Result>()>& call) {
  try {
    clients_[client].reply.result = call();
  } catch (const impl::UnsupportedSql& refusal) {
    throw SpecError(clients_[client].sql->line_at(refusal.offset()), refusal.what());
  }
  if (clients_[client].reply.result && !in_transaction(client)) note_end_of_transaction(client);
}

void Clients::note_end_of_transaction(std::size_t client) {
  Client& ended = clients_[client];
  if (!ended.reply.result->failure && !is_rollback(ended.sql->text))
    changed_tables_.merge(ended.written);
  ended.written.clear();
}

void Clients::row_written(SessionId session, std::string_view table, std::span<const std::string>,
                          std::span<const impl::Value>, std::span<const impl::Value>) {
  clients_[static_cast<std::size_t>(session)].written.emplace(table);
}

void Clients::run_woken() {
  std::vector<SessionId> woken;
  for (;;) {
    while (const std::optional<SessionId> session = engine_.take_woken()) woken.push_back(*session);
    if (woken.empty()) return;
    const SessionId next = woken[race_ && woken.size() > 1 ? race_(woken.size()) : 0];
    std::erase(woken, next);
    attempt(static_cast<std::size_t>(next), [&] { return engine_.resume(next); });
  }
}

void Clients::notice(SessionId session, std::string_view severity, std::string_view message) {
  reply(static_cast<std::size_t>(session))
      .messages.push_back({Reply::Message::Kind::notice,
                           std::string(severity) + ":  " + std::string(message) + "\n"});
}

void Clients::finished(SessionId session, std::span<const std::string> columns,
                       std::span<const std::string> cells) {
  using Kind = Reply::Message::Kind;
  std::vector<Reply::Message>& messages = reply(static_cast<std::size_t>(session)).messages;
  // libpq shows a notice that directly follows a result before it hands over that result.
  const auto previous = std::find_if(messages.rbegin(), messages.rend(),
                                     [](auto& message) { return message.kind != Kind::notice; });
  if (columns.empty() && previous != messages.rend())
    std::rotate(previous.base() - 1, previous.base(), messages.end());
  messages.push_back({columns.empty() ? Kind::done : Kind::rows,
                      columns.empty() ? "" : print_table(columns, cells)});
}

}  // namespace lastseat::sim::sql::isolation
