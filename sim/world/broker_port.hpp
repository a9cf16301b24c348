#pragma once

#include <stdexcept>

#include "impl/ports/broker.hpp"

namespace lastseat::sim {

class BrokerPort : public impl::Broker {
 public:
  impl::Task<void> publish(std::string /*queue*/, std::string /*body*/,
                           impl::Site /*site*/) override {
    throw std::logic_error("this world has no broker");
  }
  void consume(std::string /*queue*/, int /*prefetch*/, Handler /*handler*/) override {
    throw std::logic_error("this world has no broker");
  }
};

}  // namespace lastseat::sim
