#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "bench/measure/harness.h"
#include "bench/modules/model_reader.h"
#include "bench/session/named_backends.h"
#include "workloads/shapes/shapes.h"

namespace trainbench {

// What `bench` was asked to do, in a form that can be asked again.
struct Invocation {
  std::vector<std::string> arguments;  // without the command's name
  // What was read from files that may change, or from a pipe, by the name given.
  std::map<std::string, ImportedShapes> shape_files;
  std::map<std::string, std::vector<HostSlots>> host_files;
  ModelReader models;
  NamedBackends names;
  std::string command_line;  // the whole of it, as typed

  // Of a run that is being resumed.
  std::filesystem::path folder;
  std::unique_ptr<Journal> journal;
  Run earlier;  // as it began

  // What `read` gives; or in a resumed run, what it gave when the run began. Otherwise a file that
  // is named twice is read twice, since a pipe refuses that.
  template <class Content>
  const Content& remember(std::map<std::string, Content>& files, const std::string& file,
                          const auto& read) const {
    if (folder.empty() || !files.contains(file)) files.insert_or_assign(file, read());
    return files.at(file);
  }
};

// Thrown by --resume, which starts over with the command of that folder.
struct ResumeRequested {
  std::filesystem::path folder;
};

// Makes the journal's first entry.
void record_beginning(Journal& journal, const Invocation& invocation, const Run& run);

// Reads that entry, and moves to the working folder of that time. `arguments` are those given now.
// Throws InputError.
Invocation resumed_invocation(const std::filesystem::path& folder,
                              const std::vector<std::string>& arguments);

// Records the machine and the back ends or, if the journal has them, throws InputError unless they
// are what they were.
void record_or_require_environment(const Harness& harness, const Run& now);

}  // namespace trainbench
