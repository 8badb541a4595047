// MS-MPI with one rank, since its mpiexec does not run under Wine.

#include <gmock/gmock.h>

#include "tests/support/graph_job.h"
#include "tests/support/need.h"
#include "tests/support/odd_graphs.h"
#include "tests/support/project.h"

namespace trainbench {
namespace {

// A worker joins MPI when its job has several ranks. With no launcher it finds itself alone there.
TEST(MsMpi, RunsAJobOnOneRank) {
  const std::filesystem::path workers = build_folder() / "libexec/trainbench";
  TRAINBENCH_NEED(exists(workers / "libtrainbench-mpi.dll"), "MS-MPI");
  Random random(7);
  GraphJob job(odd_graph(random), Math::f32);
  job.prepare(1);
  nlohmann::json file = nlohmann::json::parse(read_text(job.folder() / "job.json"));
  file["ranks"] = 2;
  write_atomically(job.folder() / "job.json", file.dump());
  const CommandResult result =
      run_command({{(workers / "worker-eigen-generic").string(), job.folder().string()}}, 300);
  ASSERT_EQ(result.exit_code, 0) << result.output << result.errors;
  EXPECT_THAT(result.output, Says("Microsoft MPI"));
  EXPECT_THAT(result.output, Says("msmpi.dll"));
  EXPECT_THAT(result.output, Says("\"ranks\":1"));
  EXPECT_EQ(job.fault_of_outputs(), "");
}

// The stand-in for mpiexec starts what follows the count.
TEST(MsMpi, ReachesARankThroughALauncherAndItsAgent) {
  const std::string launcher =
      '"' + (executable_path().parent_path() / "platform-child.exe").string() + "\" launch {ranks}";
  const BenchResult result =
      run_bench({"verify", "--backend", "eigen-generic", "--case", "allreduce:floats=9", "--ranks",
                 "1", "--launcher", launcher, "--format", "json"});
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_EQ(result.json()["results"].at(0)["status"], "ok");
}

}  // namespace
}  // namespace trainbench
