// Lists and CSV.

#include "tests/shapes/imports.h"
#include "workloads/case/suites.h"
#include "workloads/shapes/reading/collector.h"
#include "workloads/shapes/reading/limits.h"

namespace trainbench {
namespace {

const Lines two_layers{"gemm:m=1024,n=512,k=48,tb=1", "gemm:m=256,n=12,k=512,tb=1 count=2"};

TEST(ShapeList, ReadsWhatPeopleType) {
  for (const char* text : {
           "gemm:m=1024,n=512,k=48,tb=1\ngemm:m=256,n=12,k=512,tb=1 count=2",
           "\xef\xbb\xbf# mine\r\n\r\n GEMM: M=1024, N=512, K=48, TB=1 # a\r\n"
           "gemm:m=256,n=12,k=512,tb=1\tCOUNT = 2\r\n",
           "```\rgemm:m=1024,n=512,k=48,tb=1\rgemm:m=256,n=12,k=512,tb=1,count=2\r```\r",
           "gemm:m=1024,n=512,k=48,tb=1\xc2\xa0\ngemm:m=256,n=12,k=512,tb=1\n"
           "gemm:tb=1,m=256,n=12,k=512,ta=0\n",
       }) {
    EXPECT_EQ(cases_in(text), two_layers) << text;
  }
}

TEST(ShapeList, EqualCasesKeepBothNames) {
  EXPECT_EQ(spell(import_text("ppo:3dball # a\nppo:3dball # b\nppo:3dball # a").cases.at(0)),
            "ppo:3dball count=3  # a, b");
}

TEST(ShapeList, MayStartWithAnyPresetOrModel) {
  for (const char* preset : {"infer:cartpole", "model:resnet18", "ppo:atari"}) {
    EXPECT_EQ(spell(import_text(preset).cases.at(0)), preset);
  }
}

TEST(ShapeList, RefusesWithTheLineAndTheCause) {
  using namespace std::string_literals;
  expect_refusals({
      {"ppo:3dball\r\n\r\ngemm:m=1,n=2\r\n", "input:3: case 'gemm:m=1,n=2': 'k' is missing"},
      {"ppo:3dball\rgem:m=1,n=2,k=3", "input:2: case 'gem:m=1,n=2,k=3': unknown workload"},
      {"ppo:3dball count=0", "count is '0'"},
      {"ppo:3dball count=1000000000000000\nppo:3dball", "input:2: the counts of one case add up"},
      {"gemm:m=18446744073709551617,n=1,k=1", "expected a whole number"},
      {"gemm:m=2147483647,n=2147483647,k=2147483647", "overflow 64 bits"},
      {"", "input holds no case"},
      {"# only this\n", "input holds no case"},
      {"\nepoch 1, loss 0.3\n", "input:2: cannot tell the format"},
      {"m\0,\0n\0,\0k\0"s, "UTF-16"},
      {"PK\x03\x04", "save the sheet as CSV"},
      {"ppo:3dball\n" + std::string(max_line_bytes + 1, 'x'), "input:2: a line may have at most"},
  });
}

TEST(ShapeList, LinesSurviveEveryChunkBoundary) {
  constexpr std::size_t chunk = 1 << 16;
  for (std::size_t length = chunk - 3; length <= chunk + 1; ++length) {
    expect_refusals({{std::string(length, '#') + "\r\nppo:3dball\r\nppo:none", "input:3: "}});
  }
}

TEST(ShapeList, TheNumberOfCasesIsLimited) {
  ShapeCollector collector("input");
  collector.shapes.skipped.resize(max_cases - 1);
  collector.add({parse_case("ppo:3dball")});
  collector.add({parse_case("ppo:3dball")});
  EXPECT_THAT(message_of([&] { collector.add({parse_case("ppo:walker")}); }),
              HasSubstr("at most 100000 distinct cases"));
}

TEST(ShapeCsv, ReadsWhatSpreadsheetsSave) {
  for (const char* text : {
           "name,m,n,k,tb,count\nhidden,1024,512,48,1,1\nhead,256,12,512,1,2\n",
           "\xef\xbb\xbfM;N;K;TB;Count\r\n1.024;512,0;48;TRUE;\r\n;;;;\r\n256;12;512;TRUE;2\r\n",
           "Model: \"mine\n\nsep=,\ncount\ttb\tk\tn\tm\t2024\n1\tT\t48\t512\t1 024\t5\n"
           "2\tyes\t512\t12\t256\n",
           "\"name\", \"m\", n, k, tb, count,\n\"a, \"\"b\"\"\nc\",\"1,024\",512.0,4.8E+01,1,1,\n"
           "5\" tile,256,12,512,1,2,\nTotal,1280,524,560,2,3,\n",
           "# m,n,k,tb,count\n1024,512,48,1,1\n#9,9,9,1,1\n256,12,512,1,2",
           "name,m,n,k,tb\n#1,1024,512,48,1\n#old,9,9,9,1\nk,n,m,tb,count\n512,12,256,1,2",
           "case,count\n\"gemm:m=1024,n=512,k=48,tb=1\",\n\"gemm:m=256,n=12,k=512,tb=1\",2",
           "M,N,K,A Transpose,B Transpose,count\n512,1024,48,T,N,1\n12,256,512,T,N,2",
       }) {
    EXPECT_EQ(cases_in(text), two_layers) << text;
  }
}

TEST(ShapeCsv, MixesWorkloadsAndSkipsWhatNoCaseComputes) {
  const ImportedShapes mixed = import_sample("mixed.csv");
  EXPECT_THAT(case_lines(mixed.cases),
              ElementsAre("gemm:m=1024,n=64,k=48,tb=1 count=2",
                          "conv:n=8,c=3,h=32,w=32,k=16,r=3,s=3,stride=2x1,pad=1,pass=fwd,math=bf16",
                          "ppo:3dball,batch=128,lr=0.001"));
  EXPECT_THAT(skipped_lines(mixed), ElementsAre(HasSubstr("7: int8")));
  EXPECT_THAT(skipped_lines(import_text("name,n,c,d,h,w,k,r,s,stride,out_h\nencoder\n"
                                        "a,1,1,4,10,10,1,3,3,1,8\nb,1,1,1,10,10,1,3,3,2,3\n")),
              ElementsAre("2: the row 'encoder' has no sizes", "3: a 3-D convolution",
                          "4: its padding does not give an output size of 3"));
}

TEST(ShapeCsv, TakesThePaddingFromNumbersWordsOrTheOutputSize) {
  const auto table = [](const std::string& titles, const std::string& cells) {
    return "n,c,h,w,k,r,s,stride," + titles + "\n1,1,10,2,1,5,3,2," + cells;
  };
  const std::string sizes = "conv:n=1,c=1,h=10,w=2,k=1,r=5,s=3,stride=2,";
  const std::array<const char*, 3> examples[] = {
      {"Padding", " SAME", "pad=1x0,extra_pad=1"},
      {"pad_h,pad_w", "valid,same", "extra_pad=0x1"},
      {"pad,Extra Pad", "1x0,1", "pad=1x0,extra_pad=1"},
      {"pad,extra_pad_h", "1,2", "pad=1,extra_pad=2x0"},
      {"out_h,out_w", "5,1", "pad=1x0,extra_pad=1"},
      {"pad,out_h,out_w", "0,5,1", "extra_pad=3x1"},
      {"pad,out_h,out_w", "2x1,5,1", "pad=2x1"},
      {"pad,out_h,out_w", "same,5,1", "pad=1x0,extra_pad=1"},
  };
  for (const auto& [titles, cells, padding] : examples) {
    EXPECT_THAT(cases_in(table(titles, cells)), ElementsAre(sizes + padding)) << cells;
  }
  EXPECT_THAT(import_text(table("out_h,out_w", "5,1")).notes,
              ElementsAre(HasSubstr("padding is added")));
  for (const char* cells : {"same,,6", "validx1,,5", "1,0,5", "1,,50"}) {
    EXPECT_THAT(skipped_lines(import_text(table("pad,extra_pad,out_h", cells))),
                ElementsAre(HasSubstr("does not give an output size")))
        << cells;
  }
  expect_refusals({{table("pad,extra_pad", "same,1"), "extra_pad is given beside 'same'"},
                   {table("pad", "causal"), "pad=causal"}});
}

TEST(ShapeCsv, SaysWhatItIgnores) {
  EXPECT_THAT(import_text("m,n,k,batch,cuont,tb\n1,2,3,4,5\n").notes,
              ElementsAre("these columns are ignored: cuont", HasSubstr("shorter than the header"),
                          "the column 'batch' is ignored in rows of gemm"));
}

TEST(ShapeCsv, RefusesWithTheLineAndTheCause) {
  expect_refusals({
      {"name,m,n,k\n\"two\nlines\",1,2,3\nb,1,2,x", "input:4: case 'gemm:k=x,m=1,n=2': k=x"},
      {"m,n\n1,2", "'k' is missing"},
      {"m,n,k\n1.5,2,3", "m=1.5: expected a whole number"},
      {"m,n,k\n1,024,2,3", "input:2: the row has 4 cells, and the header 3"},
      {"m;n;k\n7.000;2;3", "'7.000' may mean 7 or 7000"},
      {"m,n,k\n#DIV/0!,2,3\n4,5,6", "m=#div/0!: expected a whole number"},
      {"m,n,k\n#N/A,2,3\n4,5,6", "m=#n/a: expected a whole number"},
      {"m;n;k\n1,tb=1;2;3", "not one value"},
      {"m,n,k\n\"1,2,3\n4,5,6", "input:2: a quote is opened"},
      {"m,n,k,K\n1,2,3,4", "two columns mean 'k'"},
      {"m,n,k,a_t,tb\n1,2,3,0,0", "mixes a_t and b_t"},
      {"m,n,k\n" + std::string(max_csv_columns, ','), "at most 20000 cells"},
  });
}

TEST(ShapeCsv, DeepBenchGivesTheBuiltInSuites) {
  for (const std::string suite : {"deepbench-gemm", "deepbench-conv"}) {
    ShapeCollector merged(suite);
    for (const CountedCase& counted : load_suite(suite)) merged.add(counted);
    EXPECT_EQ(case_lines(import_sample(suite + ".csv").cases), case_lines(merged.shapes.cases));
  }
  EXPECT_NEAR(counted_flops(import_sample("deepbench-gemm.csv").cases), 26.7e12, 0.05e12);
  EXPECT_EQ(import_sample("deepbench-conv.csv").cases.size(), 90U);
}

TEST(ShapeCsv, WithoutABatchColumnAConvolutionIsOfOneImage) {
  ImportedShapes shapes = import_sample("network-convolutions.csv");
  EXPECT_THAT(shapes.notes, Contains(HasSubstr("of one image")));
  ASSERT_EQ(shapes.cases.size(), 23U + 3U);
  shapes.cases.resize(23);
  EXPECT_NEAR(counted_flops(shapes.cases) / 6, 4.087e9, 0.0005e9);
}

}  // namespace
}  // namespace trainbench
