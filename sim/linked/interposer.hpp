#pragma once

#include <memory>

#include "impl/service/service.hpp"

namespace lastseat::sim {

// Wraps the service's ports, so that mutation testing can alter its calls without recompiling.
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
