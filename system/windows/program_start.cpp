// Part of every executable.

#include <fcntl.h>
#include <io.h>

#include <cstdlib>

#include "system/windows/api.h"

namespace {

[[maybe_unused]] const bool has_started = [] {
// Files and streams hold the same bytes as on other systems.
#ifdef _UCRT
  _set_fmode(_O_BINARY);
#else
  _fmode = _O_BINARY;
#endif
  for (const int stream : {0, 1, 2}) _setmode(stream, _O_BINARY);
  // A crash or a missing DLL must end a worker, and not wait in a window. Children inherit this.
  SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
  return true;
}();

}  // namespace
