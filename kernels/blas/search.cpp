#include "kernels/blas/search.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>

#include "kernels/backend.h"
#include "system/platform.h"

namespace trainbench::blas {
namespace {

namespace fs = std::filesystem;

// Stems and major versions. The builds with 64-bit integers come last, and are there to be refused
// for the right reason.
std::vector<std::pair<std::string, std::string>> known_libraries(const std::string& name) {
  if (name == "openblas")
    return {{name, "0"}, {name, ""}, {"openblas64_", "0"}, {"openblas64", "0"}};
  if (name == "mkl") return {{"mkl_rt", ""}, {"mkl_rt", "3"}, {"mkl_rt", "2"}, {"mkl_rt", "1"}};
  if (name == "blis") return {{"blis-mt", ""}, {name, ""}, {name, "5"}, {name, "4"}, {name, "3"}};
  return {{"cblas", "3"}, {"cblas", ""}, {"blas", "3"}, {"blas", ""}};
}

std::vector<std::string> file_names(const std::string& name) {
  std::vector<std::string> files;
  for (const auto& [stem, major] : known_libraries(name)) {
    for (const std::string& file : library_files(stem, major)) files.push_back(file);
  }
  return files;
}

std::optional<fs::path> find_in(const fs::path& folder, const std::string& name) {
  std::error_code unreadable;
  for (const char* subfolder : {"", "lib", "lib64", "lib/intel64", "bin", "Library/bin"}) {
    for (const std::string& file : file_names(name)) {
      if (exists(folder / subfolder / file, unreadable)) return folder / subfolder / file;
    }
  }
  return std::nullopt;
}

SharedLibrary load_file(const fs::path& file) {
  SharedLibrary library(absolute(file).string(), SharedLibrary::Loading::now);
  if (library) return library;
  const bool is_part_of_mkl = file.filename().string().starts_with("libmkl_");
  throw Unsupported(fmt::format("cannot load {}{}", library.error(),
                                is_part_of_mkl ? "; of MKL's files, name libmkl_rt" : ""));
}

SharedLibrary load_from(const fs::path& place, const std::string& name) {
  std::error_code unreadable;
  if (!exists(place, unreadable)) throw Unsupported("there is no file or folder " + place.string());
  if (!is_directory(place, unreadable)) return load_file(place);
  if (const auto file = find_in(place, name)) return load_file(*file);
  throw Unsupported(fmt::format("there is no {} in {} or its lib folder: name the library's file",
                                file_names(name).front(), place.string()));
}

}  // namespace

SharedLibrary load_library(const std::string& name, const std::string& place) {
  if (!place.empty()) return load_from(place, name);
  if (name == "blas" && *platform.system_blas != '\0') return load_file(platform.system_blas);
  if (name == "blas") throw Unsupported("name the library's file, as in blas@lib/libopenblas.so");
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "MKLROOT"}) {
    const char* folder = std::getenv(variable);
    if (folder == nullptr || *folder == '\0') continue;
    if (const auto file = find_in(folder, name)) return load_file(*file);
  }
  std::string first_error;
  for (const std::string& file : file_names(name)) {
    SharedLibrary library(file, SharedLibrary::Loading::now);
    if (library) return library;
    if (first_error.empty()) first_error = library.error();
  }
  throw Unsupported(fmt::format("{}; install it, or name its file or environment, as in {}@PLACE",
                                first_error, name));
}

}  // namespace trainbench::blas
