#pragma once

#include <memory>

namespace trainbench {

// While it lives, other measurements on this machine can see that one is going on, whoever runs it.
class Presence {
 public:
  Presence();
  ~Presence();
  bool has_company() const;

 private:
  struct Mark;
  std::unique_ptr<Mark> mark_;
};

}  // namespace trainbench
