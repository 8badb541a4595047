#include "system/presence.h"

#include "system/windows/api.h"

namespace trainbench {
namespace {

constexpr int presence_slots = 8;

std::wstring slot_name(int slot) { return L"Global\\trainbench-" + std::to_wstring(slot); }

}  // namespace

// A named event, which ends with its process. Another user's cannot be opened, but is seen to
// exist.
struct Presence::Mark {
  int slot = 0;
  Handle event = own(nullptr);
};

Presence::Presence() : mark_(std::make_unique<Mark>()) {
  for (; mark_->slot < presence_slots; ++mark_->slot) {
    Handle event = own(CreateEventW(nullptr, TRUE, FALSE, slot_name(mark_->slot).c_str()));
    if (!event || GetLastError() == ERROR_ALREADY_EXISTS) continue;
    mark_->event = std::move(event);
    return;
  }
}

Presence::~Presence() = default;

bool Presence::has_company() const {
  for (int slot = 0; slot < presence_slots; ++slot) {
    if (slot == mark_->slot) continue;
    const Handle event = own(OpenEventW(SYNCHRONIZE, FALSE, slot_name(slot).c_str()));
    if (event || GetLastError() == ERROR_ACCESS_DENIED) return true;
  }
  return false;
}

}  // namespace trainbench
