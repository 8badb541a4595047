#include "kernels/cuda/nvidia/device_facts.h"

#include <fmt/format.h>

#include <map>

#include "kernels/cuda/cudnn/start.h"
#include "kernels/cuda/nvidia/status.h"
#include "system/platform.h"
#include "system/shared_library.h"
#include "workloads/text.h"

namespace trainbench::gpu {
namespace {

int current_device() {
  int device = 0;
  TRAINBENCH_CHECKED(cudaGetDevice, &device);
  return device;
}

int cublas_property(libraryPropertyType type) {
  int value = 0;
  TRAINBENCH_CHECKED(cublasGetProperty, type, &value);
  return value;
}

// The driver's number is the end of its library's file name. Under WSL and on Windows that name has
// none, and the newest CUDA that it supports stands in.
Library driver_library(const std::string& newest_cuda) {
  Library driver{"NVIDIA driver", "for CUDA " + newest_cuda};
  const SharedLibrary loaded(nvidia_library("cuda", 1), SharedLibrary::Loading::only_if_loaded);
  if (loaded) driver.path = library_path(loaded.symbol("cuInit"));
  const std::string_view suffix = ".so.";
  const std::size_t at = driver.path.rfind(suffix);
  const std::string number = at == std::string::npos ? "" : driver.path.substr(at + suffix.size());
  if (!number.empty() && number != "1" && !number.starts_with("1.")) driver.version = number;
  return driver;
}

}  // namespace

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  TRAINBENCH_CHECKED(cudaDeviceGetAttribute, &value, attribute, current_device());
  return value;
}

std::vector<Library> cuda_libraries() {
  int runtime = 0;
  TRAINBENCH_CHECKED(cudaRuntimeGetVersion, &runtime);
  std::vector<Library> libraries{
      {"CUDA runtime", cuda_version_text(runtime),
       library_path(reinterpret_cast<const void*>(&cudaRuntimeGetVersion))},
      {"cuBLAS",
       fmt::format("{}.{}.{}", cublas_property(MAJOR_VERSION), cublas_property(MINOR_VERSION),
                   cublas_property(PATCH_LEVEL)),
       library_path(reinterpret_cast<const void*>(&cublasGetProperty))}};
  if (const std::optional<Library> cudnn = cudnn_library()) libraries.push_back(*cudnn);
  return libraries;
}

std::optional<double> peak_flops_f32(int major, int minor, int multiprocessors, double hertz) {
  // By compute capability, as in helper_cuda.h of NVIDIA's CUDA samples.
  static const std::map<int, int> lanes{{50, 128},  {52, 128},  {53, 128},  {60, 64},   {61, 128},
                                        {62, 128},  {70, 64},   {72, 64},   {75, 64},   {80, 64},
                                        {86, 128},  {87, 128},  {89, 128},  {90, 128},  {100, 128},
                                        {101, 128}, {103, 128}, {110, 128}, {120, 128}, {121, 128}};
  const auto found = lanes.find(10 * major + minor);
  if (found == lanes.end() || hertz <= 0) return std::nullopt;
  return 2.0 * found->second * multiprocessors * hertz;
}

std::optional<double> peak_flops_tensor(Math math, std::string_view name, int major, int minor,
                                        int multiprocessors, double hertz) {
  // 16-bit operations of one multiprocessor in one cycle, from NVIDIA's data sheets. TF32 has half.
  static const std::map<int, int> rates{{70, 1024},  {75, 1024},  {80, 2048},
                                        {86, 1024},  {89, 1024},  {90, 4096},
                                        {100, 8192}, {103, 8192}, {120, 1024}};
  const auto found = rates.find(10 * major + minor);
  const bool has_mode = math == Math::f16 || (math != Math::f32 && major >= 8);
  if (found == rates.end() || !has_mode || hertz <= 0 || contains(name, "GTX")) return std::nullopt;
  // A GeForce has half the rate with float32 sums.
  return found->second * multiprocessors * hertz * (math == Math::tf32 ? 0.5 : 1) *
         (contains(name, "GeForce") ? 0.5 : 1);
}

BackendFacts device_facts() {
  cudaDeviceProp device{};
  TRAINBENCH_CHECKED(cudaGetDeviceProperties, &device, current_device());
  int driver_cuda = 0;
  TRAINBENCH_CHECKED(cudaDriverGetVersion, &driver_cuda);
  const Library driver = driver_library(cuda_version_text(driver_cuda));

  BackendFacts facts{cuda_libraries(),
                     {{"device", std::string(device.name)},
                      {"capability", fmt::format("{}.{}", device.major, device.minor)},
                      {"multiprocessors", std::int64_t{device.multiProcessorCount}},
                      {"memory_bytes", static_cast<std::int64_t>(device.totalGlobalMem)},
                      {"driver", driver.version},
                      {"driver_cuda", cuda_version_text(driver_cuda)}}};
  facts.libraries.push_back(driver);
  const double hertz = 1e3 * device_attribute(cudaDevAttrClockRate);
  if (const auto peak =
          peak_flops_f32(device.major, device.minor, device.multiProcessorCount, hertz)) {
    facts.details["peak_flops_f32"] = *peak;
  }
  for (const Math math : {Math::tf32, Math::bf16, Math::f16}) {
    if (const auto peak = peak_flops_tensor(math, device.name, device.major, device.minor,
                                            device.multiProcessorCount, hertz)) {
      facts.details[std::string("peak_flops_") + math_names[static_cast<std::size_t>(math)]] =
          *peak;
    }
  }
  return facts;
}

}  // namespace trainbench::gpu
