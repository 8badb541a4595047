#include "bench/measure/other_precisions.h"

#include <algorithm>

namespace trainbench {
namespace {

bool runs_on_gpu(const SelectedBackend& backend) {
  return backend.status == Status::ok && backend.is_gpu();
}

}  // namespace

std::vector<SelectedCase> with_other_precisions(const std::vector<SelectedCase>& cases,
                                                const std::vector<SelectedBackend>& backends) {
  std::vector<SelectedCase> all = cases;
  if (std::ranges::none_of(backends, runs_on_gpu)) return all;
  for (const SelectedCase& selected : cases) {
    if (reduced_bytes(selected.the_case)) continue;
    for (const Math math : {Math::tf32, Math::bf16}) {
      SelectedCase& other = all.emplace_back(selected);
      other.the_case.math = math;
      other.named = false;
      other.asked_for = spell(selected.the_case);
    }
  }
  return all;
}

bool takes_part(const SelectedBackend& backend, const SelectedCase& selected) {
  return selected.asked_for.empty() || runs_on_gpu(backend) ||
         (selected.on_cpus_too && backend.status == Status::ok);
}

}  // namespace trainbench
