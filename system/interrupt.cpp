#include "system/interrupt.h"

#include <system_error>

namespace trainbench {

std::exception_ptr until_cut_short(const std::function<void()>& work) {
  try {
    work();
    return nullptr;
  } catch (const Interrupted&) {
    return std::current_exception();
  } catch (const std::system_error&) {
    return std::current_exception();
  }
}

}  // namespace trainbench
