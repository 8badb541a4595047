#include "bench/advise/advice.h"

#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "reports/formats/formats.h"
#include "reports/run/run_json.h"
#include "tests/support/faulty.h"
#include "tests/support/required_support.h"

namespace trainbench {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::vector<Index> swept_batches{64, 256, 1024, 4096};

Question question_about(const std::string& text) { return {parse_case(text), swept_batches}; }

struct MadeUpBackend {
  std::string name;
  std::vector<double> seconds;  // at each batch; 0: no row
  double inference_seconds = 0;
  double startup_seconds = 0;
  double noise = 0.001;  // generations lie this share above and below, in turn
};

Run made_up_run(const Question& question, const std::vector<MadeUpBackend>& backends) {
  Run run{.kind = "advise", .started = "2026-01-02T03:04:05Z", .machine = {.host = "gpu-box"}};
  for (const MadeUpBackend& backend : backends) {
    run.backends.push_back({.name = backend.name, .startup_seconds = backend.startup_seconds});
    if (backend.name == "cuda") run.backends.back().details["device"] = "Made-up GPU";
    const auto add_row = [&](const Case& the_case, double seconds) {
      const double high = seconds * (1 + backend.noise);
      const double low = seconds / (1 + backend.noise);
      run.results.push_back({.key = {spell(the_case)},
                             .backend = backend.name,
                             .revision = revision(the_case),
                             .seconds = Estimate{seconds, low, high},
                             .samples = {{high}, {low}, {high}, {low}, {high}, {low}}});
    };
    const std::vector<SweepSize> sizes = sweep_sizes(question);
    if (sizes[0].inference) add_row(*sizes[0].inference, backend.inference_seconds);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (backend.seconds[i] > 0) add_row(sizes[i].the_case, backend.seconds[i]);
    }
  }
  advise(question, {}, run);
  return run;
}

const MadeUpBackend steady_cpu{"fused", {1, 4, 16, 64}};

Advice advice_against(const MadeUpBackend& gpu) {
  const MadeUpBackend slow_cpu{"onednn", {3, 12, 48, 192}};
  return *made_up_run(question_about("gemm:m=64,n=8,k=8"), {slow_cpu, steady_cpu, gpu}).advice;
}

std::string words_of(const Advice& advice) {
  return fmt::format("{}", fmt::join(advice.sentences, " "));
}

TEST(Crossover, IsTheBracketAgainstTheBestCpu) {
  const Advice advice = advice_against({"cuda", {8, 8, 8, 16}, 0, 99});
  EXPECT_EQ(advice.crossover.gpu_wins, GpuWins::from_batch);
  EXPECT_EQ(advice.crossover.low, 256);
  EXPECT_EQ(advice.crossover.high, 1024);
  EXPECT_THAT(words_of(advice), HasSubstr("fused on 1 thread is fastest: 1.00 products/s, which is "
                                          "3.00x (3.00 to 3.00) the speed of onednn"));
  EXPECT_THAT(words_of(advice), HasSubstr("between batch 256 and batch 1024. At batch 1024, its "
                                          "start-up is repaid after 13 products"));
}

TEST(Crossover, NeedNotExist) {
  const Advice advice = advice_against({"cuda", {50, 50, 60, 70}});
  EXPECT_EQ(advice.crossover.gpu_wins, GpuWins::never);
  EXPECT_FALSE(advice.crossover.high || advice.crossover.repaid_after);
  EXPECT_THAT(words_of(advice), HasSubstr("at no batch size measured, up to 4096"));
}

TEST(Crossover, CanLieBelowTheSweep) {
  const Advice advice = advice_against({"cuda", {0.5, 0.5, 1, 2}, 0, 4.9});
  EXPECT_EQ(advice.crossover.gpu_wins, GpuWins::always);
  EXPECT_FALSE(advice.crossover.low);
  EXPECT_EQ(advice.crossover.repaid_at_batch, 64);
  EXPECT_EQ(advice.crossover.repaid_after, 10);
}

TEST(Crossover, WidensOverLeadsThatAreNoiseOrDoNotLast) {
  const Crossover noisy = advice_against({"cuda", {8, 3.8, 15, 16}, 0, 0, 0.3}).crossover;
  EXPECT_EQ(noisy.low, 64);
  EXPECT_EQ(noisy.high, 4096);
  const Crossover fluke = advice_against({"cuda", {8, 2, 32, 16}}).crossover;
  EXPECT_EQ(fluke.low, 1024);
  EXPECT_EQ(fluke.high, 4096);
  EXPECT_EQ(advice_against({"cuda", {8, 2, 8, 99}}).crossover.gpu_wins, GpuWins::unclear);
  EXPECT_EQ(advice_against({"cuda", {8, 8, 32, 63.5}}).crossover.gpu_wins, GpuWins::unclear);
}

