#pragma once

#include <utility>

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

// Shared ownership within one run. A run has one thread, so the counts need not be atomic.
namespace lastseat::sim {

template <class T>
using Shareable = boost::intrusive_ref_counter<T, boost::thread_unsafe_counter>;

template <class T>
using Shared = boost::intrusive_ptr<T>;

template <class T, class... Arguments>
Shared<T> make_one(Arguments&&... arguments) {
  return new T(std::forward<Arguments>(arguments)...);
}

}  // namespace lastseat::sim
