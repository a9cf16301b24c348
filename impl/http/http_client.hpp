#pragma once

#include <memory>

#include "impl/http/event_loop.hpp"
#include "impl/http/http_message.hpp"
#include "impl/http/url.hpp"

namespace lastseat::impl::live {

// Talks to one server, over as many connections as there are requests under way. It never
// retries and never follows a redirect. For https, the certificate must name the host and lead
// to one that the system trusts.
class HttpClient {
 public:
  HttpClient(EventLoop& loop, Url base);
  ~HttpClient();

  const Url& base() const;
  // The request's target is added to the base's path. The status is 0 if no whole answer comes
  // within `patience`.
  Task<HttpResponse> send(HttpRequest request, Duration patience);

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

// Whether an idle connection has been closed or written to; either way it is of no more use.
bool has_hung_up(int socket);

}  // namespace lastseat::impl::live
