#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "impl/http/event_loop.hpp"
#include "impl/http/http_message.hpp"
#include "impl/http/url.hpp"

namespace lastseat::impl::live {

class CannotListen : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct HttpLimits {
  std::uint32_t header_bytes = 16 * 1024;
  std::size_t body_bytes = std::size_t{256} * 1024;
  std::size_t connections = 16'384;  // More wait in the kernel's backlog.
  // To send a whole request, from its first byte, or to read a whole response.
  Duration transfer = std::chrono::seconds(10);
  Duration idle = std::chrono::seconds(75);  // Longer than load balancers keep a connection.
};

// HTTP/1.1 with keep-alive. It must outlive the loop's tasks.
class HttpServer {
 public:
  // An exception is logged, and answered with 500. HEAD comes as GET, and trailers are dropped.
  using Handler = std::function<Task<HttpResponse>(HttpRequest)>;

  // Takes the port, or any free one for 0. Throws CannotListen.
  HttpServer(EventLoop& loop, const std::string& host, std::uint16_t port, HttpLimits limits = {});
  ~HttpServer();

  Url url() const;
  void start(Handler handler);
  // Takes no new request, and gives those under way `grace` to finish.
  Task<void> stop(Duration grace);
  // Prints "listening on URL", waits for SIGINT or SIGTERM, then stops. A second signal ends the
  // process at once.
  Task<void> serve_until_interrupted(Duration grace);

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace lastseat::impl::live
