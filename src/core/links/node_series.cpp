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

// The sites' deviations from their level along the leading eigenvectors of their covariance at lag
// 1, to which sensor noise adds nothing. Returns what is left of those given the present level and
// the past of them all.
Matrix pattern_innovations(const MatrixView& y, const Indices& sites, const CommonLevel& common,
                           double persistence, const Vector& mask) {
  const Index size = std::min(count(sites), tuning::kPatternSites);
  const Index patterns = std::min(tuning::kPatterns, size - 1);
  Matrix left = Matrix::Zero(y.rows(), patterns);
  if (patterns == 0) return left;
  Matrix deviations(y.rows(), size);
  for (Index m = 0; m < size; ++m) {
    const Index i = m * count(sites) / size;
    deviations.col(m) =
        carry_forward(y.col(sites[i]) - common.slopes[i] * common.level, persistence);
  }
  const Matrix lagged =
      cross(deviations.topRows(y.rows() - 1), deviations.bottomRows(y.rows() - 1));
  Matrix series(y.rows(), 1 + patterns);
  series << carry_forward(common.level, persistence),
      product(deviations, symmetric_eigen(lagged + lagged.transpose()).vectors.leftCols(patterns));
  const Range rows{std::min(tuning::kSingleLags, y.rows()), y.rows()};
  Regressors given = lags_of(series, {1, rows.begin + 1});
  given.push_back({series.data(), 0});
  auto own = left.bottomRows(rows.size()) = series.bottomRightCorner(rows.size(), patterns);
  add_fitted(given, -regress(given, rows, mask.tail(std::min(rows.size(), mask.size())), own), rows,
             own);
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

NodeSeries::NodeSeries(const Panel& panel, const Indices& labels, Index zones, Index longest_lag,
                       double clip, const Workers& workers)
    : zones(zones),
      lead(longest_lag + 1),
      levels(panel.y.rows(), zones),
      observed(zones),
      spacings(zones),
      masks(zones),
      innovations(zones),
      clipped(zones),
      twin(zones, -1) {
  const std::vector<Indices> members = members_of(labels, zones);
  const Index size = levels.rows();
  const Index memory = std::min(tuning::kLongestMemory, size / tuning::kRowsPerLag);
  workers.for_each(zones, [&](Index zone) {
    const CommonLevel common(panel.moving, members[zone]);
    levels.col(zone) = common.level;
    const FirstOrder first_order(levels.col(zone));
    const double seen = observed[zone] = std::max(first_order.observed(), 1.0);
    spacings[zone] = usual_spacing(first_order.runs());
    if (seen < as_real(size)) masks[zone] = presence(common.level);
    const Matrix patterns = pattern_innovations(panel.moving, members[zone], common,
                                                first_order.persistence(), masks[zone]);

    innovations[zone].setZero(size + 2 * lead, 1 + patterns.cols());
    auto out = innovations[zone].middleRows(lead, size);
    const Vector rises = first_order.innovations(levels.col(zone), clip, &clipped[zone]);
    out.col(0) = Autoregression(rises, memory, masks[zone]).residuals(rises);
    out.rightCols(patterns.cols()) = patterns;
    for (Index j = 0; j < out.cols(); ++j) {
      if (masks[zone].size() > 0) out.col(j).array() *= masks[zone].array();
      winsorise(out.col(j), seen, clip);
      first_order.centre(out.col(j));
    }
    // Where floods have a season, cutting them back brings the cycle into the innovations again.
    if (panel.cycles.size() > 0) {
      out.colwise() += Vector(0 * levels.col(zone));
      remove_cycles(panel.cycles, out, {});
      out = zeroed(out);
    }
    orthonormalise(out, seen);
  });
  Matrix leading(lead + size, zones);
  for (Index zone = 0; zone < zones; ++zone)
    leading.col(zone) = innovations[zone].col(0).head(lead + size);
  total = leading.rowwise().sum();
  slow = through_reservoir(total, tuning::kSlowForcing - 1);
  pyramid = {leading.bottomRows(size), longest_lag};
  const Matrix correlations = cross(pyramid.levels[0], pyramid.levels[0], workers);
  for (Index zone = 0; zone < zones; ++zone) {
    for (Index other = zone - 1; other >= 0; --other) {
      if (twin[other] < 0 && correlations(zone, other) > tuning::kTwins) twin[zone] = other;
    }
  }
}

}  // namespace msgm
