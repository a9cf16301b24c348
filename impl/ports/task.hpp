#pragma once

#include <stdexcept>
#include <utility>

#include <boost/asio/awaitable.hpp>

namespace lastseat::impl {

template <class T>
using Task = boost::asio::awaitable<T>;

// A port got no answer, or lost its connection. The call may or may not have taken effect.
class Unavailable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace lastseat::impl