TEST(Crossover, SpeaksOnlyOfWhatWasMeasured) {
  EXPECT_EQ(advice_against({"cuda", {8, 8, 0, 0}}).crossover.low, 256);
  const Advice none = advice_against({"cuda", {0, 0, 0, 0}});
  EXPECT_EQ(none.crossover.gpu_wins, GpuWins::unmeasured);
  EXPECT_THAT(words_of(none), HasSubstr("No GPU was measured"));
  EXPECT_THAT(words_of(advice_against({"eigen", {1.01, 4, 16, 64}})), HasSubstr("too close"));
}

TEST(Advice, AStepCountsInferenceAndEpochsAndHasAPrice) {
  Question question = question_about("ppo:3dball");
  question.environments = 4;
  question.epochs = 2;
  question.prices = {{"cuda", 3.6}};
  // The GPU's update is always the faster, but its inference is slow.
  const std::vector<MadeUpBackend> backends{{"fused", {64e-4, 256e-4, 1024e-4, 4096e-4}, 4e-5},
                                            {"cuda", {32e-4, 32e-4, 32e-4, 32e-4}, 6e-4, 1}};
  const Advice advice = *made_up_run(question, backends).advice;
  EXPECT_NEAR(advice.sweep[0].seconds->value, 2e-4 + 1e-5, 1e-9);
  EXPECT_NEAR(advice.sweep[1].seconds->value, 1e-4 + 1.5e-4, 1e-9);
  EXPECT_EQ(advice.crossover.low, 64);
  // At batch 256, an update and its 128 steps save 128 (2.1e-4 - 1.75e-4) s.
  EXPECT_EQ(advice.crossover.repaid_after, 224);
  EXPECT_THAT(words_of(advice), HasSubstr("a million steps cost 0.250 on cuda"));

  question.environments = 4096;
  EXPECT_EQ(made_up_run(question, backends).advice->crossover.gpu_wins, GpuWins::always);
}

TEST(Advice, ASweepKeepsTheCaseButForItsSize) {
  const auto cases_of = [](const Question& question) {
    std::vector<std::string> names;
    for (const SelectedCase& task : sweep_cases(question)) names.push_back(spell(task.the_case));
    return names;
  };
  EXPECT_THAT(cases_of({parse_case("ppo:3dball"), {4096}, {32}}),
              testing::ElementsAre("infer:3dball,batch=12", "ppo:3dball,data=host",
                                   "ppo:3dball,batch=4096,updates=1,data=host",
                                   "infer:3dball,hidden=32x32,batch=12",
                                   "ppo:3dball,hidden=32x32,data=host",
                                   "ppo:3dball,hidden=32x32,batch=4096,updates=3,data=host"));
  EXPECT_THAT(cases_of({parse_case("conv:n=8,c=64,h=56,w=56,k=64,r=3,s=3")}),
              testing::ElementsAre(HasSubstr(":n=1,"), HasSubstr(":n=4,"), HasSubstr(":n=8,")));
}

TEST(Advice, SaysWhatAGpuMustReachAtEachBatch) {
  Question question = question_about("gemm:m=64,n=500,k=1000");
  // 64 MFLOP at batch 64.
  const std::vector<MadeUpBackend> backends{{"fused", {1e-3, 2e-3, 7.8e-3, 32e-3}},
                                            {"onednn", {2e-3, 4e-3, 16e-3, 64e-3}}};
  const Advice unpriced = *made_up_run(question, backends).advice;
  EXPECT_EQ(unpriced.recommended->batch, 256);
  EXPECT_NEAR(unpriced.gpu_targets.at(0).seconds, 1e-3, 1e-9);
  EXPECT_FALSE(unpriced.gpu_targets[0].price_ratio);
  EXPECT_EQ(unpriced.gpu_command,
            "bench advise --case gemm:m=64,n=500,k=1000 --batches 64,256,1024,4096 --out gpu-run");

  // The slower one is the cheaper, and so the one to beat.
  question.cpu_price = 0.4;
  question.prices = {{"onednn", 0.1}};
  question.absent_gpu_price = 2;
  question.samples = 256'001;
  const Advice advice = *made_up_run(question, backends).advice;
  ASSERT_EQ(advice.gpu_targets.size(), swept_batches.size());
  EXPECT_EQ(advice.gpu_targets[0].backend, "onednn");
  EXPECT_NEAR(advice.gpu_targets[0].seconds, 1e-4, 1e-12);
  EXPECT_NEAR(advice.gpu_targets[0].flops_per_second, 640e9, 1e3);
  EXPECT_NEAR(*advice.recommended->figures->total_seconds, 1001 * 2e-3, 1e-9);
  EXPECT_NEAR(*advice.recommended->figures->total_cost, 2.002 * 0.4 / 3600, 1e-12);
  EXPECT_THAT(words_of(advice),
              HasSubstr("At 20.0x the CPU's price, one pays at batch 256 only below 200 us "
                        "a product, which is a sustained 1.28 TFLOP/s"));
}

