#include "impl/http/http_server.hpp"

#include <csignal>
#include <cstdio>
#include <ctime>
#include <set>
#include <stdexcept>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/string.hpp>
#include <fmt/chrono.h>

#include "impl/http/http_fields.hpp"

namespace lastseat::impl::live {

namespace asio = boost::asio;
namespace http = boost::beast::http;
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
  if (error == http::error::body_limit) {
    return refusal(413, "body_too_large",
                   "a body may have at most " + std::to_string(limits.body_bytes) + " bytes");
  }
  if (error == http::error::header_limit || error == http::error::buffer_overflow) {
    return refusal(431, "headers_too_large",
                   "headers may have at most " + std::to_string(limits.header_bytes) + " bytes");
  }
  if (error == http::error::bad_transfer_encoding) {
    return refusal(
        400, "bad_request",
        "a body needs either Content-Length or, in HTTP/1.1, Transfer-Encoding: chunked");
  }
  if (error == asio::error::operation_aborted) {
    return refusal(408, "request_timeout", "the request came too slowly");
  }
  return refusal(400, "bad_request", "the request is not valid HTTP");
}

// Beast takes a body in any other coding for no body, and so for the start of the next request.
bool has_known_framing(const http::request_header<>& head) {
  const std::size_t codings = head.count(http::field::transfer_encoding);
  return codings == 0 || (codings == 1 && head.version() >= 11 &&
                          boost::beast::iequals(head[http::field::transfer_encoding], "chunked"));
}

const std::string& http_date() {
  thread_local std::time_t second = 0;
  thread_local std::string text;
  const std::time_t now = std::time(nullptr);
  if (std::exchange(second, now) != now) {
    text = fmt::format("{:%a, %d %b %Y %H:%M:%S} GMT", fmt::gmtime(now));
  }
  return text;
}

// One client's connection. A deadline is only a field, which the listener checks a few times a
// second, so that a request costs no timer.
class Session {
 public:
  // The buffer's limit bounds a chunk's extensions and the trailer, which the parser does not.
  Session(tcp::socket socket, const HttpLimits& limits)
      : socket_(std::move(socket)), limits_(limits), input_(limits.header_bytes) {
    error_code ignored;
    socket_.set_option(tcp::no_delay(true), ignored);  // NOLINT(bugprone-unused-return-value)
  }

  Task<void> serve(const HttpServer::Handler& handler) {
    while (keep_alive_) {
      HttpRequest request;
      const error_code error = co_await read(request);
      if (error) {
        if (!idle_) co_await refuse(error);
        co_return;
      }
      deadline_ = steady_clock::time_point::max();
      HttpResponse response;
      try {
        response = co_await handler(std::move(request));
      } catch (const std::exception& bug) {
        log_line(std::string("error: a request failed: ") + bug.what());
        response = refusal(500, "internal_error", "see the server's log");
      }
      if (response.status == 0) co_return;
      co_await write(std::move(response));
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

  Task<std::size_t> receive(asio::mutable_buffer buffer, error_code& error) {
    return socket_.async_read_some(buffer, asio::redirect_error(asio::use_awaitable, error));
  }

 private:
  Task<error_code> read(HttpRequest& request) {
    error_code error;
    head_only_ = false;
    idle_ = input_.size() == 0;
    if (idle_) {
      deadline_ = steady_clock::now() + limits_.idle;
      const std::size_t size = co_await receive(input_space(), error);
      input_.commit(size);
      if (error) co_return error;
      idle_ = false;
    }
    deadline_ = steady_clock::now() + limits_.transfer;

    http::request_parser<http::string_body> parser;
    parser.header_limit(limits_.header_bytes);
    parser.body_limit(limits_.body_bytes);
    error = co_await read_message(*this, input_, parser, Until::header);
    auto& message = parser.get();
    head_only_ = message.method() == http::verb::head;
    if (error) co_return error;
    if (!has_known_framing(message)) co_return http::error::bad_transfer_encoding;
    // Taken before the body is read, as Beast adds trailers to them, which no gateway has checked.
    request.headers = headers_from(message);
    request.method = head_only_ ? "GET" : std::string(message.method_string());
    request.target = std::string(message.target());
    const bool stays = parser.keep_alive();

    if (!parser.is_done()) {
      if (message.version() >= 11 &&
          boost::beast::iequals(message[http::field::expect], "100-continue")) {
        error = co_await send("HTTP/1.1 100 Continue\r\n\r\n");
      }
      if (!error) error = co_await read_message(*this, input_, parser, Until::end);
    }
    request.body = std::move(message.body());
    keep_alive_ = keep_alive_ && stays;
    co_return error;
  }

  // The input must be empty.
  asio::mutable_buffer input_space() {
    return input_.prepare(std::min<std::size_t>(4096, input_.max_size()));
  }

  Task<error_code> send(std::string_view bytes) {
    error_code error;
    co_await asio::async_write(socket_, asio::buffer(bytes.data(), bytes.size()),
                               asio::redirect_error(asio::use_awaitable, error));
    co_return error;
  }

  Task<void> write(HttpResponse response) {
    http::response<http::string_body> message;
    message.result(response.status);
    message.set(http::field::date, http_date());
    // Said either way, as an HTTP/1.0 client assumes the opposite of an HTTP/1.1 one.
    message.set(http::field::connection, keep_alive_ ? "keep-alive" : "close");
    add_headers(message, response.headers);
    message.content_length(response.body.size());
    const std::string bytes =
        serialized(message.base(), head_only_ ? std::string_view() : response.body);

    deadline_ = steady_clock::now() + limits_.transfer;
    const error_code error = co_await send(bytes);
    if (error) keep_alive_ = false;
  }

  // Closing with input unread resets the connection, and the client would never see the answer.
  Task<void> refuse(error_code cause) {
    keep_alive_ = false;
    co_await write(refusal_for(cause, limits_));
    error_code error;
    socket_.shutdown(tcp::socket::shutdown_send, error);  // NOLINT(bugprone-unused-return-value)
    input_.clear();
    deadline_ = steady_clock::now() + 2s;
    while (!error && steady_clock::now() < deadline_) co_await receive(input_space(), error);
  }

  tcp::socket socket_;
  const HttpLimits& limits_;
  boost::beast::flat_buffer input_;
  steady_clock::time_point deadline_ = steady_clock::time_point::max();
  bool idle_ = true;
  bool keep_alive_ = true;
  bool head_only_ = false;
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
