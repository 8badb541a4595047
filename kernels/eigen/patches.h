#pragma once

// Im2col and its reverse, on the channels-last images of one group. A "pixel" counts positions
// through all images, and a "line" counts their rows. An output pixel's patch is [r, s, channels].

#include "kernels/cpu/team.h"
#include "workloads/conv/conv.h"

namespace trainbench::eigen {

inline Index patch_floats(const Conv& conv) { return conv.r * conv.s * (conv.c / conv.groups); }

// Whether the images already are the matrix of patches.
bool is_pointwise(const Conv& conv);

void gather_patches(const Conv& conv, const float* images, Range output_pixels, float* patches);

// Adds each patch to the place it came from, but only within `input_lines`. Threads that own
// different lines therefore never write the same float.
void scatter_patches(const Conv& conv, const float* patches, Range output_pixels, Range input_lines,
                     float* images);

// The output pixels whose patches may reach into these lines.
Range pixels_reaching(const Conv& conv, Range input_lines);

}  // namespace trainbench::eigen
