#include "workloads/case/case.h"

#include <gmock/gmock.h>

#include "tests/support/odd_cases.h"
#include "tests/support/project.h"
#include "tests/support/property.h"
#include "workloads/case/suites.h"

namespace trainbench {
namespace {

using testing::HasSubstr;

TEST(Case, IsSpeltCanonically) {
  const std::vector<std::pair<std::string, std::string>> spellings{
      {"gemm:K=8,m=2,n=4,ta=0", "gemm:m=2,n=4,k=8"},
      {" GEMM: m = 2, n=4, k=8, math=F32, data=host, ", "gemm:m=2,n=4,k=8,data=host"},
      {"ppo:3dball,batch=64", "ppo:3dball"},
      {"ppo:3dball,activation=tanh,batch=4096", "ppo:3dball,batch=4096,activation=tanh"},
      {"ppo:walker,lr=1e-3,adam_eps=0.00000001", "ppo:walker,lr=0.001,adam_eps=1e-08"},
      {"ppo:3dball,entropy_coef=-0", "ppo:3dball,entropy_coef=0"},
      {"ppo:obs=8,act=2,hidden=64x64,batch=64", "ppo:obs=8,act=2,hidden=64x64,batch=64"},
      {"conv:n=1,c=2,h=9,w=9,k=4,r=3,s=3,pad=1x2,stride=2x2,dilation=1x1,pass=train",
       "conv:n=1,c=2,h=9,w=9,k=4,r=3,s=3,stride=2,pad=1x2"}};
  for (const auto& [typed, canonical] : spellings) EXPECT_EQ(spell(parse_case(typed)), canonical);
}

TEST(Case, ErrorsNameTheCause) {
  const std::vector<std::pair<std::string, std::string>> errors{
      {"gem:m=1", "did you mean 'gemm'?"},
      {"ppo:3dbal", "did you mean '3dball'?"},
      {"ppo:3dball,bacth=4", "did you mean 'batch'?"},
      {"ppo:3dball,activation=rleu", "did you mean 'relu'?"},
      {"ppo:3dball,batch=1", "batch=1: expected a whole number from 2"},
      {"ppo:3dball,lr=nan", "lr=nan: expected a number"},
      {"ppo:3dball,hidden=64x", "hidden=64x: expected"},
      {"gemm:m=1,n=1", "'k' is missing"},
      {"gemm:m=1,m=2,n=1,k=1", "m is given twice"},
      {"gemm:m=1.5,n=1,k=1", "m=1.5: expected a whole number"},
      {"gemm:m=2000000000,n=2000000000,k=1", "overflow 64 bits"},
      {"conv:n=1,c=1,h=6,w=9,k=1,r=7,s=1,stride=2", "more than the padded input"},
      {"conv:n=1,c=4,h=6,w=6,k=3,r=1,s=1,groups=2", "must divide both"}};
  for (const auto& error : errors) {
    EXPECT_THAT(message_of([&] { parse_case(error.first); }), HasSubstr(error.second));
  }
}

TEST(Case, SpellingReadsBack) {
  expect_property([](std::uint64_t seed, double lr) {
    Random random(seed);
    for (const auto& draw : {odd_gemm, odd_conv, odd_ppo}) {
      Case the_case = parse_case(draw(random));
      if (auto* ppo = std::get_if<Ppo>(&the_case.problem)) ppo->lr = 1 / (2 + std::abs(lr) * 1e-9);
      RC_ASSERT(parse_case(spell(the_case)) == the_case);
    }
  });
}

TEST(Case, ExtraPadShowsOnlyWhereItIsUsed) {
  const std::string even = "conv:n=1,c=1,h=8,w=8,k=1,r=3,s=3,stride=2";
  EXPECT_EQ(spell(parse_case(even + ",extra_pad=0")), even);
  EXPECT_FALSE(spell_fields(parse_case(even)).contains("extra_pad"));
  const Case uneven = parse_case(even + ",extra_pad=1x0,pad=0x1");
  EXPECT_EQ(spell(uneven), even + ",pad=0x1,extra_pad=1x0");
  EXPECT_EQ(spell_fields(uneven).at("extra_pad"), "1x0");
  EXPECT_EQ(output_shapes(uneven).at("y"), (Shape{1, 1, 4, 4}));
}

TEST(Case, CountsFlops) {
  EXPECT_EQ(flops(parse_case("gemm:m=2,n=3,k=5")), 60);
  EXPECT_EQ(flops(parse_case("conv:n=2,c=4,h=5,w=5,k=6,r=3,s=3,groups=2,pass=fwd")), 3888);
  EXPECT_EQ(flops(parse_case("ppo:3dball")),
            64 * (2 * (4 * 8 * 128 + 6 * 128 * 128) + 6 * 3 * 128));
}

TEST(Suites, AllLoad) {
  std::map<std::string, Index> counts;
  for (const SuiteSummary& suite : list_suites()) {
    for (const CountedCase& counted : load_suite(suite.name)) counts[suite.name] += counted.count;
  }
  // A first layer is two cases, since it has no input gradient.
  const std::map<std::string, Index> expected{{"allreduce", 6},
                                              {"atari", 4},
                                              {"deepbench-conv", 94},
                                              {"deepbench-gemm", 160},
                                              {"default", 12},
                                              {"deepbench-small", 52},
                                              {"gpt2", 144},
                                              {"models", 4},
                                              {"ppo", 7},
                                              {"quick", 3},
                                              {"resnet50", 54}};
  EXPECT_EQ(counts.size(), list_suites().size()) << "a suite is empty";
  EXPECT_THAT(counts, testing::IsSupersetOf(expected));
}

TEST(Suites, Resnet50HasItsKnownWork) {
  double forward = 0;
  for (const auto& [the_case, count, name] : load_suite("resnet50")) {
    const Pass pass = std::get<Conv>(the_case.problem).pass;
    if (pass != Pass::weight_gradient)
      forward += count * flops(the_case) / (pass == Pass::train ? 3 : 1);
  }
  EXPECT_NEAR(forward / 2 / 8, 4.087e9, 1e6);
}

}  // namespace
}  // namespace trainbench
