#include "kernels/cuda/nccl/communicator.h"

#ifdef TRAINBENCH_HAS_NCCL

#include <fmt/format.h>
#include <nccl.h>

#include <cstring>

#include "kernels/cuda/device.h"
#include "system/process.h"
#include "system/shared_library.h"

namespace trainbench::gpu {
namespace {

SharedLibrary open_nccl() {
  // NCCL would keep a graph's buffers registered with the network after they are freed, and take a
  // later plan's buffer at the same address for the old one.
  set_default_variable("NCCL_GRAPH_REGISTER", "0");
  SharedLibrary library("libnccl.so.2", SharedLibrary::Loading::now);
  if (library) return library;
  throw Unsupported(library.error() + "; install NCCL 2, or add its folder to LD_LIBRARY_PATH");
}

void* nccl_function(const char* name) {
  static const SharedLibrary library = open_nccl();
  if (void* function = library.symbol(name)) return function;
  throw Unsupported(fmt::format("this NCCL has no {}; install 2.9 or later", name));
}

// The function, with the type that the header gives it.
#define TRAINBENCH_NCCL(name)                                                               \
  ([] {                                                                                     \
    static const auto function = reinterpret_cast<decltype(&(name))>(nccl_function(#name)); \
    return function;                                                                        \
  }())

void check_nccl(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  throw DeviceError(fmt::format("{}: {}; with +NCCL_DEBUG=WARN the rank's log says more", call,
                                TRAINBENCH_NCCL(ncclGetErrorString)(status)));
}

#define TRAINBENCH_NCCL_CHECKED(name, ...) check_nccl(TRAINBENCH_NCCL(name)(__VA_ARGS__), #name)

ncclUniqueId shared_id(Ranks& ranks) {
  ncclUniqueId id{};
  if (ranks.place().rank == 0) TRAINBENCH_NCCL_CHECKED(ncclGetUniqueId, &id);
  const std::string first = ranks.gather({id.internal, sizeof id.internal}).front();
  std::memcpy(id.internal, first.data(), sizeof id.internal);
  return id;
}

}  // namespace

Library nccl_library() {
  int code = 0;
  TRAINBENCH_NCCL_CHECKED(ncclGetVersion, &code);
  // From 2.9 on the code has five digits, and a sum can be captured in a graph.
  if (code < 20900) throw Unsupported("this NCCL is too old; install 2.9 or later");
  return {"NCCL", fmt::format("{}.{}.{}", code / 10000, code / 100 % 100, code % 100),
          library_path(nccl_function("ncclGetVersion"))};
}

NcclSum join_nccl(Ranks& ranks) {
  const RankPlace place = ranks.place();
  ncclComm_t joined = nullptr;
  TRAINBENCH_NCCL_CHECKED(ncclCommInitRank, &joined, place.count, shared_id(ranks), place.rank);
  const std::shared_ptr<ncclComm> communicator(joined, TRAINBENCH_NCCL(ncclCommDestroy));
  return [communicator](const float* values, float* sums, Index count, cudaStream_t stream) {
    TRAINBENCH_NCCL_CHECKED(ncclAllReduce, values, sums, count, ncclFloat32, ncclSum,
                            communicator.get(), stream);
  };
}

}  // namespace trainbench::gpu

#else

#include "system/platform.h"

namespace trainbench::gpu {
namespace {

const char* const built_without_nccl =
    platform.name == "windows"
        ? "NCCL does not exist for Windows; use one GPU, or WSL 2"
        : "built without NCCL; install its headers, name them with NCCL_ROOT, and build again";

}  // namespace

Library nccl_library() { throw Unsupported(built_without_nccl); }

NcclSum join_nccl(Ranks& /*ranks*/) { throw Unsupported(built_without_nccl); }

}  // namespace trainbench::gpu

#endif
