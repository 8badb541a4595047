#include "kernels/cpu/precision.h"
#include "kernels/cpu/vector_loops.h"
#include "kernels/eigen/channels_last.h"
#include "kernels/eigen/context.h"
#include "kernels/eigen/multiply.h"
#include "kernels/eigen/patches.h"

namespace trainbench::eigen {
namespace {

// Patches of about 256 KiB stay in cache until the product reads them. But Eigen packs the filters
// anew for each block, which needs some hundred pixels to pay off.
Index choose_block_pixels(const Conv& conv) {
  constexpr Index block_floats = 65'536;
  constexpr Index least_pixels = 256;
  const Index widest = std::max(patch_floats(conv), conv.k / conv.groups);
  return std::min(std::max(block_floats / widest, least_pixels), conv.n * conv.p() * conv.q());
}

// Threads that split the weight gradient by pixels each need a copy of it, to be summed. That is
// worth it only with many pixels for each; the rest of the team splits the filters.
int choose_pixel_parts(Index pixels, int team) {
  constexpr Index least_pixels = 512;
  int parts = team;
  while (parts > 1 && (team % parts != 0 || pixels / parts < least_pixels)) --parts;
  return parts;
}

// Blocked im2col and GEMM. All passes read and write the same channels-last layouts, so training
// would convert nothing between steps.
class ConvPlan final : public Plan {
 public:
  ConvPlan(const Conv& conv, const Tensors& inputs, int threads)
      : conv_(conv),
        pixels_(conv.n * conv.p() * conv.q()),
        patch_(patch_floats(conv)),
        filters_(conv.k / conv.groups),
        block_pixels_(choose_block_pixels(conv)),
        team_(threads_worth(conv.flops(), threads)),
        pixel_parts_(choose_pixel_parts(pixels_, team_)),
        patches_(team_, Buffer(is_pointwise(conv) ? 0 : block_pixels_ * patch_)) {
    if (inputs.contains("x")) x_ = {inputs.at("x"), conv.groups};
    if (inputs.contains("w")) w_ = {inputs.at("w"), 1};
    if (inputs.contains("dy")) dy_ = {inputs.at("dy"), conv.groups};
    if (conv.runs(Pass::forward)) y_ = {conv.y_shape(), conv.groups};
    if (conv.runs(Pass::input_gradient)) dx_ = {conv.x_shape(), conv.groups};
    if (conv.runs(Pass::weight_gradient)) {
      dw_ = {conv.w_shape(), 1};
      partial_dw_.resize(pixel_parts_ - 1, dw_.data());
    }
  }

  void run() override {
    const LibraryThreads limit(1);
    if (conv_.runs(Pass::forward)) run_pass(&ConvPlan::forward);
    if (conv_.runs(Pass::input_gradient)) run_pass(&ConvPlan::input_gradient);
    if (conv_.runs(Pass::weight_gradient)) run_pass(&ConvPlan::weight_gradient);
    if (!partial_dw_.empty()) run_team(team_, [&](int member) { sum_partial_dw(member); });
  }

  void poison_outputs() override {
    for (ChannelsLast* output : {&y_, &dx_, &dw_}) poison(output->data());
  }

  Tensors outputs() override {
    Tensors tensors;
    if (conv_.runs(Pass::forward)) tensors["y"] = y_.to_plain();
    if (conv_.runs(Pass::input_gradient)) tensors["dx"] = dx_.to_plain();
    if (conv_.runs(Pass::weight_gradient)) tensors["dw"] = dw_.to_plain();
    return tensors;
  }

  PlanFacts facts() const override {
    return {.kernel = is_pointwise(conv_) ? "eigen product, nhwc" : "im2col + eigen product, nhwc",
            .details = {{"block_pixels", block_pixels_}, {"threads_used", Index{team_}}}};
  }

 private:
  void run_pass(void (ConvPlan::*pass)(int, Index)) {
    run_team(team_, [&](int member) {
      for (Index group = 0; group < conv_.groups; ++group) (this->*pass)(member, group);
    });
  }

  Operand filters(Index group) { return {&w_.data()[group * filters_ * patch_], filters_, patch_}; }
  Operand output_gradient(Index group) { return {dy_.group(group), pixels_, filters_}; }

  Operand patches(int member, Index group, Range block) {
    if (is_pointwise(conv_)) return Operand{x_.group(group), pixels_, patch_}.row_range(block);
    gather_patches(conv_, x_.group(group), block, patches_[member].data());
    return {patches_[member].data(), block.size(), patch_};
  }

  void forward(int member, Index group) {
    for_each_block(Range{0, pixels_}.share(member, team_), block_pixels_, [&](Range block) {
      multiply(patches(member, group, block), filters(group).transpose(),
               {y_.group(group) + block.begin * filters_, filters_});
    });
  }

  void input_gradient(int member, Index group) {
    const Range lines = Range{0, conv_.n * conv_.h}.share(member, team_);
    if (lines.empty()) return;
    const bool direct = is_pointwise(conv_);
    float* dx = dx_.group(group);
    const Index line_floats = conv_.w * (conv_.c / conv_.groups);
    if (!direct) std::fill(dx + lines.begin * line_floats, dx + lines.end * line_floats, 0.0F);
    for_each_block(pixels_reaching(conv_, lines), block_pixels_, [&](Range block) {
      float* result = direct ? dx + block.begin * patch_ : patches_[member].data();
      multiply(output_gradient(group).row_range(block), filters(group), {result, patch_});
      if (!direct) scatter_patches(conv_, result, block, lines, dx);
    });
  }

  void weight_gradient(int member, Index group) {
    const int part = member % pixel_parts_;
    const Range pixels = Range{0, pixels_}.share(part, pixel_parts_);
    // Rotated by the group, so that groups of a single filter do not all fall to one thread.
    const int filter_parts = team_ / pixel_parts_;
    const Range own =
        Range{0, filters_}.share((member / pixel_parts_ + group) % filter_parts, filter_parts);
    if (own.empty()) return;
    Buffer& dw = part == 0 ? dw_.data() : partial_dw_[part - 1];
    for_each_block(pixels, block_pixels_, [&](Range block) {
      multiply(output_gradient(group).row_range(block).column_range(own).transpose(),
               patches(member, group, block),
               {&dw[(group * filters_ + own.begin) * patch_], patch_, block.begin != pixels.begin});
    });
  }

  void sum_partial_dw(int member) {
    const Range slice = Range{0, conv_.k * patch_}.share(member, team_, cache_line_floats);
    for (const Buffer& partial : partial_dw_) {
      add_to(dw_.data().data() + slice.begin, partial.data() + slice.begin, slice.size());
    }
  }

  Conv conv_;
  Index pixels_;   // of the output
  Index patch_;    // floats
  Index filters_;  // in a group
  Index block_pixels_;
  int team_;
  int pixel_parts_;
  std::vector<Buffer> patches_;  // by team member
  std::vector<Buffer> partial_dw_;
  ChannelsLast x_, w_, dy_, y_, dx_, dw_;
};

}  // namespace

std::unique_ptr<Plan> plan_problem(Context& context, const Conv& conv, const Case& one,
                                   const Tensors& inputs) {
  require_f32(one.math);
  return std::make_unique<ConvPlan>(conv, inputs, context.threads);
}

}  // namespace trainbench::eigen
