#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace lastseat::impl::live {

struct HttpHeader {
  std::string name;
  std::string value;
};

struct HttpHeaders : std::vector<HttpHeader> {
  using vector::vector;

  // Empty if there is none. Names are compared without regard to case.
  std::string_view get(std::string_view name) const;
  std::size_t count(std::string_view name) const;
  void add(std::string_view name, std::string_view value) {
    push_back({std::string(name), std::string(value)});
  }
};

struct HttpRequest {
  std::string method;
  std::string target;
  HttpHeaders headers;
  std::string body;

  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  std::string_view query() const {
    return std::string_view(target).substr(std::min(path().size() + 1, target.size()));
  }
};

// Status 0 means no response: the server hangs up, and the client puts the cause in `body`.
struct HttpResponse {
  int status = 0;
  HttpHeaders headers;
  std::string body;
};

}  // namespace lastseat::impl::live
