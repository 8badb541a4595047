#include "bench/launch/worker_process.h"

#include <algorithm>
#include <fstream>

#include "bench/protocol/files.h"

namespace trainbench {
namespace {

std::filesystem::path made_folder(const std::filesystem::path& folder) {
  create_directories(folder);
  return folder;
}

Command serving(Command command, const std::filesystem::path& folder) {
  command.arguments.insert(command.arguments.end(), {"--serve", folder.string()});
  // Workers are killed, and cannot remove their temporary files themselves.
  command.environment.try_emplace("TMPDIR", folder.string());
  return command;
}

}  // namespace

WorkerProcess::WorkerProcess(Command command, const std::filesystem::path& folder)
    : suspends_(!command.allows_debugger),
      requests_(made_folder(folder) / protocol::requests),
      replies_(folder / protocol::replies),
      process_(serving(std::move(command), folder), folder / protocol::log,
               folder / protocol::log) {}

bool WorkerProcess::send(const std::string& request) {
  if (!requests_->write_line(request)) return false;
  if (suspends_) process_.resume();
  return true;
}

std::optional<std::string> WorkerProcess::receive(double timeout_seconds) {
  std::optional<std::string> reply = replies_.read_line(timeout_seconds);
  if (reply && suspends_) process_.suspend();
  return reply;
}

void WorkerProcess::finish(double timeout_seconds) {
  requests_.reset();
  process_.resume();
  process_.linger(timeout_seconds);
}

std::string log_ending(const std::filesystem::path& folder) {
  constexpr std::streamoff tail_bytes = 2000;
  std::ifstream file(folder / protocol::log, std::ios::ate);
  file.seekg(std::max<std::streamoff>(0, file.tellg() - tail_bytes));
  std::string last;
  for (std::string line; std::getline(file >> std::ws, line);) {
    // Launchers frame their messages in rules of dashes or equals signs.
    if (line.find_first_not_of("-=* \r") != std::string::npos) last = line;
  }
  last.erase(last.find_last_not_of(" \t\r") + 1);
  return last.empty() ? "" : "; its log ends: " + last;
}

}  // namespace trainbench
