// A libcuda.so.1 with one GPU and the few calls that the probe makes. FAKE_DRIVER_CUDA is the
// version that it reports, and FAKE_DRIVER_START makes it hang or crash.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <thread>

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

int cuDriverGetVersion(int* version) {
  const char* reported = std::getenv("FAKE_DRIVER_CUDA");
  *version = reported ? std::stoi(reported) : 99000;
  return 0;
}

int cuInit(unsigned /*flags*/) {
  std::puts("a driver may print");
  const char* start = std::getenv("FAKE_DRIVER_START");
  if (start && std::string_view(start) == "hang")
    std::this_thread::sleep_for(std::chrono::hours(1));
  if (start && std::string_view(start) == "crash") std::abort();
  return 0;
}

int cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

int cuDeviceGetName(char* name, int size, int /*device*/) {
  std::snprintf(name, size, "Test GPU");
  return 0;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  *value = attribute == capability_major ? 8 : attribute == capability_minor ? 6 : 1000 + attribute;
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
