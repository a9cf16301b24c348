#include "impl/http/http_client.hpp"

#include <deque>
#include <optional>
#include <vector>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <poll.h>

#include "impl/http/http_fields.hpp"

namespace lastseat::impl::live {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using boost::system::system_error;
using std::chrono::steady_clock;

namespace {

constexpr std::uint32_t response_header_bytes = 64 * 1024;
constexpr std::size_t response_body_bytes = std::size_t{16} * 1024 * 1024;
// Under the five seconds after which Node and Apache hang up, so that we never race with them.
constexpr Duration longest_idle = std::chrono::seconds(2);

// One connection, plain or TLS. Its functions throw system_error.
class Link {
 public:
  explicit Link(EventLoop& loop) : socket_(loop), resolver_(loop) {}

  bool is_open() const { return socket_.is_open(); }
  bool is_aborted() const { return aborted_; }
  bool is_stale() {
    return steady_clock::now() - last_used_ > longest_idle || has_hung_up(socket_.native_handle());
  }

  void abort() {
    aborted_ = true;
    resolver_.cancel();
    close();
  }

  Task<void> connect(const Url& url) {
    const std::vector<asio::ip::address> addresses = co_await addresses_of(url.host);
    error_code error = asio::error::host_not_found;
    for (const asio::ip::address& address : addresses) {
      if (aborted_) break;
      close();
      const tcp::endpoint endpoint(address, url.port);
      error_code attempt;
      co_await socket_.async_connect(endpoint, asio::redirect_error(asio::use_awaitable, attempt));
      if (!attempt || error != asio::error::connection_refused) error = attempt;
      if (!error) break;
    }
    if (error) throw system_error(error);
    socket_.set_option(tcp::no_delay(true));
  }

  Task<void> start_tls(asio::ssl::context& context, const std::string& host) {
    SSL* const session = tls_.emplace(socket_, context).native_handle();
    const bool named = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host.c_str()) == 1 ||
                       (SSL_set1_host(session, host.c_str()) == 1 &&
                        SSL_set_tlsext_host_name(session, host.c_str()) == 1);
    if (!named) throw system_error(asio::error::invalid_argument);
    co_await tls_->async_handshake(asio::ssl::stream_base::client, asio::use_awaitable);
  }

  Task<HttpResponse> exchange(const std::string& request) {
    if (tls_) {
      co_await asio::async_write(*tls_, asio::buffer(request), asio::use_awaitable);
    } else {
      co_await asio::async_write(socket_, asio::buffer(request), asio::use_awaitable);
    }
    boost::beast::flat_buffer input(response_header_bytes);
    while (true) {
      http::response_parser<http::string_body> parser;
      parser.header_limit(response_header_bytes);
      parser.body_limit(response_body_bytes);
      error_code error = co_await read_message(*this, input, parser, Until::header);
      HttpResponse response{static_cast<int>(parser.get().result_int()),
                            headers_from(parser.get())};
      if (!error) error = co_await read_message(*this, input, parser, Until::end);
      if (error) throw system_error(error);
      if (response.status < 200) continue;
      if (!parser.keep_alive() || input.size() > 0) close();
      last_used_ = steady_clock::now();
      response.body = std::move(parser.get().body());
      co_return response;
    }
  }

  Task<std::size_t> receive(asio::mutable_buffer buffer, error_code& error) {
    auto token = asio::redirect_error(asio::use_awaitable, error);
    return tls_ ? tls_->async_read_some(buffer, token) : socket_.async_read_some(buffer, token);
  }

 private:
  void close() {
    error_code ignored;
    socket_.close(ignored);  // NOLINT(bugprone-unused-return-value)
  }

