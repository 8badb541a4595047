#include "bench/backends/python_place.h"

#include <fmt/format.h>

#include "system/host.h"
#include "system/platform.h"
#include "system/process.h"

namespace trainbench {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> find_interpreter(const std::string& place) {
  const Environment variables = current_environment();
  if (place.empty()) return find_program(platform.python, variables);
  const fs::path given = fs::absolute(with_home_folder(place));
  // As venv and conda lay out an environment, on Windows and elsewhere.
  for (const fs::path& program : {given, given / "bin/python3", given / "bin/python",
                                  given / "Scripts/python.exe", given / "python.exe"}) {
    if (auto found = find_program(program, variables)) return found->make_preferred();
  }
  return find_program(place, variables);
}

}  // namespace

void use_python(SelectedBackend& backend, std::string place) {
  if (place.empty()) place = current_environment()["TRAINBENCH_PYTHON"];
  if (const std::optional<fs::path> found = find_interpreter(place)) {
    // Not canonical: a virtual environment's interpreter is a link out of the environment.
    backend.program.insert(backend.program.begin(), absolute(*found).string());
    return;
  }
  backend.entry.unavailable = fmt::format(
      "{}: name an interpreter or the folder of a virtual or conda environment, as in {}@.venv",
      place.empty() ? fmt::format("there is no {} on the PATH", platform.python)
                    : "there is no Python at '" + place + "'",
      backend.entry.name);
}

}  // namespace trainbench
