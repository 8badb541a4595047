#pragma once

#include <set>
#include <string>
#include <vector>

#include "reports/run/run.h"

namespace trainbench {

// What --name SHORT=BACKEND gave.
class NamedBackends {
 public:
  // Throws InputError.
  void add(const std::string& text);

  // As they were typed, in the order given.
  const std::vector<std::string>& backends() const { return backends_; }
  // The back end that has this short name, or else the text itself. No short name hides a back end
  // of this build, or a group.
  std::string resolved(const std::string& text) const;
  // The values of --backend, with a value of its own for each short name in them.
  std::vector<std::string> resolved(const std::vector<std::string>& lists) const;

  // Puts them into `names`, in the place of any that they contradict. Throws InputError if one
  // names none of `labels`, or is itself one of the others.
  void add_to(ShortNames& names, const std::set<std::string>& labels) const;
  // The same for saved runs, whose back ends are the labels.
  void add_to(std::vector<Run>& runs) const;

 private:
  std::vector<std::string> backends_;
  ShortNames names_;
};

}  // namespace trainbench
