#include <Eigen/Core>

#include "kernels/eigen/conv_method.h"
#include "kernels/eigen/patches.h"

namespace trainbench::eigen {
namespace {

// Each tap is an element-wise product over all channels of a pixel.
class DepthwiseMethod final : public ConvMethod {
 public:
  DepthwiseMethod(const Conv& conv, ConvTensors& tensors)
      : conv_(conv), tensors_(tensors), all_lines_{0, conv.n * conv.h} {}

  void forward(Range output_pixels) override {
    // Line by line, so that the zeros are still in cache when the sums come.
    for_each_block(output_pixels, conv_.q(), [&](Range block) {
      rows(tensors_.y, block.begin, block.size()).setZero();
      for_each_stretch(conv_, block, all_lines_, [&](Stretch at) {
        for (Index i = 0; i < at.length; ++i) {
          rows(tensors_.y, at.output_pixel) +=
              rows(tensors_.x, at.input_pixel + i) * rows(tensors_.w, at.tap + i);
        }
      });
    });
  }

  void input_gradient(Range input_lines) override {
    rows(tensors_.dx, input_lines.begin * conv_.w, input_lines.size() * conv_.w).setZero();
    for_each_stretch(conv_, pixels_reaching(conv_, input_lines), input_lines, [&](Stretch at) {
      for (Index i = 0; i < at.length; ++i) {
        rows(tensors_.dx, at.input_pixel + i) +=
            rows(tensors_.dy, at.output_pixel) * rows(tensors_.w, at.tap + i);
      }
    });
  }

  void weight_gradient(const WeightGradientShare& share) override {
    const Range own = Range{0, conv_.c}.share(share.part, share.parts, cache_line_floats);
    const Index taps = conv_.r * conv_.s;
    const auto own_columns = [&](float* matrix) {
      return Columns(matrix + own.begin, own.size(), taps, Eigen::OuterStride<>(conv_.c));
    };
    own_columns(share.dw).setZero();
    // In short sums: a single one over all pixels would lose float32's precision.
    constexpr Index pixels_per_sum = 512;
    for_each_block(share.pixels, pixels_per_sum, [&](Range block) {
      Columns sums = own_columns(block_sums_.data());
      sums.setZero();
      for_each_stretch(conv_, block, all_lines_, [&](Stretch at) {
        for (Index i = 0; i < at.length; ++i) {
          sums.col(at.tap + i) +=
              rows(tensors_.dy, at.output_pixel).segment(own.begin, own.size()) *
              rows(tensors_.x, at.input_pixel + i).segment(own.begin, own.size());
        }
      });
      own_columns(share.dw) += sums;
    });
  }

  PlanFacts facts() const override { return {.kernel = "eigen arrays, depthwise, nhwc"}; }

 private:
  using Columns = Eigen::Map<Eigen::ArrayXXf, Eigen::Unaligned, Eigen::OuterStride<>>;

  // The channels of some pixels, or of some taps.
  Eigen::Map<Eigen::ArrayXf> rows(ChannelsLast& tensor, Index first, Index count = 1) const {
    return {tensor.data().data() + first * conv_.c, count * conv_.c};
  }

  Conv conv_;
  ConvTensors& tensors_;
  Range all_lines_;
  Buffer block_sums_ = Buffer(conv_.r * conv_.s * conv_.c);
};

}  // namespace

std::unique_ptr<ConvMethod> make_depthwise_method(const Conv& conv, ConvTensors& tensors) {
  return std::make_unique<DepthwiseMethod>(conv, tensors);
}

}  // namespace trainbench::eigen
