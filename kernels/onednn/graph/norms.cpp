#include "kernels/onednn/graph/operations.h"

namespace trainbench::onednn {
namespace {

// next = (1 - momentum) old + share batch
graph::Task running_statistic_task(const Storage* old, double momentum, const Storage* batch,
                                   double share, const Storage* next) {
  return {{batch}, [=] {
            for (std::size_t i = 0; i < old->bytes / sizeof(float); ++i) {
              next->floats()[i] = static_cast<float>((1 - momentum) * old->floats()[i] +
                                                     share * batch->floats()[i]);
            }
          }};
}

Layout as_rows(const Shape& shape) {
  return row_major({element_count(shape) / shape.back(), shape.back()});
}

}  // namespace

void GraphOperations::add(const Node& node, const graph::BatchNorm& norm) {
  ValueId y = node.outputs[0];
  const Layout layout = values_.layout_like(node.inputs[0], y);
  const Node* next = step().sole_reader(y);
  const auto* activate = next != nullptr ? next->as<graph::Activate>() : nullptr;
  bool with_relu = activate != nullptr && activate->function == graph::Function::relu;
  if (with_relu) {
    // The two passes' kernels must agree on how they note which ReLUs were on.
    const auto gradient =
        if_implemented([&] { return describe_batch_norm_gradient(layout, norm.epsilon, true); });
    with_relu = gradient && !names_reference(gradient->impl_info_str());
  }
  if (with_relu) {
    schedule().fuse(*next);
    relus_in_norms_.insert(next->layer);
    y = next->outputs[0];
  }
  const dnnl::primitive_desc descriptor = describe_batch_norm(layout, norm.epsilon, with_relu);
  const Layout channels = values_.dense(node.inputs[1]);
  const Kept& kept =
      kept_[node.layer] = {layout, values_.temporary(layout_of(descriptor, DNNL_ARG_WORKSPACE)),
                           values_.temporary(channels), values_.temporary(channels)};
  values_.add("norm", descriptor,
              {{DNNL_ARG_SRC, values_.input(node.inputs[0], layout)},
               {DNNL_ARG_SCALE, row_major(node.inputs[1])},
               {DNNL_ARG_SHIFT, row_major(node.inputs[2])},
               {DNNL_ARG_MEAN, kept.mean},
               {DNNL_ARG_VARIANCE, kept.variance},
               {DNNL_ARG_WORKSPACE, kept.workspace},
               {DNNL_ARG_DST, values_.output(y, layout)}});

  const Shape& shape = step().shape(y);
  const auto count = static_cast<double>(shape[0] * shape[2] * shape[3]);
  schedule().add(running_statistic_task(row_major(node.inputs[3]), norm.momentum, kept.mean,
                                        norm.momentum, schedule().output(node.outputs[1])));
  schedule().add(running_statistic_task(row_major(node.inputs[4]), norm.momentum, kept.variance,
                                        norm.momentum * count / (count - 1),
                                        schedule().output(node.outputs[2])));
}

void GraphOperations::add(const Node& node, const Gradient<graph::BatchNorm>& norm) {
  const Kept& kept = kept_.at(node.layer);
  add_norm_gradient(
      node, describe_batch_norm_gradient(kept.x, norm.epsilon, kept.workspace != nullptr), kept.x);
}

void GraphOperations::add(const Node& node, const graph::LayerNorm& norm) {
  const dnnl::primitive_desc descriptor =
      describe_layer_norm(as_rows(step().shape(node.inputs[0])), norm.epsilon);
  const Layout rows = layout_of(descriptor, DNNL_ARG_MEAN);
  const Kept& kept =
      kept_[node.layer] = {.mean = values_.temporary(rows), .variance = values_.temporary(rows)};
  values_.add("norm", descriptor,
              {{DNNL_ARG_SRC, row_major(node.inputs[0])},
               {DNNL_ARG_SCALE, row_major(node.inputs[1])},
               {DNNL_ARG_SHIFT, row_major(node.inputs[2])},
               {DNNL_ARG_MEAN, kept.mean},
               {DNNL_ARG_VARIANCE, kept.variance},
               {DNNL_ARG_DST, schedule().output(node.outputs[0])}});
}

void GraphOperations::add(const Node& node, const Gradient<graph::LayerNorm>& norm) {
  const ValueId x = node.inputs[1];
  add_norm_gradient(node, describe_layer_norm_gradient(as_rows(step().shape(x)), norm.epsilon),
                    values_.dense(x));
}

void GraphOperations::add_norm_gradient(const Node& node, const dnnl::primitive_desc& descriptor,
                                        const Layout& data) {
  const Kept& kept = kept_.at(node.layer);
  const Node& layer = step().nodes[node.layer];
  // Version 2 asks for the bias. Early releases of 3 do for a layer norm, and refuse a batch
  // norm's.
  const bool takes_bias = DNNL_VERSION_MAJOR < 3 || layer.as<graph::LayerNorm>() != nullptr;
  const Storage* dy = values_.input(node.inputs[0], data);
  const Storage* x = values_.input(node.inputs[1], data);
  values_.add("norm", descriptor,
              {{DNNL_ARG_DIFF_DST, dy},
               {DNNL_ARG_SRC, x},
               {DNNL_ARG_SCALE, row_major(node.inputs[2])},
               {DNNL_ARG_SHIFT, takes_bias ? row_major(layer.inputs[2]) : nullptr},
               {DNNL_ARG_MEAN, kept.mean},
               {DNNL_ARG_VARIANCE, kept.variance},
               {DNNL_ARG_WORKSPACE, kept.workspace},
               {DNNL_ARG_DIFF_SRC, values_.output_over(node.outputs[0], data, {dy})},
               {DNNL_ARG_DIFF_SCALE, schedule().output(node.outputs[1])},
               {DNNL_ARG_DIFF_SHIFT, schedule().output(node.outputs[2])}});
}

}  // namespace trainbench::onednn
