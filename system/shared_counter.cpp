#include "system/shared_counter.h"

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <fstream>

namespace trainbench {

SharedCounter::SharedCounter(const std::filesystem::path& path) {
  namespace ipc = boost::interprocess;
  // Without its blocks, a store would raise SIGBUS on a full disk. Appending spares a count that
  // the other process has begun.
  const std::string zeros(sizeof(std::int64_t), '\0');
  if (!(std::ofstream(path, std::ios::app | std::ios::binary) << zeros << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot map " + path.string());
  }
  const auto region = std::make_shared<ipc::mapped_region>(
      ipc::file_mapping(path.string().c_str(), ipc::read_write), ipc::read_write);
  count_ = {region, static_cast<std::int64_t*>(region->get_address())};
}

}  // namespace trainbench