  // "localhost" is never looked up, so that what passes as loopback is loopback.
  Task<std::vector<asio::ip::address>> addresses_of(const std::string& host) {
    std::vector<asio::ip::address> addresses;
    error_code not_literal;
    const asio::ip::address literal = asio::ip::make_address(host, not_literal);
    if (!not_literal) {
      addresses.push_back(literal);
    } else if (host == "localhost") {
      addresses.emplace_back(asio::ip::address_v4::loopback());
      addresses.emplace_back(asio::ip::address_v6::loopback());
    } else {
      const auto found = co_await resolver_.async_resolve(host, "", asio::use_awaitable);
      for (const auto& entry : found) addresses.push_back(entry.endpoint().address());
    }
    co_return addresses;
  }

  tcp::socket socket_;
  tcp::resolver resolver_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  steady_clock::time_point last_used_;
  bool aborted_ = false;
};

}  // namespace

class HttpClient::Pool {
 public:
  Pool(EventLoop& loop, Url base) : loop_(loop), base_(std::move(base)) {
    if (base_.scheme != "https") return;
    tls_.emplace(asio::ssl::context::tls_client);
    tls_->set_default_verify_paths();
    tls_->set_verify_mode(asio::ssl::verify_peer);
    SSL_CTX_set_min_proto_version(tls_->native_handle(), TLS1_2_VERSION);
  }

  const Url& base() const { return base_; }

  Task<HttpResponse> send(HttpRequest request, Duration patience) {
    const std::string outgoing = encode(std::move(request));
    const std::shared_ptr<Link> link = borrow();
    // The handler may already be queued when the answer comes, and must not abort a reused link.
    const auto under_way = std::make_shared<Link*>(link.get());
    asio::steady_timer timer(loop_, patience);
    timer.async_wait([weak = std::weak_ptr(under_way)](error_code cancelled) {
      if (const auto late = weak.lock(); late && !cancelled) (*late)->abort();
    });
    HttpResponse response;
    try {
      if (!link->is_open()) {
        co_await link->connect(base_);
        if (tls_) co_await link->start_tls(*tls_, base_.host);
      }
      response = co_await link->exchange(outgoing);
      if (link->is_open()) idle_.push_back(link);
    } catch (const system_error& failure) {
      response.body = link->is_aborted() ? "no answer in time" : failure.code().message();
    }
    co_return response;
  }

 private:
  std::string encode(HttpRequest request) const {
    std::string_view prefix = base_.path;
    if (prefix.ends_with('/') && request.target.starts_with('/')) prefix.remove_suffix(1);
    request.target.insert(0, prefix);
    if (request.target.empty()) request.target = "/";
    std::string host = base_.authority();
    if (base_.port == (tls_ ? 443 : 80)) host.erase(host.rfind(':'));
    refuse_line_breaks(request.target);
    http::request<http::string_body> outgoing;
    outgoing.method_string(request.method);
    outgoing.target(request.target);
    outgoing.set(http::field::host, host);
    add_headers(outgoing, request.headers);
    outgoing.body() = std::move(request.body);
    outgoing.prepare_payload();
    return serialized(outgoing.base(), outgoing.body());
  }

  std::shared_ptr<Link> borrow() {
    while (!idle_.empty()) {
      std::shared_ptr<Link> link = std::move(idle_.front());
      idle_.pop_front();
      if (!link->is_stale()) return link;
    }
    return std::make_shared<Link>(loop_);
  }

  EventLoop& loop_;
  Url base_;
  std::optional<asio::ssl::context> tls_;
  std::deque<std::shared_ptr<Link>> idle_;
};

HttpClient::HttpClient(EventLoop& loop, Url base)
    : pool_(std::make_unique<Pool>(loop, std::move(base))) {}

HttpClient::~HttpClient() = default;

const Url& HttpClient::base() const { return pool_->base(); }

Task<HttpResponse> HttpClient::send(HttpRequest request, Duration patience) {
  return pool_->send(std::move(request), patience);
}

bool has_hung_up(int socket) {
  pollfd watched{socket, POLLIN, 0};
  return poll(&watched, 1, 0) != 0;
}

}  // namespace lastseat::impl::live
