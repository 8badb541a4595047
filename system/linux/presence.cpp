#include "system/presence.h"

#include <fcntl.h>

#include "system/descriptor.h"

namespace trainbench {
namespace {

// A shared lock on one byte of the root folder: every user may take it, it leaves no file, and it
// ends with its process.
struct flock presence_byte(short type) {
  constexpr off_t our_byte = 0x7472626e;
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = our_byte, .l_len = 1};
}

}  // namespace

struct Presence::Mark {
  Descriptor root{"/", O_RDONLY};
};

Presence::Presence() : mark_(std::make_unique<Mark>()) {
  auto lock = presence_byte(F_RDLCK);
  fcntl(mark_->root.get(), F_OFD_SETLK, &lock);
}

Presence::~Presence() = default;

bool Presence::has_company() const {
  auto lock = presence_byte(F_WRLCK);
  return fcntl(mark_->root.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace trainbench
