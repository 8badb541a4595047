#pragma once

#include <filesystem>

namespace trainbench {

// An open file, which no child inherits. Below zero, libuv's code for why it could not be opened.
class Descriptor {
 public:
  Descriptor(const std::filesystem::path& path, int libuv_flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int get() const { return number_; }
  // Holds the file against others who call this. False only if another does: some shared file
  // systems have no locks.
  bool try_lock() const;

 private:
  int number_;
};

}  // namespace trainbench
