#include "workloads/tensor_file.h"

#include <fmt/format.h>

#include <bit>
#include <fstream>
#include <nlohmann/json.hpp>

#include "workloads/input_error.h"

namespace trainbench {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors is little-endian");

Tensor read_one_tensor(std::istream& file, const nlohmann::json& entry, std::uint64_t data_start,
                       std::uint64_t data_bytes) {
  if (entry.at("dtype") != "F32") throw InputError("a tensor is not float32");
  const auto shape = entry.at("shape").get<Shape>();
  const auto [begin, end] = entry.at("data_offsets").get<std::array<std::uint64_t, 2>>();
  double bytes = sizeof(float);
  for (const Index extent : shape) bytes *= extent < 0 ? NAN : static_cast<double>(extent);
  if (begin > end || end > data_bytes || bytes != static_cast<double>(end - begin)) {
    throw InputError("it is cut short, or a tensor's size does not fit its shape");
  }
  Tensor tensor(shape);
  file.seekg(static_cast<std::streamoff>(data_start + begin));
  file.read(reinterpret_cast<char*>(tensor.data.data()), static_cast<std::streamsize>(end - begin));
  return tensor;
}

}  // namespace

void write_tensors(const std::filesystem::path& path, const Tensors& tensors,
                   const TensorMetadata& metadata) {
  nlohmann::json entries = nlohmann::json::object();
  if (!metadata.empty()) entries["__metadata__"] = metadata;
  std::size_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t end = offset + tensor.data.size() * sizeof(float);
    entries[name] = {{"dtype", "F32"}, {"shape", tensor.shape}, {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string header = entries.dump();
  header.resize((header.size() + 7) / 8 * 8, ' ');
  const std::uint64_t header_bytes = header.size();

  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&header_bytes), sizeof header_bytes) << header;
  for (const auto& [name, tensor] : tensors) {
    file.write(reinterpret_cast<const char*>(tensor.data.data()),
               static_cast<std::streamsize>(tensor.data.size() * sizeof(float)));
  }
  file.close();
  if (!file)
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
}

Tensors read_tensors(const std::filesystem::path& path, TensorMetadata* metadata) {
  constexpr std::uint64_t max_header_bytes = 16 << 20;
  try {
    const std::uint64_t file_bytes = std::filesystem::file_size(path);
    std::ifstream file(path, std::ios::binary);
    std::uint64_t header_bytes = 0;
    file.read(reinterpret_cast<char*>(&header_bytes), sizeof header_bytes);
    if (!file || header_bytes > std::min(max_header_bytes, file_bytes - sizeof header_bytes)) {
      throw InputError("it has no safetensors header");
    }
    std::string header(header_bytes, ' ');
    file.read(header.data(), static_cast<std::streamsize>(header_bytes));
    const std::uint64_t data_start = sizeof header_bytes + header_bytes;

    Tensors tensors;
    const nlohmann::json entries = nlohmann::json::parse(header);
    for (const auto& [name, entry] : entries.items()) {
      if (name != "__metadata__") {
        tensors[name] = read_one_tensor(file, entry, data_start, file_bytes - data_start);
      } else if (metadata != nullptr) {
        entry.get_to(*metadata);
      }
    }
    if (!file) throw InputError("it is cut short");
    return tensors;
  } catch (const std::exception& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace trainbench
