#include "core/fit/lag_choice.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"
#include "core/em/site_step.h"

namespace msgm {

namespace {

constexpr Index kUsualWindow = 40;
constexpr Index kLongestDelay = 250;
constexpr Index kWhiteningLags = 3;

// The rows of the segments that have `lead` rows before them, up to `most` in all.
Ranges rows_after(const Ranges& segments, Index lead, Index most) {
  Ranges rows;
  for (const auto [first, end] : segments) {
    const Index size = std::min(end - first - lead, most - total_size(rows));
    if (size > 0) rows.push_back({first + lead, first + lead + size});
  }
  return rows;
}

// Each signal's own innovations, compressed so that floods do not dominate, at unit length.
Matrix compressed_innovations(const MatrixView& signals, const Ranges& rows) {
  Matrix result = Matrix::Zero(rows.back().end, signals.cols());
  for (Index k = 0; k < signals.cols(); ++k) {
    Equation own{{k, 0, -1}};
    append_kernel(own, k, autoregress(signals.col(k), kWhiteningLags, rows).slopes);
    auto column = result.col(k);
    for (const Range& range : rows) add_terms(own, signals, range, -1, &column[range.begin]);
    const double limit = 4 * column.cwiseAbs().mean();
    column = column.cwiseMin(limit).cwiseMax(-limit);
    column /= column.norm() + 1e-300;
  }
  return result;
}

// The strongest run of correlations at lags from 1 on, as a z-score and the lag where it ends.
std::pair<double, Index> strongest_run(const VectorView& z) {
  std::pair<double, Index> best{0, 0};
  for (Index lag = 0; lag < z.size(); ++lag) {
    const Index width = std::min(1 + static_cast<Index>(std::sqrt(as_real(lag))), lag + 1);
    const double run = z.segment(lag + 1 - width, width).sum() / std::sqrt(as_real(width));
    best = std::max(best, {std::max(run, z[lag]), lag + 1});
  }
  return best;
}

// Akaike's criterion for each row, at orders 1 to `most`.
Vector order_criteria(const Record& record, Index site, const Vector& target,
                      const Indices& sources, Index most) {
  Regressors regressors;
  for (Index lag = 1; lag <= most; ++lag)
    append_lags(regressors, record.values(), sources, {lag, lag + 1});
  regressors.push_back({target.data(), 0});
  Matrix gram = record.gram(site, regressors);
  gram.diagonal().array() += 1e-9 * gram.diagonal().maxCoeff() + 1e-12;
  const Vector parts = cholesky(gram).bottomRows(1).transpose().cwiseAbs2();
  const double rows = as_real(record.usable(site));
  Vector criteria(most);
  for (Index order = 1; order <= most; ++order) {
    const Index used = order * count(sources);
    criteria[order - 1] = std::log(parts.tail(parts.size() - used).sum()) +
                          2 * as_real(used) / std::max(rows - as_real(used) - 1, 1.0);
  }
  return criteria;
}

}  // namespace

GlobalLags::GlobalLags(const MatrixView& signals, const Ranges& segments, const Workers& workers) {
  const Index zones = signals.cols();
  const Index size = total_size(segments);
  chosen =
      std::max<Index>(std::min({kUsualWindow, size / 25, std::max<Index>(1000 / zones, 4)}), 1);
  const Ranges whitened = rows_after(segments, kWhiteningLags, 20000);
  const Index affordable =
      1'500'000'000 / (zones * zones * std::max<Index>(total_size(whitened), 1));
  const Index longest = std::min(std::clamp(affordable, kUsualWindow, kLongestDelay), size / 10);
  const Ranges rows = rows_after(whitened, longest, size);
  if (zones < 2 || longest <= chosen || rows.empty()) return;

  const Matrix innovations = compressed_innovations(signals, whitened);
  Regressors now;
  append_lags(now, innovations, sequence(zones), {0, 1});
  std::vector<std::vector<std::pair<double, Index>>> peaks(
      zones, std::vector<std::pair<double, Index>>(zones));
  workers.for_each(zones, [&](Index from) {
    Regressors past;
    append_lags(past, innovations, {from}, {1, longest + 1});
    Matrix z = sum_products(past, now, rows) * std::sqrt(as_real(total_size(rows)));
    // Slow shared forcing lifts every lag alike.
    z.rowwise() -= z.colwise().mean().eval();
    for (Index to = 0; to < zones; ++to) {
      if (to != from) peaks[to][from] = strongest_run(z.col(to));
    }
  });
  // Only each zone's two clearest sources count: the rest are mostly paths through them. A pair
  // that is clearer the other way round shows only that events recur.
  for (Index to = 0; to < zones; ++to) {
    auto into = peaks[to];
    for (Index from = 0; from < zones; ++from) {
      if (peaks[from][to].first > into[from].first) into[from] = {};
    }
    std::sort(into.rbegin(), into.rend());
    for (Index i = 0; i < 2; ++i) {
      if (into[i].first > std::max(5.5, into[0].first / 2)) reach = std::max(reach, into[i].second);
    }
  }
  chosen = std::max(chosen, std::min(reach + reach / 4 + 2, longest));
}

Index choose_local_lags(Record& record, const Model& model, const MatrixView& zones,
                        const std::vector<Indices>& neighbours, const Workers& workers) {
  constexpr Index kSample = 16;
  constexpr Index kSources = 6;
  const Index sites = model.sites();
  Index longest_segment = 0;
  for (const Range& segment : record.segments())
    longest_segment = std::max(longest_segment, segment.size());
  const Index by_cost =
      std::clamp<Index>(240 / (count(neighbours[0]) + 1), 4, sites > 1000 ? 4 : 24);
  const Index most = std::min(by_cost, longest_segment / 40);
  if (most <= model.local_lags) return model.local_lags;

  record.set_local_lags(most);
  const Index sample = std::min(sites, kSample);
  Matrix criteria(most, sample);
  Vector rows(sample);
  workers.for_each(sample, [&](Index s) {
    const Index site = (2 * s + 1) * sites / (2 * sample);
    Indices sources{site};
    sources.insert(sources.end(), neighbours[site].begin(),
                   neighbours[site].begin() + std::min(kSources, count(neighbours[site])));
    const Vector target =
        record.values().col(site) - product(zones, model.loadings.row(site).transpose());
    criteria.col(s) = order_criteria(record, site, target, sources, most);
    rows[s] = as_real(record.usable(site));
  });
  const Vector mean = product(criteria, rows / std::max(rows.sum(), 1.0));
  Index chosen = model.local_lags;
  while (chosen < most && mean[chosen - 1] > mean.tail(most - chosen).minCoeff() + 0.0005) ++chosen;
  record.set_local_lags(chosen);
  return chosen;
}

}  // namespace msgm
