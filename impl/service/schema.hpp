#pragma once

#include <vector>

#include "impl/service/service.hpp"

namespace lastseat::impl {

// The tables of every design. Databases remember these by name: add a migration, never edit one.
std::vector<Migration> core_migrations();

}  // namespace lastseat::impl
