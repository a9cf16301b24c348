#pragma once

#include <filesystem>
#include <string>

#include "impl/adapters/outage.hpp"
#include "impl/adapters/worker.hpp"
#include "impl/ports/ports.hpp"

namespace lastseat::impl::live {

// Appends tickets and alerts to a file as JSON lines, for a mailer or a pager to follow. Each is
// on disk before its call returns. The file is opened for each line, so it can be rotated, and
// several servers can share it.
class NoticeFile final : public Mailer, public Operator {
 public:
  // Throws std::runtime_error if the file could not be written.
  NoticeFile(EventLoop& loop, const std::filesystem::path& path);

  Task<void> send(Ticket ticket, Site site) override;
  Task<void> alert(Alert alert, Site site) override;

 private:
  Task<void> append(std::string line);

  std::filesystem::path path_;
  OutageLog outage_;
  Worker worker_;
};

}  // namespace lastseat::impl::live
