#pragma once

#include <variant>

#include "kernels/cuda/device_code/convert.h"
#include "kernels/cuda/device_code/layer.h"
#include "kernels/cuda/device_code/loss.h"
#include "kernels/cuda/device_code/optimiser.h"

namespace trainbench::gpu {

// All the device code that is the project's own, each with its arguments.
using Kernel = std::variant<Convert, Activate, ActivateBackward, PreparePolicy, PoolAdvantages,
                            ActorLoss, CriticLoss, GatherSums, Restore, BeginStep, ClipAndAdam>;

}  // namespace trainbench::gpu
