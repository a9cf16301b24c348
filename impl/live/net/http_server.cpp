#include "impl/live/net/http_server.hpp"

#include <array>
#include <csignal>
#include <cstdio>
#include <set>
#include <stdexcept>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/string.hpp>

#include "impl/live/net/http_codec.hpp"

namespace lastseat::impl::live {

namespace asio = boost::asio;
using asio::ip::tcp;
using boost::system::error_code;
using std::chrono::steady_clock;
using namespace std::chrono_literals;

namespace {

HttpResponse refusal(int status, const std::string& error, const std::string& message) {
  return {status,
          {{"Content-Type", "application/json"}},
          R"({"error":")" + error + R"(","message":")" + message + "\"}"};
}

HttpResponse refusal_for(error_code error, const HttpLimits& limits) {
  if (error == boost::beast::http::error::body_limit) {
    return refusal(413, "body_too_large",
                   "a body may have at most " + std::to_string(limits.body_bytes) + " bytes");
  }
  if (error == boost::beast::http::error::header_limit) {
    return refusal(431, "headers_too_large",
                   "headers may have at most " + std::to_string(limits.header_bytes) + " bytes");
  }
  if (error == asio::error::operation_aborted) {
    return refusal(408, "request_timeout", "the request came too slowly");
  }
  return refusal(400, "bad_request", "the request is not valid HTTP");
}

// One client's connection. A deadline is only a field, which the listener checks a few times a
// second, so that a request costs no timer.
class Session {
 public:
  Session(tcp::socket socket, const HttpLimits& limits)
      : socket_(std::move(socket)), limits_(limits) {
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);  // NOLINT(bugprone-unused-return-value)
  }

  Task<void> serve(const HttpServer::Handler& handler) {
    while (keep_alive_) {
      HttpParser<true> parser(limits_.header_bytes, limits_.body_bytes);
      const error_code error = co_await read(parser);
      if (error) {
        if (!idle_) co_await refuse(error);
        co_return;
      }
      deadline_ = steady_clock::time_point::max();
      auto& message = parser.get();
      HttpRequest request{std::string(message.method_string()), std::string(message.target()),
                          parser.headers(), std::move(message.body())};
      const bool with_body = request.method != "HEAD";
      HttpResponse response;
      try {
        response = co_await handler(std::move(request));
      } catch (const std::exception& bug) {
        log_line(std::string("error: a request failed: ") + bug.what());
        response = refusal(500, "internal_error", "see the server's log");
      }
      if (response.status == 0) co_return;
      keep_alive_ = keep_alive_ && parser.keep_alive();
      co_await write(to_bytes(response, keep_alive_, with_body));
    }
  }

  void enforce_deadline(steady_clock::time_point now) {
    error_code ignored;
    if (now >= deadline_) socket_.cancel(ignored);  // NOLINT(bugprone-unused-return-value)
  }

  void finish() {
    keep_alive_ = false;
    if (idle_) deadline_ = {};
  }

 private:
  Task<error_code> read(HttpParser<true>& parser) {
    idle_ = input_.empty();
    deadline_ = steady_clock::now() + (idle_ ? limits_.idle : limits_.transfer);
    bool continued = false;
    error_code error = parser.consume(input_);
    while (!error && !parser.is_done()) {
      if (parser.is_header_done() && !std::exchange(continued, true) &&
          boost::beast::iequals(parser.get()["Expect"], "100-continue")) {
        co_await write("HTTP/1.1 100 Continue\r\n\r\n");
      }
      const std::size_t size = co_await receive(error);
      if (error) break;
      if (std::exchange(idle_, false)) deadline_ = steady_clock::now() + limits_.transfer;
      error = parser.consume(input_.append(chunk_.data(), size));
    }
    co_return error;
  }

  Task<std::size_t> receive(error_code& error) {
    return socket_.async_read_some(asio::buffer(chunk_),
                                   asio::redirect_error(asio::use_awaitable, error));
  }

  Task<void> write(std::string bytes) {
    deadline_ = steady_clock::now() + limits_.transfer;
    error_code error;
    co_await asio::async_write(socket_, asio::buffer(bytes),
                               asio::redirect_error(asio::use_awaitable, error));
    if (error) keep_alive_ = false;
  }

