#include <mpi.h>

#include <array>
#include <climits>
#include <numeric>

#include "kernels/mpi/module.h"

namespace trainbench {
namespace {

void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw std::runtime_error(std::string(call) + ": " + text.data());
}

#define TRAINBENCH_MPI(function, ...) check_mpi(function(__VA_ARGS__), #function)

class MpiRanks final : public Ranks {
 public:
  MpiRanks() {
    int granted = 0;
    TRAINBENCH_MPI(MPI_Init_thread, nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    TRAINBENCH_MPI(MPI_Comm_set_errhandler, MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    TRAINBENCH_MPI(MPI_Comm_rank, MPI_COMM_WORLD, &place_.rank);
    TRAINBENCH_MPI(MPI_Comm_size, MPI_COMM_WORLD, &place_.count);
    MPI_Comm host = MPI_COMM_NULL;
    TRAINBENCH_MPI(MPI_Comm_split_type, MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place_.rank,
                   MPI_INFO_NULL, &host);
    TRAINBENCH_MPI(MPI_Comm_rank, host, &place_.local_rank);
    TRAINBENCH_MPI(MPI_Comm_size, host, &place_.local_count);
    TRAINBENCH_MPI(MPI_Comm_free, &host);
    // Connections are made on first use. A rank is suspended after a later barrier, and must not
    // then hold a message that still waits for its connection.
    barrier();
  }
  ~MpiRanks() override { MPI_Finalize(); }
  MpiRanks(const MpiRanks&) = delete;
  MpiRanks& operator=(const MpiRanks&) = delete;

  RankPlace place() const override { return place_; }

  void sum(const float* values, float* sums, Index count) override {
    for (Index at = 0; at < count; at += INT_MAX) {
      TRAINBENCH_MPI(MPI_Allreduce, values == sums ? MPI_IN_PLACE : values + at, sums + at,
                     static_cast<int>(std::min<Index>(count - at, INT_MAX)), MPI_FLOAT, MPI_SUM,
                     MPI_COMM_WORLD);
    }
  }

  std::vector<std::string> gather(const std::string& bytes) override {
    const auto size = static_cast<int>(bytes.size());
    std::vector<int> sizes(place_.count);
    TRAINBENCH_MPI(MPI_Allgather, &size, 1, MPI_INT, sizes.data(), 1, MPI_INT, MPI_COMM_WORLD);
    std::vector<int> starts(place_.count + 1);
    std::partial_sum(sizes.begin(), sizes.end(), starts.begin() + 1);
    std::string all(starts.back(), '\0');
    TRAINBENCH_MPI(MPI_Allgatherv, bytes.data(), size, MPI_BYTE, all.data(), sizes.data(),
                   starts.data(), MPI_BYTE, MPI_COMM_WORLD);
    std::vector<std::string> each;
    for (int rank = 0; rank < place_.count; ++rank) {
      each.push_back(all.substr(starts[rank], sizes[rank]));
    }
    return each;
  }

  void barrier() override { TRAINBENCH_MPI(MPI_Barrier, MPI_COMM_WORLD); }

 private:
  RankPlace place_;
};

Library mpi_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  TRAINBENCH_MPI(MPI_Get_library_version, text.data(), &length);
  // "Open MPI v5.0.8, package: ..." or "MPICH Version:\t4.0.2\n..."
  std::string version = text.data();
  version.resize(std::min(version.find_first_of(",\n"), version.size()));
  std::ranges::replace(version, '\t', ' ');
  return {"MPI", version, library_path(reinterpret_cast<const void*>(&MPI_Get_library_version))};
}

}  // namespace

void trainbench_join_mpi(MpiWorld& world) { world = {std::make_unique<MpiRanks>(), mpi_library()}; }

}  // namespace trainbench
