#pragma once

#include <memory>

#include "impl/http/event_loop.hpp"
#include "impl/http/url.hpp"
#include "impl/ports/redis.hpp"

namespace lastseat::impl::live {

// redis://[user:password@]host[:port][/database]. One connection, made when first needed and
// again when lost. Throws std::invalid_argument for a path that is not a database's number.
std::unique_ptr<Redis> open_redis(EventLoop& loop, const Url& url);

}  // namespace lastseat::impl::live
