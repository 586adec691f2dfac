#include "core/links/drainage_search.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "core/base/dense.h"

namespace msgm::drainage {
namespace {

constexpr Index kNeighbours = 10;
constexpr double kLeastImprovement = 1e-9;

// A forest that keeps its score as links change, and can take changes back.
class Forest {
 public:
  Forest(Index zones, const InflowScore& score)
      : score_(score), downstream_(zones, kNowhere), inflows_(zones), known_(zones) {}

  const Downstream& downstream() const { return downstream_; }
  Index below(Index zone) const { return downstream_[zone]; }
  Indices inflows(Index zone) const { return inflows_[zone]; }
  double total() const { return total_; }
  Index changes() const { return count(history_); }

  void link(Index from, Index to) {
    history_.push_back({from, below(from), total_});
    const Index old = below(from);
    if (old == to) return;
    total_ -= score(old) + score(to);
    move(from, to);
    total_ += score(old) + score(to);
  }

  void undo_to(Index mark) {
    for (; changes() > mark; history_.pop_back()) {
      move(history_.back().from, history_.back().to);
      total_ = history_.back().total;
    }
  }

  bool returns_to(Index zone) const {
    Index at = below(zone);
    while (at != kNowhere && at != zone) at = below(at);
    return at == zone;
  }

 private:
  struct Change {
    Index from, to;
    double total;
  };

  void move(Index from, Index to) {
    const auto place = [from](Indices& set) {
      return std::lower_bound(set.begin(), set.end(), from);
    };
    const Index old = std::exchange(downstream_[from], to);
    if (old != kNowhere) inflows_[old].erase(place(inflows_[old]));
    if (to != kNowhere) inflows_[to].insert(place(inflows_[to]), from);
  }

  double score(Index zone) {
    if (zone == kNowhere || inflows_[zone].empty()) return 0;
    const auto [entry, is_new] = known_[zone].try_emplace(inflows_[zone]);
    if (is_new) entry->second = score_(zone, inflows_[zone]);
    return entry->second;
  }

  const InflowScore& score_;
  Downstream downstream_;
  std::vector<Indices> inflows_;
  std::vector<std::map<Indices, double>> known_;
  std::vector<Change> history_;
  double total_ = 0;
};

// Every move calls this on each forest it reaches, naming the one zone that could be in a cycle.
using Visit = std::function<void(Index)>;

// Cuts the river anywhere below `zone`, turns that stretch round so that `zone` is its outlet, and
// leaves it so or lets it drain into a neighbour.
void redirect(Forest& forest, Index zone, const Indices& neighbours, const Visit& visit) {
  Index last = zone;
  Index next = forest.below(zone);
  forest.link(zone, kNowhere);
  while (true) {
    visit(zone);
    const Index mark = forest.changes();
    for (const Index neighbour : neighbours) {
      forest.link(zone, neighbour);
      visit(zone);
      forest.undo_to(mark);
    }
    if (next == kNowhere) return;
    const Index after = forest.below(next);
    forest.link(next, last);
    last = std::exchange(next, after);
  }
}

// Takes `zone` out of its river, which closes behind it, and puts it just above or below a
// neighbour.
void reinsert(Forest& forest, Index zone, const Indices& neighbours, const Visit& visit) {
  for (const Index inflow : forest.inflows(zone)) forest.link(inflow, forest.below(zone));
  forest.link(zone, kNowhere);
  const Index mark = forest.changes();
  for (const Index neighbour : neighbours) {
    const Indices inflows = forest.inflows(neighbour);
    forest.link(zone, neighbour);
    visit(zone);
    for (const Index inflow : inflows) {
      forest.link(inflow, zone);
      visit(zone);
    }
    forest.undo_to(mark);
    forest.link(zone, forest.below(neighbour));
    forest.link(neighbour, zone);
    visit(zone);
    forest.undo_to(mark);
  }
}

// Makes the best move of one zone, if any raises the score.
bool improve(Forest& forest, Index zone, const Indices& neighbours) {
  double best_total = forest.total() + kLeastImprovement;
  Downstream best;
  const Visit keep_best = [&](Index moved) {
    if (!(forest.total() > best_total) || forest.returns_to(moved)) return;
    best_total = forest.total();
    best = forest.downstream();
  };
  const Index mark = forest.changes();
  for (const auto move : {redirect, reinsert}) {
    move(forest, zone, neighbours, keep_best);
    forest.undo_to(mark);
  }
  for (Index from = 0; from < count(best); ++from) forest.link(from, best[from]);
  return !best.empty();
}

void climb(Forest& forest, const Indices& order, const std::vector<Indices>& neighbours,
           const Workers& workers) {
  for (bool moved = true; moved;) {
    moved = false;
    for (const Index zone : order) {
      workers.poll();
      moved |= improve(forest, zone, neighbours[zone]);
    }
  }
}

// Prim's maximum spanning tree, draining to `outlet`.
void span(Forest& forest, const Matrix& affinity, Index outlet) {
  Indices nearest(affinity.rows(), outlet);
  Indices waiting(affinity.rows());
  std::iota(waiting.begin(), waiting.end(), 0);
  waiting.erase(waiting.begin() + outlet);
  const auto pull = [&](Index zone) { return affinity(zone, nearest[zone]); };
  while (!waiting.empty()) {
    const auto next = std::max_element(waiting.begin(), waiting.end(),
                                       [&](Index a, Index b) { return pull(a) < pull(b); });
    const Index joined = *next;
    waiting.erase(next);
    forest.link(joined, nearest[joined]);
    for (const Index zone : waiting) {
      if (affinity(zone, joined) > pull(zone)) nearest[zone] = joined;
    }
  }
}

}  // namespace

Downstream search_forest(const Matrix& affinity, const InflowScore& score, const Workers& workers) {
  const Index zones = affinity.rows();
  std::vector<Indices> neighbours(zones);
  for (Index zone = 0; zone < zones; ++zone) {
    for (const Index other : falling_order(affinity.col(zone))) {
      if (other != zone && count(neighbours[zone]) < kNeighbours) neighbours[zone].push_back(other);
    }
  }
  // The data set the order of the visits, so that the order of the columns does not matter.
  const Indices order = falling_order(affinity.colwise().sum());
  Forest forest(zones, score);
  span(forest, affinity, order[0]);
  // The tree first finds its outlets, or the other moves would tear up rivers that run backwards.
  climb(forest, order, std::vector<Indices>(zones), workers);
  climb(forest, order, neighbours, workers);
  return forest.downstream();
}

Index outlet_of(const Downstream& downstream, Index zone) {
  while (downstream[zone] != kNowhere) zone = downstream[zone];
  return zone;
}

}  // namespace msgm::drainage
