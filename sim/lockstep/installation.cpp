#include "sim/lockstep/installation.hpp"

#include <algorithm>
#include <csignal>
#include <fstream>

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <sys/shm.h>

#include "impl/wire/secrets.hpp"
#include "sim/lockstep/socket.hpp"
#include "traces/support/input.hpp"

namespace lastseat::sim::lockstep {
namespace {

namespace fs = std::filesystem;
using impl::live::from_environment;
using impl::live::random_hex;

constexpr std::chrono::seconds longest_setup = 10min;
constexpr std::chrono::seconds longest_server_start = 60s;

fs::path find_on_path(std::initializer_list<const char*> names) {
  const std::vector<std::string> folders = absl::StrSplit(from_environment("PATH"), ':');
  for (const std::string& folder : folders) {
    for (const char* name : names) {
      const fs::path program = fs::path(folder) / name;
      if (access(program.c_str(), X_OK) == 0) return fs::absolute(program);
    }
  }
  return {};
}

// Debian and Red Hat keep the server's programs off the PATH, in a folder for each version.
fs::path find_postgres_programs() {
  if (const fs::path initdb = find_on_path({"initdb"}); !initdb.empty())
    return fs::canonical(initdb).parent_path();
  for (int version = 30; version >= 12; --version) {
    for (const std::string& folder : {fmt::format("/usr/lib/postgresql/{}/bin", version),
                                      fmt::format("/usr/pgsql-{}/bin", version)}) {
      if (access((folder + "/initdb").c_str(), X_OK) == 0) return folder;
    }
  }
  throw traces::BadInput(
      "the service uses PostgreSQL, and its server is not installed. Install it (apt-get install "
      "postgresql), or put the folder that has initdb on the PATH");
}

fs::path find_redis_program() {
  fs::path program = find_on_path({"redis-server", "valkey-server"});
  if (!program.empty()) return program;
  throw traces::BadInput(
      "the service uses Redis, and its server is not installed. Install it (apt-get install "
      "redis-server), or put redis-server on the PATH");
}

// PostgreSQL wants to own its data folder, which nobody else may read.
void make_data_folder(const fs::path& folder) {
  fs::create_directory(folder);
  fs::permissions(folder, fs::perms::owner_all);
  if (geteuid() == 0) checked(chown(folder.c_str(), nobody, nobody), "chown");
}

// SIGKILL would leave the server's System V segment behind. Marked so, it goes with its last user.
void disown_shared_memory(const fs::path& data) {
  std::ifstream pid_file(data / "postmaster.pid");
  std::string line;
  for (int skipped = 0; skipped < 6; ++skipped) std::getline(pid_file, line);
  long key = 0;
  int id = 0;
  if (pid_file >> key >> id) shmctl(id, IPC_RMID, nullptr);
}

void require_success(const ProcessGroup& group) {
  group.guard.throw_if_dialled(group.name());
  if (!group.succeeded())
    throw traces::BadInput(fmt::format("{} {}", group.name(), group.fate()), group.end_of_log());
}

void await_end(ProcessGroup& group, std::chrono::seconds patience) {
  if (!group.run_until([&] { return !group.running(); }, patience)) {
    throw traces::BadInput(
        fmt::format("{} is still running after {} s", group.name(), patience.count()),
        group.end_of_log());
  }
  require_success(group);
}

void await_log(ProcessGroup& server, std::string_view words) {
  const auto is_ready = [&] { return server.end_of_log().find(words) != std::string::npos; };
  server.run_until([&] { return !server.running() || is_ready(); }, longest_server_start);
  if (!is_ready()) throw traces::BadInput(server.name() + " does not start", server.end_of_log());
}

// Each stops a runtime from racing within a step, or from taking a leap of the clock amiss.
std::map<std::string, std::string> with_runtime_settings(std::map<std::string, std::string> env) {
  const auto given = [&](const char* name) {
    return env.contains(name) ? env[name] : from_environment(name);
  };
  env["GUNICORN_CMD_ARGS"] = given("GUNICORN_CMD_ARGS") + " --timeout 0";
  env["JAVA_TOOL_OPTIONS"] =
      "-XX:TieredStopAtLevel=1 -XX:-UsePerfData -Dio.netty.transport.noNative=true " +
      given("JAVA_TOOL_OPTIONS");
  env.insert({{"UV_THREADPOOL_SIZE", "1"},
              {"PYTHONHASHSEED", "0"},
              {"PYTHONUNBUFFERED", "1"},
              {"NO_PROXY", "*"},
              {"no_proxy", "*"}});
  return env;
}

}  // namespace

Traps postgres_traps(bool virtual_time) { return {.time = virtual_time, .user = geteuid() == 0}; }

Installation::Installation(Scenario::Service given, const std::atomic<bool>* cancelled)
    : service(std::move(given)),
      admin_token(random_hex(12)),
      webhook_secret("whsec_" + random_hex(12)),
      password_(random_hex(12)),
      certificates_(folder_.path()) {
  std::ofstream(folder_.path() / "hosts") << "127.0.0.1 " << provider_host << '\n'
                                          << std::ifstream("/etc/hosts").rdbuf();
  if (service.postgresql) postgres_programs_ = find_postgres_programs();
  if (service.redis) redis_program_ = find_redis_program();
  Tracer tracer;
  tracer.cancelled = cancelled;
  if (service.postgresql) create_database(tracer);
  if (!service.setup.empty()) set_up(tracer);
}

void Installation::create_database(Tracer& tracer) const {
  make_data_folder(folder_.path() / "postgres");
  std::ofstream(folder_.path() / "password") << password_;
  const std::string script =
      fmt::format(R"("$0/initdb" -D postgres -U {} -E UTF8 --locale=C --no-sync --wal-segsize=1 )"
                  R"(--auth-local=trust --auth-host=scram-sha-256 --pwfile=password && )"
                  R"(echo 'CREATE DATABASE {}' | "$0/postgres" --single -F -D postgres postgres)",
                  user, database);
  ProcessGroup initdb(tracer, "PostgreSQL's initdb", folder_.path() / "initdb.log",
                      postgres_traps(false));
  initdb.start({{"/bin/sh", "-c", script, postgres_programs_}, folder_.path()});
  await_end(initdb, longest_server_start);
}

void Installation::set_up(Tracer& tracer) const {
  const fs::path& folder = folder_.path();
  const Ports ports{unused_port(), unused_port(), unused_port()};
  ProcessGroup postgres(tracer, "PostgreSQL", folder / "postgres.log", postgres_traps(false));
  ProcessGroup redis(tracer, "Redis", folder / "redis.log", {});
  if (service.postgresql) {
    postgres.start(postgres_launch(folder, ports.postgres));
    await_log(postgres, "ready to accept connections");
    disown_shared_memory(folder / "postgres");
  }
  if (service.redis) {
    redis.start(redis_launch(folder, ports.redis));
    await_log(redis, "to accept connections");
  }
  ProcessGroup setup(tracer, "service.setup", folder / "setup.log", {.network = true});
  start(setup, service.setup, ports);
  await_end(setup, longest_setup);
  // Each saves its data as it stops.
  for (ProcessGroup* server : {&postgres, &redis}) {
    if (server->running()) kill(server->leader(), SIGINT);
    await_end(*server, longest_server_start);
  }
}

void Installation::start(ProcessGroup& group, const std::string& command, const Ports& ports,
                         std::map<std::string, std::string> values) const {
  std::map<std::string, std::string> variables = with_runtime_settings(service.env);
  variables.merge(values);
  const auto give = [&](const char* name, std::string value) {
    variables.try_emplace(name, std::move(value));
  };
  give("PORT", std::to_string(ports.own));
  give("PROVIDER_URL", fmt::format("http://127.0.0.1:{}", ports.provider));
  give(impl::live::api_key_variable, "sk_test_lastseat");
  give(impl::live::webhook_secret_variable, webhook_secret);
  give(impl::live::admin_token_variable, admin_token);
  group.guard.given = {{ports.provider, 0}};
  if (ports.provider != 0) {
    for (const char* name :
         {"SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"})
      give(name, certificates_.pem);
    group.guard.https_port = ports.provider;
    group.substitute({"/etc/hosts"}, folder_.path() / "hosts");
    // Libraries bring bundles of their own, under these names.
    group.substitute({"/ca-certificates.crt", "/cacert.pem", "/ca-bundle.crt"}, certificates_.pem);
    group.substitute({"/security/cacerts"}, certificates_.key_store);
  }
  if (service.postgresql) {
    give("DATABASE_URL", fmt::format("postgresql://{}:{}@127.0.0.1:{}/{}", user, password_,
                                     ports.postgres, database));
    give("PGHOST", "127.0.0.1");
    give("PGPORT", std::to_string(ports.postgres));
    give("PGUSER", user);
    give("PGPASSWORD", password_);
    give("PGDATABASE", database);
    give("PGSSLMODE", "disable");
    give("PGGSSENCMODE", "disable");
    give("PATH", from_environment("PATH") + ":" + postgres_programs_.string());
    group.guard.given[ports.postgres] = 0;
  }
  if (service.redis) {
    give("REDIS_URL", fmt::format("redis://127.0.0.1:{}", ports.redis));
    group.guard.given[ports.redis] = 0;
  }
  group.start({{"/bin/sh", "-c", command}, service.folder, std::move(variables)});
}

// With no `port` it listens only on a socket in `folder`.
Launch Installation::postgres_launch(const fs::path& folder, std::uint16_t port) const {
  Launch launch{{postgres_programs_ / "postgres", "-D", folder / "postgres", "-k", folder, "-p",
                 std::to_string(port == 0 ? 5432 : port), "-h", port == 0 ? "" : "127.0.0.1"},
                folder};
  // Nothing need survive a crash, and only the service's own sessions may do any work.
  for (const char* setting :
       {"fsync=off", "full_page_writes=off", "wal_level=minimal", "max_wal_senders=0",
        "autovacuum=off", "max_logical_replication_workers=0", "max_parallel_workers=0", "jit=off",
        "checkpoint_completion_target=0", "log_checkpoints=off", "log_min_error_statement=panic",
        "max_connections=300", "shared_buffers=32MB", "dynamic_shared_memory_type=mmap",
        "timezone=UTC", "lc_messages=C"})
    launch.words.push_back(fmt::format("--{}", setting));
  return launch;
}

Launch Installation::redis_launch(const fs::path& folder, std::uint16_t port) const {
  return {{redis_program_, "--port", std::to_string(port), "--bind", "127.0.0.1", "--unixsocket",
           folder / "redis.sock", "--save", port == 0 ? "" : "100000 1"},
          folder};
}

fs::path Installation::start_postgres(ProcessGroup& group, const fs::path& folder) const {
  make_data_folder(folder / "postgres");
  fs::copy(folder_.path() / "postgres", folder / "postgres", fs::copy_options::recursive);
  group.start(postgres_launch(folder, 0));
  group.settle();
  disown_shared_memory(folder / "postgres");
  return folder / ".s.PGSQL.5432";
}

fs::path Installation::start_redis(ProcessGroup& group, const fs::path& folder) const {
  if (fs::exists(folder_.path() / "dump.rdb")) fs::copy(folder_.path() / "dump.rdb", folder);
  group.start(redis_launch(folder, 0));
  group.settle();
  return folder / "redis.sock";
}

}  // namespace lastseat::sim::lockstep
