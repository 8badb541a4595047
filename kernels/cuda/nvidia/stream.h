#pragma once

#include "kernels/cuda/device.h"
#include "kernels/cuda/nvidia/status.h"

namespace trainbench::gpu {

using Event = Owned<cudaEvent_t, cudaEventDestroy>;

// Throws Unsupported if there is too little.
std::shared_ptr<void> allocate_cuda(std::size_t bytes, Memory memory);

// A stream with a cuBLAS handle of its own: products that overlap must not share a workspace, and
// moving a handle to another stream drops the one that it was given.
class Stream {
 public:
  Stream();

  cudaStream_t get() const { return stream_.get(); }
  void multiply(const Product& product) const;
  // Later work here waits for all that `other` has queued so far.
  void follow(const Stream& other) const;
  // What `work` queues here, and on streams that follow and are followed, as a graph.
  Work capture(const Work& work) const;
  std::unique_ptr<Stopwatch> stopwatch() const;

 private:
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Event reached_;
  std::shared_ptr<void> workspace_;
  Owned<cublasHandle_t, cublasDestroy> blas_;
};

}  // namespace trainbench::gpu
