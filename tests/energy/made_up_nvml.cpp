// Stands in for NVML. Board N draws N + 1 hundred watts; the third is too old to have a counter.

#include <array>
#include <chrono>
#include <cstdio>

namespace {

struct Board {
  const char* name;
  const char* uuid;
};

std::array boards{Board{"a pretended GPU", "GPU-aaaa"}, Board{"Twin", "GPU-bbbb"},
                  Board{"Old", "GPU-cccc"}, Board{"Twin", "GPU-dddd"}};
bool is_stepping = false;
unsigned long long steps = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): NVML's names.
extern "C" {

// From here on, a second passes with each reading.
void made_up_nvml_step_clock() { is_stepping = true; }

int nvmlInit_v2() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = boards.size();
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Board** board) {
  *board = &boards.at(index);
  return 0;
}

int nvmlDeviceGetName(const Board* board, char* text, unsigned size) {
  std::snprintf(text, size, "%s", board->name);
  return 0;
}

int nvmlDeviceGetUUID(const Board* board, char* text, unsigned size) {
  std::snprintf(text, size, "%s", board->uuid);
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(const Board* board, unsigned long long* millijoules) {
  constexpr int not_supported = 3;
  if (board == &boards[2]) return not_supported;
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  const unsigned long long milliseconds =
      is_stepping ? 1000 * ++steps
                  : std::chrono::duration_cast<std::chrono::milliseconds>(now).count();
  *millijoules = milliseconds * 100 * (board - boards.data() + 1);
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
