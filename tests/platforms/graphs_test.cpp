// Any graph on every native back end that this machine can run, on every platform.

#include <gmock/gmock.h>

#include "tests/support/graph_job.h"
#include "tests/support/odd_graphs.h"

namespace trainbench {
namespace {

void expect_right(const graph::Graph& graph, Random& random) {
  for (const Math math : {Math::f32, Math::bf16}) {
    const std::vector<std::string> backends = backends_for_graphs(math);
    if (backends.empty()) continue;
    GraphJob job(graph, math);
    for (const std::string& backend : backends) {
      // Three threads also on two cores: work must divide unevenly too.
      const int threads = random.below(2) == 0 ? 1 : 3;
      EXPECT_EQ(job.fault_on(backend, threads), "") << backend << " on " << threads;
    }
  }
}

TEST(GraphBackends, RunOddGraphs) {
  Random random(2025);
  for (int i = 0; i < 40; ++i) {
    SCOPED_TRACE(i);
    expect_right(odd_graph(random), random);
  }
}

TEST(GraphBackends, RunEachOperationAlone) {
  Random random(2026);
  for (const auto& [name, graph] : single_operation_graphs(random)) {
    SCOPED_TRACE(name);
    expect_right(graph, random);
  }
}

}  // namespace
}  // namespace trainbench
