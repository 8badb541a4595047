// A few pixels of one vector of channels stay in registers while the taps go by.

#include "kernels/cpu/buffer.h"
#include "kernels/cpu/vector_loops.h"
#include "kernels/fused/conv/axis_runs.h"
#include "kernels/fused/conv/methods.h"
#include "kernels/fused/simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/fused/conv/depthwise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/fused/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trainbench::fused::HWY_NAMESPACE {

// A rectangle of a result's pixels, and their taps. All steps are in floats.
struct TapSweep {
  float* result;
  float* source;
  float* filter;
  Index pixels, result_step, source_step;  // from pixel to pixel
  Index lines, result_line_step, source_line_step;
  Index rows, source_row_step, filter_row_step;
  Index columns, source_column_step, filter_column_step;

  void next_line() {
    --lines;
    result += result_line_step;
    source += source_line_step;
  }
  void skip(Index count) {
    pixels -= count;
    result += count * result_step;
    source += count * source_step;
  }
};

// A tap meets a pixel: the pixel's sum grows or, `for_filter`, the tap's.
template <bool for_filter, class Lanes>
HWY_INLINE void meet(Lanes x, Lanes& tap, Lanes& held) {
  if constexpr (for_filter) {
    tap = hn::MulAdd(x, held, tap);
  } else {
    held = hn::MulAdd(x, tap, held);
  }
}

// Sets the result or, `for_filter`, reads it and adds to the filter. Without a `stride` it takes
// any taps one by one. With one, it takes a row of `together` neighbours, whose loads the pixels
// share.
template <bool for_filter, int pixels, int together, int stride, class Tag>
HWY_INLINE void sweep_block(Tag tag, const TapSweep& sweep, Index channel) {
  float* result = sweep.result + channel;
  hn::Vec<Tag> held[pixels];
#pragma GCC unroll 8
  for (int i = 0; i < pixels; ++i) {
    held[i] = for_filter ? hn::LoadU(tag, result + i * sweep.result_step) : hn::Zero(tag);
  }
  constexpr int spacing = std::max(stride, 1);
  const Index step = stride > 0 ? sweep.source_column_step : sweep.source_step;
  const Index columns = together > 1 ? together : sweep.columns;
  for (Index row = 0; row < sweep.rows; ++row) {
    for (Index column = 0; column < columns; column += together) {
      const float* source =
          sweep.source + channel + row * sweep.source_row_step + column * sweep.source_column_step;
      float* filter =
          sweep.filter + channel + row * sweep.filter_row_step + column * sweep.filter_column_step;
      hn::Vec<Tag> taps[together];
#pragma GCC unroll 8
      for (int i = 0; i < together; ++i)
        taps[i] = hn::LoadU(tag, filter + i * sweep.filter_column_step);
#pragma GCC unroll 32
      for (int at = 0; at < (pixels - 1) * spacing + together; ++at) {
        const auto x = hn::LoadU(tag, source);
        source += step;
#pragma GCC unroll 8
        for (int i = 0; i < together; ++i) {
          const int pixel = (at - i) / spacing;
          if (at >= i && (at - i) % spacing == 0 && pixel < pixels)
            meet<for_filter>(x, taps[i], held[pixel]);
        }
      }
      if constexpr (!for_filter) continue;
#pragma GCC unroll 8
      for (int i = 0; i < together; ++i)
        hn::StoreU(taps[i], tag, filter + i * sweep.filter_column_step);
    }
  }
  if constexpr (for_filter) return;
#pragma GCC unroll 8
  for (int i = 0; i < pixels; ++i) hn::StoreU(held[i], tag, result + i * sweep.result_step);
}

// The CPU does not foresee a block's strides. So each vector of channels fetches its share of the
// block below, in the order of the addresses.
template <int pixels, int stride>
HWY_INLINE void prefetch_below(const TapSweep& sweep, Index channel) {
  const float* result = sweep.result + sweep.result_line_step + pixels * channel;
  const float* source = sweep.source + sweep.source_line_step +
                        (sweep.rows - 1) * sweep.source_row_step + 2 * sweep.source_column_step +
                        channel * pixels * stride;
  for (Index at = 0; at < pixels * lanes; at += cache_line_floats) hwy::Prefetch(result + at);
  for (int row = 0; row < stride; ++row, source -= sweep.source_row_step) {
    for (Index at = 0; at < pixels * lanes * stride; at += cache_line_floats)
      hwy::Prefetch(source + at);
  }
}

// Does as many strips of this width as there are, and returns what is left. Down a strip, the rows
// that two lines share are still in the first-level cache.
template <bool for_filter, int pixels, int together = 1, int stride = 0, class Tag = Floats>
HWY_NOINLINE TapSweep sweep_strips(TapSweep sweep, Range channels) {
  for (; sweep.pixels >= pixels; sweep.skip(pixels)) {
    for (TapSweep strip = sweep; strip.lines > 0; strip.next_line()) {
      for (Index at = channels.begin; at < channels.end; at += hn::MaxLanes(Tag())) {
        if constexpr (pixels > 1) prefetch_below<pixels, std::max(stride, 1)>(strip, at);
        sweep_block<for_filter, pixels, together, stride>(Tag(), strip, at);
      }
    }
  }
  return sweep;
}

template <bool for_filter, int together, int stride>
void sweep_if_neighbours(TapSweep& sweep, Range channels) {
  if (sweep.columns != together || sweep.source_step != stride * sweep.source_column_step) return;
  sweep = sweep_strips<for_filter, 8, together, stride>(sweep, channels);
  sweep = sweep_strips<for_filter, 2, together, stride>(sweep, channels);
}

