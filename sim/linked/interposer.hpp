#pragma once

#include <memory>

#include "impl/service/service.hpp"

namespace lastseat::sim {

// Stands between the service and the world, so that mutation testing can change what the service
// says without compiling it again.
class Interposer {
 public:
  virtual ~Interposer() = default;

  virtual impl::Sql migration(const impl::Sql& statement) = 0;
  // The ports that one instance is to use in place of `real`.
  virtual std::shared_ptr<impl::Ports> wrap(impl::Ports& real) = 0;
  // Gives the answer to a request, in place of `service`.
  virtual impl::Task<impl::Response> handle(const impl::Service& service, impl::Ports& ports,
                                            impl::Request request) = 0;
};

}  // namespace lastseat::sim
