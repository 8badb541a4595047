#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace trainbench {

using Index = std::int64_t;
using Shape = std::vector<Index>;
using Shapes = std::map<std::string, Shape>;

inline Index element_count(const Shape& shape) {
  Index count = 1;
  for (const Index extent : shape) count *= extent;
  return count;
}

// Dense, row-major float32.
struct Tensor {
  Shape shape;
  std::vector<float> data;

  Tensor() = default;
  explicit Tensor(const Shape& extents) : shape(extents), data(element_count(extents)) {}
};

using Tensors = std::map<std::string, Tensor>;

}  // namespace trainbench