  // Closing with input unread resets the connection, and the client would never see the answer.
  Task<void> refuse(error_code cause) {
    co_await write(to_bytes(refusal_for(cause, limits_), false, true));
    error_code error;
    socket_.shutdown(tcp::socket::shutdown_send, error);  // NOLINT(bugprone-unused-return-value)
    deadline_ = steady_clock::now() + 2s;
    while (!error && steady_clock::now() < deadline_) co_await receive(error);
  }

  tcp::socket socket_;
  const HttpLimits& limits_;
  std::array<char, 4096> chunk_{};
  std::string input_;
  steady_clock::time_point deadline_ = steady_clock::time_point::max();
  bool idle_ = true;
  bool keep_alive_ = true;
};

}  // namespace

class HttpServer::Listener {
 public:
  Listener(EventLoop& loop, const tcp::endpoint& endpoint, HttpLimits limits)
      : loop_(loop),
        acceptor_(loop, endpoint),
        endpoint_(acceptor_.local_endpoint()),
        limits_(limits) {}

  const tcp::endpoint& endpoint() const { return endpoint_; }

  void start(Handler handler) {
    handler_ = std::move(handler);
    loop_.spawn(accept());
    loop_.spawn(enforce_deadlines());
  }

  Task<void> stop(Duration grace) {
    acceptor_.close();
    const auto deadline = steady_clock::now() + grace;
    while (!sessions_.empty() && steady_clock::now() < deadline) {
      for (Session* session : sessions_) session->finish();
      co_await sleep_for(10ms);
    }
  }

 private:
  Task<void> accept() {
    while (acceptor_.is_open()) {
      error_code error;
      if (sessions_.size() < limits_.connections) {
        tcp::socket socket(loop_);
        co_await acceptor_.async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
        if (!error) {
          loop_.spawn(serve(std::move(socket)));
          continue;
        }
      }
      co_await sleep_for(20ms);  // Out of room, or of file descriptors.
    }
  }

  Task<void> serve(tcp::socket socket) {
    Session session(std::move(socket), limits_);
    const auto forget = [this](Session* ended) { sessions_.erase(ended); };
    const std::unique_ptr<Session, decltype(forget)> listed(*sessions_.insert(&session).first,
                                                            forget);
    co_await session.serve(handler_);
  }

  Task<void> enforce_deadlines() {
    while (true) {
      co_await sleep_for(100ms);
      const auto now = steady_clock::now();
      for (Session* session : sessions_) session->enforce_deadline(now);
    }
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  tcp::endpoint endpoint_;
  HttpLimits limits_;
  Handler handler_;
  std::set<Session*> sessions_;
};

HttpServer::HttpServer(EventLoop& loop, const std::string& host, std::uint16_t port,
                       HttpLimits limits) {
  const std::string failure = "cannot listen on " + Url{.host = host, .port = port}.authority();
  error_code error;
  const auto address = asio::ip::make_address(host == "localhost" ? "127.0.0.1" : host, error);
  if (error) throw CannotListen(failure + ": the host must be an IP address");
  try {
    listener_ = std::make_unique<Listener>(loop, tcp::endpoint(address, port), limits);
  } catch (const boost::system::system_error& refused) {
    throw CannotListen(failure + ": " + refused.code().message());
  }
}

HttpServer::~HttpServer() = default;

Url HttpServer::url() const {
  const tcp::endpoint& endpoint = listener_->endpoint();
  return {.scheme = "http", .host = endpoint.address().to_string(), .port = endpoint.port()};
}

void HttpServer::start(Handler handler) { listener_->start(std::move(handler)); }

Task<void> HttpServer::stop(Duration grace) { return listener_->stop(grace); }

Task<void> HttpServer::serve_until_interrupted(Duration grace) {
  {
    asio::signal_set signals(co_await asio::this_coro::executor, SIGINT, SIGTERM);
    std::printf("listening on %s\n", url().text().c_str());
    std::fflush(stdout);
    co_await signals.async_wait(asio::use_awaitable);
  }
  co_await stop(grace);
}

}  // namespace lastseat::impl::live
