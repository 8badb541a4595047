#include "system/presence.h"

#include <fcntl.h>

#include "system/descriptor.h"

namespace trainbench {

// A shared lock, on a file that every user may read and that this process has no other use for.
struct Presence::Mark {
  Descriptor file{"/usr/bin/true", O_RDONLY};
};

Presence::Presence() : mark_(std::make_unique<Mark>()) {
  struct flock lock{.l_len = 1, .l_type = F_RDLCK};
  fcntl(mark_->file.get(), F_SETLK, &lock);
}

Presence::~Presence() = default;

bool Presence::has_company() const {
  struct flock lock{.l_len = 1, .l_type = F_WRLCK};
  return fcntl(mark_->file.get(), F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace trainbench
