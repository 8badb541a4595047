#include "kernels/onednn/step.h"

#include "kernels/cpu/team.h"

namespace trainbench::onednn {

Step::Step(Queue& queue, const dnnl::primitive_desc_base& descriptor)
    : queue_(&queue), descriptor_(descriptor), primitive_(descriptor.get()) {
  const auto bytes = static_cast<Index>(layout(DNNL_ARG_SCRATCHPAD).get_size());
  if (bytes == 0) return;
  queue.scratchpad.resize(
      std::max<Index>(std::ssize(queue.scratchpad), divide_up(bytes, sizeof(float))));
  point(DNNL_ARG_SCRATCHPAD, queue.scratchpad.data());
}

Layout Step::layout(int argument) const {
  return descriptor_.query_md(dnnl::query::exec_arg_md, argument);
}

void Step::point(int argument, const void* data) {
  const auto found = arguments_.find(argument);
  if (found == arguments_.end()) {
    bind(argument, view(layout(argument), data));
  } else if (found->second.get_data_handle() != data) {
    found->second.set_data_handle(const_cast<void*>(data));
  }
}

void Step::run() {
  // A later step may have made the scratchpad grow, and move.
  if (arguments_.contains(DNNL_ARG_SCRATCHPAD)) {
    point(DNNL_ARG_SCRATCHPAD, queue_->scratchpad.data());
  }
  primitive_.execute(queue_->stream, arguments_);
  queue_->stream.wait();
}

Step reorder_step(Queue& queue, const dnnl::memory& from, const dnnl::memory& to) {
  Step step(queue, describe_reorder(from.get_desc(), to.get_desc()));
  step.bind(DNNL_ARG_FROM, from);
  step.bind(DNNL_ARG_TO, to);
  return step;
}

dnnl::memory converted(const dnnl::memory& from, const Layout& layout) {
  Queue queue;
  dnnl::memory to = allocate(layout);
  reorder_step(queue, from, to).run();
  return to;
}

std::string reference_warning(const std::string& kernel) {
  return "oneDNN fell back to its slow reference kernel " + kernel +
         "; ONEDNN_VERBOSE=dispatch shows why";
}

}  // namespace trainbench::onednn
