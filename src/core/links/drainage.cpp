#include "core/links/drainage.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/links/drainage_delays.h"
#include "core/links/drainage_search.h"

namespace msgm {
namespace drainage {
namespace {

constexpr Index kFewestSteps = 10;
constexpr Index kFirstMaxLag = 32;
constexpr Index kLastMaxLag = 256;
// How far back a zone's own past is used. No window ends further than this past the last lag.
constexpr Index kMemory = 16;
// A clearer lead than this earns no more, or links would skip zones to lengthen their delay.
constexpr double kClearLead = 0.2;

Delays measure_delays(Correlations& correlations, const MatrixView& positions, Index first_max_lag,
                      Index last_max_lag, const Workers& workers) {
  for (Index max_lag = first_max_lag;; max_lag = std::min(2 * max_lag, last_max_lag)) {
    correlations.extend(max_lag + kMemory, workers);
    Delays delays(correlations, positions, max_lag, workers);
    if (max_lag == last_max_lag || !delays.cut_short()) return delays;
  }
}

// What links are worth, in units of twice the log-likelihood of a step.
struct Evidence {
  const Correlations& correlations;
  const Delays& delays;

  double nearness(Index a, Index b) const { return 1 / std::sqrt(1 + delays.distance(a, b)); }
  // The price of a link: the log of the number of pairs and lags searched, as in an extended BIC.
  double price(Index a, Index b) const {
    return delays.threshold() / (2 * correlations.steps(a, b));
  }

  double weight(Index from, Index to) const {
    const double timely = delays.timeliness(from, to, delays.arrival(from, to).centre());
    const double lead = delays.lead(from, to).correlation - delays.lead(to, from).correlation;
    return nearness(from, to) * timely * timely * std::exp(std::min(lead, kClearLead));
  }

  // The worth of each pair alone, in its better direction.
  Matrix affinity() const {
    Matrix worth = Matrix::Zero(correlations.zones(), correlations.zones());
    for (Index a = 0; a < worth.rows(); ++a) {
      for (Index b = 0; b < a; ++b) {
        const double peak =
            std::max(delays.arrival(a, b).correlation, delays.arrival(b, a).correlation);
        const double explained = std::pow(std::min(peak, 1.0) / (1 + kNoiseFloor), 2);
        worth(a, b) = worth(b, a) = nearness(a, b) * (-std::log1p(-explained) - price(a, b));
      }
    }
    return worth;
  }

  // The zone's own past, three windows for each inflow, then the zone itself.
  std::vector<Window> regression(Index zone, const Indices& inflows) const {
    std::vector<Window> windows{{zone, {1, 2}}};
    for (Index lag = 1; lag < kMemory; lag *= 2) windows.push_back({zone, {lag + 1, 2 * lag + 1}});
    for (const Index from : inflows) {
      const Range peak = delays.arrival(from, zone).lags;
      for (const Index shift : {-peak.size(), Index{0}, peak.size()}) {
        const Range lags{std::max<Index>(0, peak.begin + shift), peak.end + shift};
        if (lags.size() > 0) windows.push_back({from, lags});
      }
    }
    windows.push_back({zone, {0, 1}});
    return windows;
  }

  // Each inflow, the most credible first, earns its weight times what it adds to those before it.
  double score(Index zone, Indices inflows) const {
    std::stable_sort(inflows.begin(), inflows.end(),
                     [&](Index a, Index b) { return weight(a, zone) > weight(b, zone); });
    const std::vector<Window> windows = regression(zone, inflows);
    // The last row of the factor splits the zone's variance among the windows, in their order.
    const Vector shares =
        cholesky(correlations.among(windows)).bottomRows(1).transpose().cwiseAbs2();
    Index used = 0;
    const auto log_variance_after = [&](Index source) {
      while (used + 1 < count(windows) && windows[used].zone == source) ++used;
      return std::log(std::max(kNoiseFloor, shares.tail(shares.size() - used).sum()));
    };
    double total = 0;
    double before = log_variance_after(zone);
    for (const Index from : inflows) {
      const double after = log_variance_after(from);
      total += weight(from, zone) * (before - after - price(from, zone));
      before = after;
    }
    return total;
  }

  // A pulse's front is what the past leaves unexplained, so its peak may come just after.
  Index peak_lag(Index from, Index to) const {
    const Range lags = delays.arrival(from, to).lags;
    const Index last = std::min(lags.end + lags.size(), delays.max_lag());
    Index best = lags.begin;
    for (Index lag = lags.begin + 1; lag <= last; ++lag) {
      if (correlations(from, to, lag) > correlations(from, to, best)) best = lag;
    }
    return best;
  }
};

std::vector<DrainageLink> transport_links(const Downstream& downstream, const Evidence& evidence) {
  Indices votes(downstream.size());
  for (Index from = 0; from < count(downstream); ++from) {
    if (downstream[from] == kNowhere) continue;
    votes[outlet_of(downstream, from)] += evidence.delays.leads_any(from) ? 1 : -1;
  }
  std::vector<DrainageLink> links;
  for (Index from = 0; from < count(downstream); ++from) {
    const Index to = downstream[from];
    if (to == kNowhere) continue;
    if (evidence.delays.leads(from, to) || votes[outlet_of(downstream, from)] >= 0) {
      links.push_back({from, to, evidence.peak_lag(from, to)});
    }
  }
  return links;
}

}  // namespace
}  // namespace drainage

std::vector<DrainageLink> drainage_forest(const MatrixView& signals, const MatrixView& positions,
                                          std::optional<Index> max_lag, const Workers& workers) {
  using namespace drainage;
  const Index steps = signals.rows();
  if (signals.cols() < 2 || steps < kFewestSteps) return {};
  const Index last = max_lag ? std::min(*max_lag, steps / 2) : std::min(kLastMaxLag, steps / 8);
  const Index first = max_lag ? last : std::min(kFirstMaxLag, last);

  Correlations correlations(signals, workers);
  const Delays delays = measure_delays(correlations, positions, first, last, workers);
  const Evidence evidence{correlations, delays};
  const InflowScore score = [&](Index zone, const Indices& inflows) {
    return evidence.score(zone, inflows);
  };
  return transport_links(search_forest(evidence.affinity(), score, workers), evidence);
}

}  // namespace msgm
