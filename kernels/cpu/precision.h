#pragma once

#include "kernels/backend.h"

namespace trainbench {

inline void refuse_tf32(Math math) {
  if (math == Math::tf32) throw Unsupported("tf32 is a GPU format");
}

inline void require_f32(Math math) {
  refuse_tf32(math);
  if (math != Math::f32) throw Unsupported("computes this workload in f32 only");
}

}  // namespace trainbench
