#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "bench/system/append_file.h"
#include "reports/run.h"

namespace trainbench {

// What an unfinished run has done so far, one JSON object a line, from which it can be resumed.
// Every entry has a topic, such as one key's measurement. docs/results.md describes the file.
class Journal {
 public:
  // Reads what the folder's journal holds, if it has one, and goes on at its end. Throws
  // InputError if it is damaged or in use.
  explicit Journal(const std::filesystem::path& folder);

  // Throws std::system_error.
  void add(const std::string& topic, const Json& entry);
  // The entries that were there when it was opened, in order. Each is given out once.
  std::vector<Json> take(const std::string& topic);
  bool has_untaken() const { return !earlier_.empty(); }
  std::size_t entries_added() const { return entries_added_; }

  // Comes before each topic; for a command that measures the same keys more than once.
  std::string section;

 private:
  AppendFile file_;
  std::map<std::string, std::vector<Json>> earlier_;
  std::size_t entries_added_ = 0;
};

}  // namespace trainbench
