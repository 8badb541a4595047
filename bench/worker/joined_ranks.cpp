#include "bench/worker/joined_ranks.h"

#include "bench/protocol/files.h"
#include "system/files.h"
#include "system/platform.h"
#include "system/shared_library.h"
#include "system/stopwatch.h"

namespace trainbench {

JoinedRanks::JoinedRanks(const std::filesystem::path& worker_folder)
    : collectives_(worker_folder / protocol::collectives) {
  const auto file =
      executable_path().parent_path() / (protocol::mpi_module + platform.module_suffix);
  // Global, for the plug-ins that an MPI loads.
  const SharedLibrary mpi(file.string(), SharedLibrary::Loading::global);
  const auto join = mpi.symbol<decltype(trainbench_join_mpi)>("trainbench_join_mpi");
  if (join == nullptr) {
    throw Unsupported((mpi ? file.string() + " is not trainbench's" : mpi.error()) +
                      "; install the MPI that trainbench was built with");
  }
  collectives_.increment();
  join(world_);
}

void JoinedRanks::sum(const float* values, float* sums, Index count) {
  collectives_.increment();
  const Stopwatch taken;
  world_.ranks->sum(values, sums, count);
  summing_seconds_ += taken.seconds();
}

std::vector<std::string> JoinedRanks::gather(const std::string& bytes) {
  collectives_.increment();
  return world_.ranks->gather(bytes);
}

void JoinedRanks::barrier() {
  collectives_.increment();
  world_.ranks->barrier();
}

}  // namespace trainbench
