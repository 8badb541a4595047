#include <cstdio>
#include <cstdlib>

#include "bench/doctor/probe/probe.h"

void trainbench::doctor::publish(const nlohmann::json& facts) {
  const std::string line = facts.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  std::printf("\nfacts: %s\n", line.c_str());
  std::fflush(stdout);
}

int main(int count, char** words) {
  const std::string subject = count > 1 ? words[1] : "";
  nlohmann::json facts = nlohmann::json::object();
  if (subject == "driver") {
    trainbench::doctor::probe_driver(facts);
  } else if (subject == "libraries") {
    trainbench::doctor::probe_libraries(facts, {words + 2, words + count});
  } else {
    std::fputs("usage: doctor-probe driver | doctor-probe libraries [FILE...]\n", stderr);
    return 2;
  }
  trainbench::doctor::publish(facts);
  // The libraries' exit handlers have nothing to add.
  std::_Exit(0);
}
