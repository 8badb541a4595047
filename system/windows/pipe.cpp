#include <fmt/format.h>

#include <random>

#include "system/files.h"
#include "system/libuv/error.h"
#include "system/libuv/stream.h"

namespace trainbench {
namespace {

OwnedStream make_pipe_handle() {
  return make_stream(
      [](uv_loop_t* loop, uv_any_handle& handle) { uv_pipe_init(loop, &handle.pipe, /*ipc=*/0); });
}

void take_connection(uv_stream_t* listener, int /*status*/) {
  Stream& stream = *static_cast<Stream*>(listener->data)->listens_for;
  stream.has_ended = uv_accept(listener, &stream.handle.stream) != 0;
  stream.listener.reset();
  if (!stream.unsent.empty()) write_text(stream, std::move(stream.unsent));
  end_wait();
}

}  // namespace

OwnedStream make_pipe(const std::filesystem::path& path) {
  std::random_device random;
  const std::string name =
      fmt::format(R"(\\.\pipe\trainbench-{:08x}{:08x}{:08x})", random(), random(), random());
  OwnedStream stream = make_pipe_handle();
  stream->listener = make_pipe_handle();
  stream->listener->listens_for = stream.get();
  uv_any_handle& listener = stream->listener->handle;
  uv_pipe_pending_instances(&listener.pipe, 1);
  int error = uv_pipe_bind(&listener.pipe, name.c_str());
  if (error == 0) error = uv_listen(&listener.stream, 1, take_connection);
  if (error != 0) throw libuv_error(error, "cannot make " + path.string());
  write_atomically(path, name);
  return stream;
}

void without_pipe_signal(const std::function<void()>& work) { work(); }

// A child's pipes close when it ends, which wakes whoever waits for them.
void wake_when_a_child_ends() {}

}  // namespace trainbench
