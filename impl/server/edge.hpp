#pragma once

#include <string>
#include <utility>

#include "impl/http/http_message.hpp"
#include "impl/service/service.hpp"

namespace lastseat::impl::live {

// Where HTTP ends and the service begins: JSON, webhook signatures and the admin token.
class Edge {
 public:
  struct Settings {
    std::string admin_token;     // Empty to turn the admin routes off.
    std::string webhook_secret;  // Empty to refuse every webhook.
    bool has_provider = false;
    std::string currency;  // Of new events.
  };

  Edge(const Service& service, Ports& ports, Settings settings)
      : service_(service), ports_(ports), settings_(std::move(settings)) {}

  Task<HttpResponse> answer(HttpRequest request) const;

 private:
  Task<Response> receive_webhook(const HttpRequest& request) const;
  Task<Response> start_payment(Request request) const;
  Task<Response> refuse_payment(Request request) const;
  Task<Response> dispatch(const HttpRequest& request) const;
  void check_admin(const HttpRequest& request) const;

  const Service& service_;
  Ports& ports_;
  Settings settings_;
};

}  // namespace lastseat::impl::live
