#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "workloads/tensor.h"

namespace trainbench {

using TensorMetadata = std::map<std::string, std::string>;

// The safetensors format, float32 only. Writing throws std::system_error; reading throws
// InputError.
void write_tensors(const std::filesystem::path& path, const Tensors& tensors,
                   const TensorMetadata& metadata = {});
Tensors read_tensors(const std::filesystem::path& path, TensorMetadata* metadata = nullptr);

}  // namespace trainbench
