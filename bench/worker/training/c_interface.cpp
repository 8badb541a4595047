// The trainer as a shared library, so that a Python worker trains with the same simulator and loop
// as a native one, and only its framework's own time differs.

#include <stdexcept>

#include "bench/worker/training/trainer.h"

namespace trainbench {

// A foreign learner's calls. One that returns false has left the cause with the caller.
using InferCall = bool (*)(const float* observations, Index rows, float* policy, float* values);
using UpdateCall = bool (*)(const Minibatch* minibatch);
using WaitCall = bool (*)(double* transfer_seconds);

class ForeignLearner final : public Learner {
 public:
  ForeignLearner(InferCall infer, UpdateCall update, WaitCall wait)
      : infer_(infer), update_(update), wait_(wait) {}

  void infer(const float* observations, Index rows, float* policy, float* values) override {
    check(infer_(observations, rows, policy, values));
  }

  // A framework can be faster with both steps in one call, and the trainer leaves a minibatch
  // alone until it is applied.
  void gradient(const Minibatch& minibatch) override { minibatch_ = minibatch; }
  void apply() override { check(update_(&minibatch_)); }

  void wait() override { transfer_seconds(); }

  double transfer_seconds() override {
    double seconds = 0;
    check(wait_(&seconds));
    return seconds;
  }

  Tensors parameters() override { throw std::logic_error("the caller holds the parameters"); }

 private:
  static void check(bool succeeded) {
    if (!succeeded) throw std::runtime_error("a call of the learner failed");
  }

  InferCall infer_;
  UpdateCall update_;
  WaitCall wait_;
  Minibatch minibatch_;
};

struct ForeignTraining {
  ForeignLearner learner;
  Trainer trainer;

  ForeignTraining(ForeignLearner calls, Index batch, std::uint64_t seed)
      : learner(std::move(calls)), trainer(learner, batch, seed) {}
};

#pragma GCC visibility push(default)
extern "C" {

// Null on failure. A training lasts as long as its worker.
ForeignTraining* trainbench_begin(InferCall infer, UpdateCall update, WaitCall wait, Index batch,
                                  std::uint64_t seed) {
  try {
    return new ForeignTraining({infer, update, wait}, batch, seed);
  } catch (const std::exception&) {
    return nullptr;
  }
}

bool trainbench_train_buffer(ForeignTraining* training, const float* log_std,
                             BufferReport* report) {
  try {
    *report = training->trainer.train_buffer(log_std);
    return true;
  } catch (const std::exception&) {
    return false;
  }
}
}
#pragma GCC visibility pop

}  // namespace trainbench
