#pragma once

#include <functional>
#include <string>

#include "kernels/ranks.h"

namespace trainbench::gpu {

// The GPU of a rank that sees `visible` of them, counted from --device. Throws Unsupported.
int gpu_of_rank(int first, int visible, const RankPlace& place);

// `claim` takes this rank's GPU and returns what identifies it, or throws. Unless every rank got a
// GPU of its own, every rank throws Unsupported: one that went on alone would wait for ever.
void claim_gpus(Ranks& ranks, const std::function<std::string()>& claim);

}  // namespace trainbench::gpu
