#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

// Skips a test that this machine lacks something for; but CI must have it.
#define TRAINBENCH_NEED(condition, what)                                                    \
  if (!(condition)) {                                                                       \
    if (std::getenv("BENCH_REQUIRE_CONSUMERS") != nullptr) FAIL() << "it needs " << (what); \
    GTEST_SKIP() << "it needs " << (what);                                                  \
  }
