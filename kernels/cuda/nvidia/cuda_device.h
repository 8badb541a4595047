#pragma once

#include "kernels/cuda/device.h"

namespace trainbench::gpu {

// Makes this GPU the thread's own and creates its context; several ranks take one each, counted
// from it. Throws Unsupported with the cause and the fix.
void start_cuda(int device, Ranks& ranks = one_rank());

// The GPU that start_cuda() chose. With `graphs`, record() gives CUDA graphs.
std::unique_ptr<Device> make_cuda_device(bool graphs, Ranks& ranks = one_rank());

}  // namespace trainbench::gpu
