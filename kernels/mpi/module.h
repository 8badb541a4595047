#pragma once

// MPI is in a module that a worker loads only to join other ranks. So a machine without the library
// loses only --ranks.

#include <memory>

#include "kernels/backend.h"

namespace trainbench {

struct MpiWorld {
  std::unique_ptr<Ranks> ranks;  // ends MPI when it is destroyed
  Library library;
};

// Starts MPI, once in a process, and waits for the other ranks.
extern "C" void trainbench_join_mpi(MpiWorld& world);

}  // namespace trainbench
