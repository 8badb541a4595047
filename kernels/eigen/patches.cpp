#include "kernels/eigen/patches.h"

#include <algorithm>

#include "kernels/cpu/vector_loops.h"

namespace trainbench::eigen {

bool is_pointwise(const Conv& conv) {
  return conv.r == 1 && conv.s == 1 && conv.stride == Pair{1, 1} && conv.pad == Pair{0, 0};
}

void gather_patches(const Conv& conv, const float* images, Range output_pixels, float* patches) {
  const Index channels = conv.c / conv.groups;
  const Index patch = patch_floats(conv);
  float* filled = patches;
  for_each_stretch(conv, output_pixels, {0, conv.n * conv.h}, [&](Stretch at) {
    float* to = patches + (at.output_pixel - output_pixels.begin) * patch + at.tap * channels;
    std::fill(filled, to, 0.0F);
    filled = std::copy_n(images + at.input_pixel * channels, at.length * channels, to);
  });
  std::fill(filled, patches + output_pixels.size() * patch, 0.0F);
}

void scatter_patches(const Conv& conv, const float* patches, Range output_pixels, Range input_lines,
                     float* images) {
  const Index channels = conv.c / conv.groups;
  const Index patch = patch_floats(conv);
  for_each_stretch(conv, output_pixels, input_lines, [&](Stretch at) {
    add_to(images + at.input_pixel * channels,
           patches + (at.output_pixel - output_pixels.begin) * patch + at.tap * channels,
           at.length * channels);
  });
}

Range pixels_reaching(const Conv& conv, Range input_lines) {
  // How many output lines, over all images, have their filter's top above `line` less `reach`.
  const auto lines_above = [&](Index line, Index reach) {
    const Index row = line % conv.h;
    const Index below_padding = std::max<Index>(row + conv.pad.height - reach, 0);
    const Index within = row == 0 ? 0 : divide_up(below_padding, conv.stride.height);
    return line / conv.h * conv.p() + std::min(within, conv.p());
  };
  return {lines_above(input_lines.begin, conv.filter_span().height - 1) * conv.q(),
          lines_above(input_lines.end, 0) * conv.q()};
}

}  // namespace trainbench::eigen