// The rows of the run, and beside them those of the same sizes in another precision.
Advice advice_with(const Question& question, Run run, std::vector<Result> Run::* place, Math math,
                   const MadeUpBackend& backend) {
  run.*place = made_up_run(in_precision(question, math), {backend}).results;
  run.advice.reset();
  advise(question, {}, run);
  return *run.advice;
}

TEST(Advice, ComparesBestPrecisionsBesideTheCrossover) {
  const Question in_f32 = question_about("gemm:m=64,n=8,k=8");
  const Advice advice =
      advice_with(in_f32, made_up_run(in_f32, {steady_cpu, {"cuda", {50, 50, 60, 70}}}),
                  &Run::other_precisions, Math::bf16, {"cuda", {2, 2, 2, 2}});
  EXPECT_EQ(advice.crossover.gpu_wins, GpuWins::never);
  EXPECT_EQ(advice.best_precision->crossover.high, 256);
  EXPECT_THAT(words_of(advice),
              HasSubstr("cuda in bf16 has 0.500x (0.500 to 0.500) the speed of fused in f32"));
  EXPECT_THAT(advice.sentences[0], HasSubstr("k=8 in f32, fused on 1 thread is fastest"));
  EXPECT_TRUE(advice.gpu_targets.empty());

  const Question in_tf32 = in_precision(in_f32, Math::tf32);
  const Advice stood_in =
      advice_with(in_tf32, made_up_run(in_tf32, {{"fused", {0, 0, 0, 0}}, {"cuda", {8, 8, 8, 16}}}),
                  &Run::stand_ins, Math::f32, steady_cpu);
  EXPECT_EQ(stood_in.crossover.gpu_wins, GpuWins::unmeasured);
  EXPECT_THAT(stood_in.sentences[0], HasSubstr("math=tf32, fused in f32 on 1 thread"));
  EXPECT_EQ(stood_in.best_precision->cpu_math, "f32");
  EXPECT_EQ(stood_in.best_precision->gpu_math, "tf32");
  EXPECT_EQ(stood_in.best_precision->crossover.high, 1024);
}

TEST(Advice, ProjectsTheLargestBatchFromThePeaksOfMemory) {
  const Question question{parse_case("ppo:atari,batch=8"), {8, 32, 128}};
  trainbench::Run run = made_up_run(question, {{"fused", {1, 4, 16}}, {"cuda", {1, 2, 0}}});
  run.machine.memory_bytes = 1'000'000;
  run.backends[1].details["memory_bytes"] = 500'000;
  for (Result& row : run.results) {
    row.model = {.peak_memory_bytes = 1000 + 100 * batch_of(parse_case(row.key.case_name))};
  }
  run.results.push_back({.key = {"ppo:atari,batch=128"},
                         .backend = "cuda",
                         .status = Status::skipped,
                         .reason = "needs 9 MiB of GPU memory, and 1 MiB are free"});
  advise(question, {}, run);
  const std::vector<MemoryFit>& fits = run.further_advice.at(0).memory;
  ASSERT_EQ(fits.size(), 2);
  EXPECT_EQ(fits[0].largest_batch_run, 128);
  EXPECT_EQ(fits[0].largest_batch, 9900);
  EXPECT_EQ(fits[1].too_large_batch, 128);
  EXPECT_EQ(fits[1].largest_batch, 120);
}

