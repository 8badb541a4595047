#pragma once

#include "tests/support/project.h"

namespace trainbench {

inline constexpr const char* tiny_gemm = "gemm:m=3,n=4,k=5";
inline constexpr const char* tiny_conv = "conv:n=1,c=2,h=4,w=4,k=3,r=3,s=3";

// A back end of tests/workers.
inline std::string test_backend(const std::string& name) {
  return name + '@' + (build_folder() / "tests/workers").string();
}

inline std::string faulty(const std::string& fault) {
  return test_backend("faulty") + "+FAULT=" + fault;
}

}  // namespace trainbench
