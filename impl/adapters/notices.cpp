#include "impl/adapters/notices.hpp"

#include <cerrno>
#include <stdexcept>
#include <system_error>

#include <boost/json/serialize.hpp>
#include <fcntl.h>
#include <unistd.h>

#include "impl/ports/time_text.hpp"

namespace lastseat::impl::live {

namespace {

std::string last_error() { return std::generic_category().message(errno); }

// A pipe or a terminal cannot be synced, and need not be.
bool sync_file(int file) { return fsync(file) == 0 || errno == EINVAL; }

bool sync_folder(const std::filesystem::path& folder) {
  const int file = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  const bool synced = sync_file(file);
  close(file);
  return synced;
}

// Gives the cause of failure, or nothing.
std::string append_durably(const std::filesystem::path& path, std::string line) {
  const int file = open(path.c_str(), O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (file < 0) return last_error();
  const off_t size = lseek(file, 0, SEEK_END);
  // A full disk may have left half a line, which must not swallow this one.
  if (char last = 0; size > 0 && pread(file, &last, 1, size - 1) == 1 && last != '\n') {
    line.insert(0, 1, '\n');
  }
  errno = ENOSPC;  // What a short write means.
  const bool written = write(file, line.data(), line.size()) == std::ssize(line) &&
                       sync_file(file) && (size != 0 || sync_folder(path.parent_path()));
  std::string cause = written ? "" : last_error();
  close(file);
  return cause;
}

}  // namespace

NoticeFile::NoticeFile(EventLoop& loop, const std::filesystem::path& path)
    : path_(std::filesystem::absolute(path)), outage_(path.string()), worker_(loop) {
  const bool exists = access(path_.c_str(), F_OK) == 0;
  errno = EISDIR;
  if ((exists && std::filesystem::is_directory(path_)) ||
      access((exists ? path_ : path_.parent_path()).c_str(), W_OK) != 0) {
    throw std::runtime_error("cannot write " + path.string() + ": " + last_error());
  }
  outage_.up();
}

Task<void> NoticeFile::send(Ticket ticket, Site /*site*/) {
  boost::json::object notice{{"time", format_rfc3339(wall_clock())},
                             {"type", ticket.voided ? "ticket_voided" : "ticket_issued"},
                             {"bookingId", number(ticket.booking)},
                             {"ticketId", number(ticket.id)},
                             {"userId", ticket.user}};
  if (!ticket.seat_code.empty()) notice["seatCode"] = ticket.seat_code;
  return append(boost::json::serialize(notice));
}

Task<void> NoticeFile::alert(Alert alert, Site /*site*/) {
  log_line("ALERT: booking " + std::to_string(number(alert.booking)) + ": " +
           std::string(alert.problem.text));
  return append(boost::json::serialize(boost::json::object{{"time", format_rfc3339(wall_clock())},
                                                           {"type", "alert"},
                                                           {"bookingId", number(alert.booking)},
                                                           {"problem", alert.problem.text}}));
}

Task<void> NoticeFile::append(std::string line) {
  std::string cause;
  co_await worker_.run([&] { cause = append_durably(path_, line + "\n"); });
  if (!cause.empty()) throw outage_.down(cause);
  outage_.up();
}

}  // namespace lastseat::impl::live
