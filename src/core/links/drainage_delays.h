#ifndef MSGM_CORE_LINKS_DRAINAGE_DELAYS_H
#define MSGM_CORE_LINKS_DRAINAGE_DELAYS_H

#include "core/links/drainage_correlations.h"

namespace msgm::drainage {

// The run of lags over which one zone's rises best match another's.
struct Peak {
  Range lags{0, 1};
  double correlation = 0;
  double centre() const { return static_cast<double>(lags.begin + lags.end - 1) / 2; }
};

// Which zones lead which, and by how long, from the lags 0, ..., max_lag.
class Delays {
 public:
  Delays(const Correlations& correlations, const MatrixView& positions, Index max_lag,
         const Workers& workers);

  Index max_lag() const { return max_lag_; }

  // In units of the usual distance to a nearest neighbour; 1 without positions.
  double distance(Index a, Index b) const { return distance_(a, b); }

  // The squared z-score that chance passes for any pair and lag in one data set of twenty.
  double threshold() const { return threshold_; }

  // The peak of the correlation at a positive lag less that at the negative one.
  const Peak& lead(Index from, Index to) const { return leads_[from][to]; }
  bool leads(Index from, Index to) const;
  bool leads_any(Index from) const { return follower_[from] >= 0; }

  // The peak of the correlation with what the past of `to` leaves unexplained, among timely lags.
  const Peak& arrival(Index from, Index to) const { return arrivals_[to][from]; }

  // 1 for a lag that the network's usual speed allows over the distance, and less for a shorter
  // one: that is more likely rain on both zones, unless the correlation is one-sided, as it is
  // through a reservoir.
  double timeliness(Index from, Index to, double lag) const;

  // Whether longer lags may hold more: most zones lead none, or a lead is near the last lag.
  bool cut_short() const;

 private:
  std::vector<Peak> leads_from(Index from) const;
  std::vector<Peak> arrivals_at(Index to) const;
  Index closest_follower(Index from) const;
  double usual_slowness() const;

  const Correlations& correlations_;
  Index max_lag_;
  Matrix distance_;
  double threshold_;
  std::vector<std::vector<Peak>> leads_;
  std::vector<std::vector<Peak>> arrivals_;
  Indices follower_;           // -1 for a zone that leads none
  double least_slowness_ = 0;  // in steps for a unit of distance
};

}  // namespace msgm::drainage

#endif
