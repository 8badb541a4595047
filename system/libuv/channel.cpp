#include "system/channel.h"

#include <array>
#include <utility>

#include "system/libuv/stream.h"

namespace trainbench {
namespace {

bool has_line(const Stream& stream) { return stream.received.find('\n') != std::string::npos; }

void lend_buffer(uv_handle_t* /*handle*/, std::size_t /*suggested_bytes*/, uv_buf_t* buffer) {
  static std::array<char, 1 << 16> bytes;
  *buffer = uv_buf_init(bytes.data(), bytes.size());
}

void keep_received(uv_stream_t* handle, ssize_t count, const uv_buf_t* buffer) {
  Stream& stream = *static_cast<Stream*>(handle->data);
  if (count > 0) stream.received.append(buffer->base, count);
  if (count < 0) stream.has_ended = true;
  end_wait();
}

}  // namespace

Channel::Channel(const std::filesystem::path& pipe) : stream_(make_pipe(pipe)) {}

bool Channel::is_closed() const { return stream_->has_ended && !has_line(*stream_); }

bool Channel::write_line(const std::string& line) const {
  if (stream_->listener) {
    stream_->unsent += line + '\n';
    return true;
  }
  const bool has_room = uv_stream_get_write_queue_size(&stream_->handle.stream) == 0;
  return write_text(*stream_, line + '\n') && has_room && !is_closed();
}

void Channel::await_any(const std::vector<const Channel*>& channels, double timeout_seconds) {
  for (const Channel* channel : channels) {
    if (has_line(*channel->stream_)) return;
  }
  for (const Channel* channel : channels) {
    if (channel->is_closed()) continue;
    uv_read_start(&channel->stream_->handle.stream, lend_buffer, keep_received);
  }
  wait_for_events(timeout_seconds);
  for (const Channel* channel : channels) uv_read_stop(&channel->stream_->handle.stream);
}

std::optional<std::string> Channel::read_line(double timeout_seconds) {
  constexpr std::size_t max_line_bytes = 16 << 20;
  await_any({this}, timeout_seconds);
  std::string& received = stream_->received;
  const std::size_t end = received.find('\n');
  if (end == std::string::npos) {
    if (received.size() > max_line_bytes) return std::exchange(received, "");
    return std::nullopt;
  }
  std::string line = received.substr(0, end);
  received.erase(0, end + 1);
  return line;
}

}  // namespace trainbench
