#include "sim/lockstep/scratch_folder.hpp"

#include <cstdlib>
#include <string>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace lastseat::sim::lockstep {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view scratch_prefix = "lastseat-lockstep-";
constexpr const char* lock_name = "in-use";

// A folder's owner holds a lock on a file in it for as long as it lives.
void remove_abandoned_folders() {
  std::error_code error;
  for (const fs::directory_entry& entry :
       fs::directory_iterator(fs::temp_directory_path(), error)) {
    struct stat status{};
    if (!entry.path().filename().string().starts_with(scratch_prefix) ||
        lstat(entry.path().c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
        status.st_uid != geteuid())
      continue;
    const Descriptor lock(open((entry.path() / lock_name).c_str(), O_RDONLY | O_CLOEXEC));
    if (lock && flock(lock.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry.path(), error);
  }
}

}  // namespace

ScratchFolder::ScratchFolder() {
  remove_abandoned_folders();
  std::string name = (fs::absolute(fs::temp_directory_path()) / scratch_prefix).string() + "XXXXXX";
  checked(mkdtemp(name.data()) != nullptr ? 0 : -1, "making a temporary folder");
  path_ = name;
  // It is locked before it gets its name, so that the folder never looks abandoned.
  lock_ = Descriptor(checked(open((path_ / "new").c_str(), O_CREAT | O_CLOEXEC, 0600), "open"));
  flock(lock_.get(), LOCK_EX);
  fs::rename(path_ / "new", path_ / lock_name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace lastseat::sim::lockstep
