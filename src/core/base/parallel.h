#ifndef MSGM_CORE_BASE_PARALLEL_H
#define MSGM_CORE_BASE_PARALLEL_H

#include <functional>

#include "core/base/types.h"

namespace msgm {

// Runs independent tasks on up to `threads` threads. Threads live only inside a loop, so a later
// fork is safe. Tasks are cut without regard to the thread count, so results do not depend on it.
struct Workers {
  Index threads = 1;
  // Throws when the user has interrupted. Called on the calling thread only.
  std::function<void()> poll = [] {};

  void for_each(Index tasks, const std::function<void(Index)>& task) const;

  // One task for each run of up to `width` of the items 0, ..., items - 1.
  void for_blocks(Index items, Index width, const std::function<void(Range)>& task) const;

  // For the loops inside each of so many tasks: these workers if there is one task, and else one
  // thread, which polls only if it is the calling one.
  Workers within(Index tasks) const;
};

}  // namespace msgm

#endif
