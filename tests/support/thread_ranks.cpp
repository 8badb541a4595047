#include "tests/support/thread_ranks.h"

#include <barrier>
#include <cstring>
#include <future>

namespace trainbench {
namespace {

struct Meeting {
  explicit Meeting(int count) : all_there(count), offers(count) {}
  std::barrier<> all_there;
  std::vector<std::string> offers;
};

class ThreadRanks final : public Ranks {
 public:
  ThreadRanks(Meeting& meeting, int rank) : meeting_(meeting), rank_(rank) {}

  RankPlace place() const override {
    const auto count = static_cast<int>(meeting_.offers.size());
    return {rank_, count, rank_, count};
  }

  void sum(const float* values, float* sums, Index count) override {
    const auto all = gather({reinterpret_cast<const char*>(values), count * sizeof(float)});
    std::fill_n(sums, count, 0.0F);
    std::vector<float> addend(count);
    for (const std::string& bytes : all) {
      if (bytes.size() != count * sizeof(float)) throw std::logic_error("the ranks' counts differ");
      std::memcpy(addend.data(), bytes.data(), bytes.size());
      for (Index i = 0; i < count; ++i) sums[i] += addend[i];
    }
  }

  std::vector<std::string> gather(const std::string& bytes) override {
    meeting_.offers[rank_] = bytes;
    barrier();
    std::vector<std::string> all = meeting_.offers;
    barrier();
    return all;
  }

  void barrier() override { meeting_.all_there.arrive_and_wait(); }

 private:
  Meeting& meeting_;
  int rank_;
};

}  // namespace

void run_on_ranks(int count, const std::function<void(Ranks&)>& work) {
  Meeting meeting(count);
  std::vector<std::future<void>> threads;
  for (int rank = 0; rank < count; ++rank) {
    threads.push_back(std::async(std::launch::async, [&, rank] {
      ThreadRanks ranks(meeting, rank);
      work(ranks);
    }));
  }
  for (std::future<void>& thread : threads) thread.get();
}

}  // namespace trainbench
