#include "core/links/node_series.h"

#include <algorithm>
#include <cmath>

#include "core/base/tuning.h"
#include "core/series/autoregression.h"
#include "core/series/common_level.h"
#include "core/series/cycles.h"
#include "core/series/regression.h"
#include "core/series/robust.h"

namespace msgm {

namespace {

// The level, and then the sites' deviations from it along the leading eigenvectors of their
// covariance at lag 1, to which sensor noise adds nothing.
Matrix with_patterns(const MatrixView& y, const Indices& sites, const CommonLevel& common,
                     double persistence) {
  const Index size = std::min(count(sites), tuning::kPatternSites);
  Matrix deviations(y.rows(), size);
  for (Index m = 0; m < size; ++m) {
    const Index i = m * count(sites) / size;
    deviations.col(m) = y.col(sites[i]) - common.slopes[i] * common.level;
    if (std::isnan(deviations.col(m).sum()))
      deviations.col(m) = carry_forward(deviations.col(m), persistence);
  }
  const Matrix lagged =
      cross(deviations.topRows(y.rows() - 1), deviations.bottomRows(y.rows() - 1));
  const Index patterns = std::min(tuning::kPatterns, size - 1);
  Matrix series = Matrix::Zero(y.rows(), 1 + patterns);
  series.col(0) = carry_forward(common.level, persistence);
  add_product(deviations, symmetric_eigen(lagged + lagged.transpose()).vectors.leftCols(patterns),
              series.rightCols(patterns));
  return series;
}

// The patterns' residuals given the zone's present level and the past of all its `series`.
Matrix pattern_innovations(const Matrix& series, const Vector& mask) {
  const Index patterns = series.cols() - 1;
  const Range rows{std::min(tuning::kSingleLags, series.rows()), series.rows()};
  Regressors regressors;
  append_lags(regressors, series, {0}, {0, 1});
  append_lags(regressors, series, sequence(series.cols()), {1, rows.begin + 1});
  const Index given = count(regressors);
  append_lags(regressors, series, sequence(patterns, 1), {0, 1});
  const Matrix gram = weighted_products(regressors, regressors, rows,
                                        mask.tail(std::min(rows.size(), mask.size())));
  regressors.resize(given);
  Matrix left = series.rightCols(patterns);
  left.topRows(rows.begin).setZero();
  add_fitted(regressors, -Partialled(gram, sequence(given), sequence(patterns, given)).slopes, rows,
             left.bottomRows(rows.size()));
  return left;
}

// Gram-Schmidt, to unit variance. A column that is no more than rounding error becomes 0.
void orthonormalise(MatrixSpan columns, double observed) {
  for (Index j = 0; j < columns.cols(); ++j) {
    for (Index i = 0; i < j; ++i)
      columns.col(j) -= columns.col(i) * (columns.col(i).dot(columns.col(j)) / observed);
    const double deviation = columns.col(j).norm() / std::sqrt(observed);
    columns.col(j) *= deviation * deviation > tuning::kLeastNoise ? 1 / deviation : 0;
  }
}

}  // namespace

Vector NodeSeries::mask(Index zone) const {
  return total_size(runs[zone]) == levels.rows() ? Vector() : indicator(runs[zone], levels.rows());
}

NodeSeries::NodeSeries(const Panel& panel, const Indices& labels, Index zones, Index longest_lag,
                       double clip, const Workers& workers)
    : zones(zones),
      lead(longest_lag + 1),
      levels(panel.y.rows(), zones),
      runs(zones),
      innovations(zones),
      clipped(zones) {
  const std::vector<Indices> members = members_of(labels, zones);
  const Index size = levels.rows();
  const Ranges memory = widening_lags(tuning::kSingleLags,
                                      std::min(tuning::kLongestMemory, size / tuning::kRowsPerLag));
  const Vector outside =
      indicator(panel.segments, size).unaryExpr([](double in) { return in > 0 ? 0.0 : NAN; });
  workers.for_each(zones, [&](Index zone) {
    const Indices& sites = members[zone];
    const CommonLevel common(panel.moving, sites);
    levels.col(zone) = common.level + outside;
    const FirstOrder first_order(levels.col(zone));
    runs[zone] = first_order.runs();
    const Vector observed_rows = mask(zone);
    const double seen = std::max(first_order.observed(), 1.0);
    const Matrix patterns = count(sites) == 1
                                ? Matrix(size, 0)
                                : pattern_innovations(with_patterns(panel.moving, sites, common,
                                                                    first_order.persistence()),
                                                      observed_rows);

    innovations[zone].setZero(size + 2 * lead, 1 + patterns.cols());
    auto out = innovations[zone].middleRows(lead, size);
    double kept = 1;
    const Vector rises = first_order.innovations(levels.col(zone), clip, &kept);
    clipped[zone] = 1 - kept;
    out.col(0) = Autoregression(rises, memory, observed_rows).residuals(rises);
    out.rightCols(patterns.cols()) = patterns;
    for (Index j = 0; j < out.cols(); ++j) {
      if (observed_rows.size() > 0) out.col(j).array() *= observed_rows.array();
      winsorise(out.col(j), seen, clip);
      first_order.centre(out.col(j));
    }
    // Where floods have a season, cutting them back brings the cycle into the innovations again.
    if (panel.cycles.size() > 0) {
      const Vector gaps = 0 * levels.col(zone);
      out.colwise() += gaps;
      remove_cycles(panel.cycles, out, {});
      out = out.array().isNaN().select(0, out);
    }
    orthonormalise(out, seen);
  });
  total.setZero(size + 2 * lead);
  for (Index zone = 0; zone < zones; ++zone) total += innovations[zone].col(0);
  slow.setZero(lead + size);
  slow.tail(size) = total.segment(lead - 1, size);
  for (Index t = 1; t < slow.size(); ++t) slow[t] += (1 - 1 / tuning::kSlowForcing) * slow[t - 1];
}

}  // namespace msgm