// Takes as many channels off the end as fill tags, and no whole vector.
template <bool for_filter, class Tag>
void sweep_spare_channels(Tag /*tag*/, const TapSweep& sweep, Range& channels) {
  constexpr Index width = hn::MaxLanes(Tag());
  const Range spare{channels.end - channels.size() % lanes / width * width, channels.end};
  if (!spare.empty()) sweep_strips<for_filter, 1, 1, 0, Tag>(sweep, spare);
  channels.end = spare.begin;
}

template <bool for_filter>
void sweep_pixels(TapSweep sweep, Range channels) {
  sweep_spare_channels<for_filter>(hn::CappedTag<float, 4>(), sweep, channels);
  sweep_spare_channels<for_filter>(hn::CappedTag<float, 1>(), sweep, channels);
  sweep_if_neighbours<for_filter, 3, 1>(sweep, channels);
  sweep_if_neighbours<for_filter, 3, 2>(sweep, channels);
  sweep_if_neighbours<for_filter, 5, 1>(sweep, channels);
  if (sweep.pixels >= 8) sweep = sweep_strips<for_filter, 8>(sweep, channels);
  if (sweep.pixels >= 3) sweep = sweep_strips<for_filter, 3>(sweep, channels);
  if (sweep.pixels > 0) sweep_strips<for_filter, 1>(sweep, channels);
}

class DepthwiseMethod final : public products::ConvMethod {
 public:
  explicit DepthwiseMethod(const Conv& conv)
      : conv_(conv),
        forward_{axis_runs(conv, false), {conv.p(), conv.q()}, {conv.h, conv.w}},
        backward_{axis_runs(conv, true), {conv.h, conv.w}, {conv.p(), conv.q()}} {}

  Index scratch_floats() const override { return conv_.r * conv_.s * conv_.c; }

  void forward(const products::ConvOperands& operands, products::Share share,
               const products::AfterBlock& after) const override {
    write(forward_, operands.y, operands.x, operands.w, share, after);
  }

  void input_gradient(const products::ConvOperands& operands, products::Share share,
                      const products::AfterBlock& after) const override {
    write(backward_, operands.x, operands.y, operands.w, share, after);
  }

  void weight_gradient(const products::ConvOperands& operands,
                       products::Share share) const override {
    const Range own = share.of_channels(conv_.c, cache_line_floats);
    if (own.empty()) return;
    for (Index at = own.begin; at < scratch_floats(); at += conv_.c) {
      std::fill_n(operands.w + at, own.size(), 0.0F);
    }
    // In short sums: a single one over all pixels would lose float32's precision.
    products::for_each_band(
        share.of_pixels(conv_.n * conv_.p()), conv_.p(), band_lines, [&](Range band) {
          std::fill_n(operands.scratch, scratch_floats(), 0.0F);
          sweep_band<true>(forward_, band, operands.y, operands.x, operands.scratch, own);
          for (Index at = own.begin; at < scratch_floats(); at += conv_.c) {
            add_to(operands.w + at, operands.scratch + at, own.size());
          }
        });
  }

  PlanFacts facts() const override { return {.kernel = "fused depthwise, nhwc"}; }

 private:
  static constexpr Index band_lines = 14;

  struct Direction {
    AxisRuns runs;
    Pair result;
    Pair source;
  };

  void write(const Direction& direction, float* result, float* source, float* filter,
             products::Share share, const products::AfterBlock& after) const {
    const Pair size = direction.result;
    products::for_each_band(
        share.of_all(conv_.n * size.height), size.height, band_lines, [&](Range band) {
          sweep_band<false>(direction, band, result, source, filter, {0, conv_.c});
          after({band.begin * size.width, band.end * size.width}, {0, conv_.c});
        });
  }

  template <bool for_filter>
  void sweep_band(const Direction& direction, Range band, float* result, float* source,
                  float* filter, Range channels) const {
    const Index c = conv_.c;
    const Index image = band.begin / direction.result.height;
    const Index top = image * direction.result.height;
    const Index result_line = direction.result.width * c;
    const Index source_line = direction.source.width * c;
    for (const AxisRun& down : direction.runs.lines) {
      const Range own = down.results.within({band.begin - top, band.end - top});
      if (own.empty()) continue;
      const Index source_top =
          image * direction.source.height + down.sources.first + own.begin * down.source_step;
      for (const AxisRun& across : direction.runs.columns) {
        sweep_pixels<for_filter>(
            {.result =
                 result + (top + down.results[own.begin]) * result_line + across.results.first * c,
             .source = source + source_top * source_line + across.sources.first * c,
             .filter = filter + (down.taps.first * conv_.s + across.taps.first) * c,
             .pixels = across.results.count,
             .result_step = across.results.step * c,
             .source_step = across.source_step * c,
             .lines = own.size(),
             .result_line_step = down.results.step * result_line,
             .source_line_step = down.source_step * source_line,
             .rows = down.taps.count,
             .source_row_step = down.sources.step * source_line,
             .filter_row_step = down.taps.step * conv_.s * c,
             .columns = across.taps.count,
             .source_column_step = across.sources.step * c,
             .filter_column_step = across.taps.step * c},
            channels);
      }
    }
  }

  Conv conv_;
  Direction forward_;
  Direction backward_;
};

std::unique_ptr<products::ConvMethod> depthwise_method(const Conv& conv) {
  return std::make_unique<DepthwiseMethod>(conv);
}

}  // namespace trainbench::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trainbench::fused {

HWY_EXPORT(depthwise_method);

std::unique_ptr<products::ConvMethod> make_depthwise_method(const Conv& conv) {
  return HWY_DYNAMIC_DISPATCH(depthwise_method)(conv);
}

}  // namespace trainbench::fused
#endif
