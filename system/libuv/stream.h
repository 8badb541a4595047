#pragma once

#include <uv.h>

#include <functional>

#include "system/channel.h"

// What pipes and sockets share. All are on one loop, which runs only while its one thread waits.
namespace trainbench {

struct Stream {
  uv_any_handle handle;
  std::string received;
  bool has_ended = false;
  // Where a pipe takes no bytes until the other process has opened it: what waits for that.
  OwnedStream listener{nullptr, nullptr};
  std::string unsent;
  Stream* listens_for = nullptr;  // of that listener
};

// `init` readies the handle, which is closed with the stream.
OwnedStream make_stream(const std::function<void(uv_loop_t*, uv_any_handle&)>& init);

// Never waits, and returns whether the text is on its way.
bool write_text(Stream& stream, std::string text);

uv_loop_t* event_loop();
// Runs callbacks until one calls end_wait(), or the time is up.
void wait_for_events(double timeout_seconds);
void end_wait();

// Each platform defines these two.

// The end of a new named pipe at which this process reads or writes. Throws std::system_error.
OwnedStream make_pipe(const std::filesystem::path& path);
// Within `work`, writing to a closed socket is only an error.
void without_pipe_signal(const std::function<void()>& work);

}  // namespace trainbench
