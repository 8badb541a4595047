#include "bench/measure/environment.h"

namespace trainbench {

Environment worker_variables(const Contender& contender, int threads, const Cpu& cpu) {
  Environment variables = contender.variables;
  variables.insert({{"OMP_NUM_THREADS", std::to_string(threads)},
                    {"MKL_NUM_THREADS", std::to_string(threads)},
                    {"OMP_DYNAMIC", "false"},
                    {"OMP_PROC_BIND", threads <= std::ssize(cpu.allowed) ? "true" : "false"}});
  return variables;
}

Environment inherited_environment() {
  Environment environment = current_environment();
  // These would set Google Benchmark's flags, or choose another back end.
  std::erase_if(environment, [](const auto& variable) {
    return variable.first.starts_with("BENCHMARK_") || variable.first == "TRAINBENCH_VARIANT";
  });
  return environment;
}

Environment worker_environment(const Contender& contender, int threads, const Cpu& cpu) {
  Environment environment = worker_variables(contender, threads, cpu);
  environment.merge(inherited_environment());
  return environment;
}

}  // namespace trainbench