TEST(AdviseCommand, TakesSeveralCasesAndRangesAndTriesAGpusPrecisions) {
  const BenchResult result =
      run_bench({"advise", "--backend", faulty("none"), "--backend",
                 faulty("slow") + "+PRETENDED_GPU=plain", "--case", "gemm:m=2..4,n=4,k=5,math=tf32",
                 "--case", "conv:n=1..2,c=2,h=4,w=4,k=3,r=3,s=3", "--threads", "1", "--time",
                 "0.01", "--price", "cpu=1,gpu=2", "--samples", "1e3", "--format", "json"});
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  const trainbench::Run run = run_from_json(Json::parse(result.output));
  ASSERT_EQ(run.further_advice.size(), 1);
  EXPECT_EQ(run.advice->crossover.gpu_wins, GpuWins::unmeasured);
  EXPECT_EQ(run.advice->best_precision->cpu_math, "f32");
  // The CPU's stand-ins and the GPU's bf16; then the GPU's tf32 and bf16.
  EXPECT_EQ(run.advice->other_precisions.size(), 4);
  EXPECT_EQ(run.further_advice[0].other_precisions.size(), 4);
  EXPECT_EQ(run.further_advice[0].sweep.size(), 4);
  EXPECT_TRUE(run.advice->recommended->figures->total_cost);
}

BenchResult run_advise(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"advise", "--backend", "fused,eigen-generic", "--threads",
                                       "1", "--time", "0.01"});
  return run_bench(arguments);
}

TEST(AdviseCommand, MeasuresTheCpuAndTakesTheGpuFromASavedSweep) {
  const TemporaryFolder folder;
  const std::string saved = folder.path() / "run.json";
  const trainbench::Run elsewhere = made_up_run(
      question_about("ppo:3dball,hidden=8"),
      {{"onednn", {1e-9, 1e-9, 1e-9, 1e-9}, 1e-9}, {"cuda", {9, 9, 1e-9, 1e-9}, 1e-9, 2}});
  write_atomically(saved, json_text(run_json(elsewhere)));

  const std::string out = folder.path() / "here";
  const BenchResult result =
      run_advise({"--with", saved, "--price", "CUDA=$2, fused=0.1", "--out", out});
  ASSERT_EQ(result.exit_code, 0) << result.errors;
  const trainbench::Run run = read_run(out);
  EXPECT_EQ(render_table(run), result.output);
  EXPECT_EQ(run.advice->sweep.size(), 3 * swept_batches.size());
  EXPECT_EQ(run.advice->crossover.high, 1024);
  EXPECT_THAT(words_of(*run.advice),
              HasSubstr("times of gpu-box (Made-up GPU) were measured there"));
  EXPECT_THAT(result.output, Says("cost of a million"));
  EXPECT_THAT(result.output, Not(Says("onednn")));

  const std::vector<std::pair<std::vector<std::string>, std::string>> inputs{
      {{"--with", saved, "--case", "ppo:walker"},
       "is of ppo:3dball,hidden=8, and not of ppo:walker"},
      {{"--with", saved, "--envs", "64"}, "inference for --envs 12"},
      {{"--with", folder.path() / "absent"}, "--with: "},
      {{"--price", "fuse=1"}, "did you mean 'fused'"},
      {{"--price", "fused=0,5"}, "decimal point"},
      {{"--batches", "1"}, "--batches"},
      {{"--batches", "0..4+2"}, "--batches"},
      {{"--samples", "many"}, "--samples"},
      {{"--case", "gemm:m=1,n=1..33+1,k=1"}, "at most 32 cases"},
      {{"--case", "gemm:m=1,n=1,k=1", "--envs", "2"}, "for a ppo case"},
      {{"--case", "infer:3dball"}, "can be swept"}};
  for (const auto& [arguments, message] : inputs) {
    const BenchResult refused = run_advise(arguments);
    EXPECT_EQ(refused.exit_code, 2);
    EXPECT_THAT(refused.errors, Says(message));
  }
}

TEST(AdviseCommand, TheLargestDefaultSizeIsRightOnEveryBackEnd) {
  const Case largest = sweep_sizes({parse_case("ppo:3dball")}).back().the_case;
  const BenchResult result = run_bench({"verify", "--case", spell(largest), "--format", "json"});
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  expect_right_where_required(result.json());
}

TEST(Inference, IsRightOnEveryBackEnd) {
  const BenchResult result = run_bench(
      {"verify", "--threads", "1,2", "--case", "infer:3dball,batch=12", "--case", "infer:cartpole",
       "--case", "infer:obs=5,act=1,hidden=33x7x19,batch=301,activation=relu", "--format", "json"});
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  expect_right_where_required(result.json());
}

}  // namespace
}  // namespace trainbench
