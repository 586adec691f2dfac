#include "core/base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

namespace msgm {

void Workers::for_each(Index tasks, const std::function<void(Index)>& task) const {
  std::atomic<Index> next{0};
  const auto work = [&](bool polls) {
    try {
      for (Index i = next++; i < tasks; i = next++) {
        if (polls) poll();
        task(i);
      }
    } catch (...) {
      next = tasks;
      throw;
    }
  };
  std::vector<std::future<void>> others;
  for (Index i = 1; i < std::min(threads, tasks); ++i) {
    others.push_back(std::async(std::launch::async, work, false));
  }
  work(true);
  for (auto& other : others) other.get();
}

void Workers::for_blocks(Index items, Index width, const std::function<void(Range)>& task) const {
  for_each((items + width - 1) / width, [&](Index block) {
    task({block * width, std::min(items, (block + 1) * width)});
  });
}

Workers Workers::within(Index tasks) const {
  if (tasks == 1) return *this;
  return {1, [this, caller = std::this_thread::get_id()] {
            if (std::this_thread::get_id() == caller) poll();
          }};
}

}  // namespace msgm
