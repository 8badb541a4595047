// The entry point of every worker executable.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "bench/protocol/files.h"
#include "bench/worker/service.h"
#include "system/platform.h"

namespace trainbench {
namespace {

int serve(const std::filesystem::path& folder) {
  std::ifstream requests(pipe_address(folder / protocol::requests));
  std::ofstream replies(pipe_address(folder / protocol::replies));
  Service service(folder);
  for (std::string line; std::getline(requests, line);) {
    replies << reply_line(service.answer(line)) << '\n' << std::flush;
  }
  return 0;
}

// For a debugger or a sanitizer: one job, with no driver.
int run_alone(const std::filesystem::path& folder) {
  const protocol::TimeRequest time{
      .warm = true, .poison = true, .runs = 1, .outputs = (folder / protocol::outputs).string()};
  Service service(folder);
  for (const protocol::Request& request : std::vector<protocol::Request>{
           read_job_file(folder).start, protocol::PlanRequest{folder.string()}, time}) {
    const protocol::Reply reply = service.answer(request_line(request));
    std::cout << reply_line(reply) << '\n';
    if (!reply.is_ok()) return reply.is_skip() ? 4 : 3;
  }
  return 0;
}

}  // namespace
}  // namespace trainbench

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  if (words.size() == 2 && words[0] == "--serve") return trainbench::serve(words[1]);
  if (words.size() == 1 && std::ifstream(words[0] + '/' + trainbench::protocol::job)) {
    return trainbench::run_alone(words[0]);
  }
  std::cerr << "usage: " << arguments[0] << " JOB_FOLDER\n"
            << "Runs one job alone. `bench verify --keep-jobs` leaves such folders.\n";
  return 2;
}
