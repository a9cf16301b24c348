#pragma once

#include <functional>
#include <string>
#include <vector>

#include "impl/service/api.hpp"

namespace lastseat::mutation {

// One way in which the service reads a request wrongly, or tells the outside world something wrong.
// It sets one of the hooks.
struct WrongAnswer {
  std::string place;
  std::string what;
  std::string scenario = "default";  // A sound one that uses the route.

  // A status for the request in place of the service's, which never sees it. Zero to let it pass.
  std::function<int(impl::Request&)> on_request;
  std::function<void(const impl::Request&, impl::Response&)> on_response;
  std::function<void(impl::ProviderCall&)> on_call;
  std::function<void(impl::Ticket&)> on_mail;
};

const std::vector<WrongAnswer>& wrong_answers();

}  // namespace lastseat::mutation
