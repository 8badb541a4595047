#include "kernels/eigen/patches.h"

#include <algorithm>

#include "kernels/cpu/vector_loops.h"

namespace trainbench::eigen {
namespace {

// Calls visit(patch_offset, image_offset, floats) for each stretch that is contiguous in both the
// patches and the images, and lies within `lines`. What it leaves out is padding or other lines.
template <class Visit>
void for_each_stretch(const Conv& conv, Range pixels, Range lines, Visit visit) {
  const Index channels = conv.c / conv.groups;
  const Index p = conv.p();
  const Index q = conv.q();
  const Index patch = patch_floats(conv);
  // Without dilation, the taps of one filter row are neighbours in the image.
  const Index taps = conv.dilation.width == 1 ? conv.s : 1;
  for (Index output_line = pixels.begin / q; output_line * q < pixels.end; ++output_line) {
    const Index first_line = output_line / p * conv.h;
    const Range allowed = lines.within({first_line, first_line + conv.h});
    const Index top = first_line + output_line % p * conv.stride.height - conv.pad.height;
    const Range line_pixels = pixels.within({output_line * q, (output_line + 1) * q});
    for (Index pixel = line_pixels.begin; pixel < line_pixels.end; ++pixel) {
      const Index left = (pixel - output_line * q) * conv.stride.width - conv.pad.width;
      for (Index r = 0; r < conv.r; ++r) {
        const Index line = top + r * conv.dilation.height;
        if (line < allowed.begin || line >= allowed.end) continue;
        for (Index s = 0; s < conv.s; s += taps) {
          const Index start = left + s * conv.dilation.width;
          const Range columns = Range{start, start + taps}.within({0, conv.w});
          if (columns.empty()) continue;
          const Index tap = r * conv.s + s + columns.begin - start;
          visit((pixel - pixels.begin) * patch + tap * channels,
                (line * conv.w + columns.begin) * channels, columns.size() * channels);
        }
      }
    }
  }
}

}  // namespace

bool is_pointwise(const Conv& conv) {
  return conv.r == 1 && conv.s == 1 && conv.stride == Pair{1, 1} && conv.pad == Pair{0, 0};
}

void gather_patches(const Conv& conv, const float* images, Range output_pixels, float* patches) {
  Index filled = 0;
  for_each_stretch(conv, output_pixels, {0, conv.n * conv.h},
                   [&](Index to, Index from, Index floats) {
                     std::fill(patches + filled, patches + to, 0.0F);
                     std::copy_n(images + from, floats, patches + to);
                     filled = to + floats;
                   });
  std::fill(patches + filled, patches + output_pixels.size() * patch_floats(conv), 0.0F);
}

void scatter_patches(const Conv& conv, const float* patches, Range output_pixels, Range input_lines,
                     float* images) {
  for_each_stretch(conv, output_pixels, input_lines, [&](Index from, Index to, Index floats) {
    add_to(images + to, patches + from, floats);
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
