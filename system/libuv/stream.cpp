#include "system/libuv/stream.h"

#include <algorithm>

#include "system/terminal.h"

namespace trainbench {
namespace {

bool is_waiting = false;

}  // namespace

OwnedStream make_stream(const std::function<void(uv_loop_t*, uv_any_handle&)>& init) {
  OwnedStream stream(new Stream{}, [](Stream* closing) {
    uv_close(&closing->handle.handle,
             [](uv_handle_t* closed) { delete static_cast<Stream*>(closed->data); });
  });
  init(event_loop(), stream->handle);
  stream->handle.handle.data = stream.get();
  return stream;
}

bool write_text(Stream& stream, std::string text) {
  struct Write : uv_write_t {
    std::string text;
  };
  auto* write = new Write{{}, std::move(text)};
  const uv_buf_t buffer = uv_buf_init(write->text.data(), write->text.size());
  const auto forget = [](uv_write_t* done, int /*status*/) { delete static_cast<Write*>(done); };
  int error = 0;
  without_pipe_signal([&] { error = uv_write(write, &stream.handle.stream, &buffer, 1, forget); });
  if (error != 0) delete write;
  return error == 0;
}

uv_loop_t* event_loop() {
  static uv_loop_t* const loop = [] {
    // libuv aborts if a descriptor of its own has the number of a standard stream.
    prepare_standard_streams();
    uv_loop_t* made = uv_default_loop();
    if (made == nullptr) throw std::system_error(errno, std::generic_category(), "cannot wait");
    return made;
  }();
  return loop;
}

void wait_for_events(double timeout_seconds) {
  static uv_timer_t timer;
  if (timer.loop == nullptr) uv_timer_init(event_loop(), &timer);
  uv_update_time(event_loop());
  const auto milliseconds = static_cast<std::uint64_t>(std::max(timeout_seconds, 0.0) * 1000);
  uv_timer_start(&timer, [](uv_timer_t*) { end_wait(); }, milliseconds, 0);
  // Turn by turn, so that a wait of no time still looks once.
  without_pipe_signal([] {
    for (is_waiting = true; is_waiting;) uv_run(event_loop(), UV_RUN_ONCE);
    // On Windows, what the last turn has found is delivered in the next.
    if (uv_timer_get_due_in(&timer) == 0) uv_run(event_loop(), UV_RUN_NOWAIT);
  });
  uv_timer_stop(&timer);
}

void end_wait() {
  is_waiting = false;
  uv_stop(event_loop());
}

}  // namespace trainbench
