#include "core/links/zone_patterns.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr Index kFewestSites = 3;
constexpr Index kMostSites = 40;
constexpr Index kMostRows = 8000;
constexpr double kClip = 4;

// The sites' residuals over `rows`, in units of their noise, with 0 where a gap hides them.
Matrix residuals_of(const Record& record, const Model& model, const Signals& signals,
                    const Indices& sites, const Ranges& rows) {
  Matrix residuals(total_size(rows), count(sites));
  for (Index m = 0; m < count(sites); ++m) {
    const Index site = sites[m];
    auto column = residuals.col(m);
    column = packed_residual(model, site, record.values(), signals.zones, rows) /
             std::sqrt(model.site_noise[site]);
    if (!record.excluded(site).empty())
      column.array() *= pack(record.usable_mask(site), rows).array();
    // Floods are cut back, and the rest is scaled up to the same sum of squares.
    const double norm = column.norm();
    const double limit =
        kClip * column.cwiseAbs().sum() / std::max(as_real((column.array() != 0).count()), 1.0);
    column = column.cwiseMin(limit).cwiseMax(-limit);
    column *= norm / (column.norm() + 1e-300);
  }
  return residuals;
}

Matrix patterns_of(const Record& record, const Model& model, const Signals& signals,
                   const Indices& members, Index most) {
  const Index size = std::min(count(members), kMostSites);
  if (size < kFewestSites) return {};
  Indices sites(size);
  for (Index m = 0; m < size; ++m) sites[m] = members[m * count(members) / size];
  const Matrix sample =
      residuals_of(record, model, signals, sites, spread_sample(record.rows(), kMostRows));
  const double rows = std::max(as_real((sample.array() != 0).count()) / as_real(size), 1.0);
  const auto [values, vectors] = symmetric_eigen(cross(sample, sample) / rows);
  // Beyond the largest eigenvalue of independent noise, with a margin.
  if (!(values[0] > 1.1 * std::pow(1 + 1.5 * std::sqrt(as_real(size) / rows), 2))) return {};
  const auto leading = vectors.leftCols(std::min(most, size - 1));
  Matrix patterns = Matrix::Zero(record.values().rows(), leading.cols());
  for (const Range& range : record.rows()) {
    add_product(residuals_of(record, model, signals, sites, {range}), leading,
                patterns.middleRows(range.begin, range.size()));
  }
  return patterns;
}

}  // namespace

ZonePatterns::ZonePatterns(const Record& record, const Model& model, const Signals& signals,
                           const Indices& labels, Index zones, Index most, const Workers& workers) {
  std::vector<Matrix> parts(zones);
  const std::vector<Indices> members = members_of(labels, zones);
  workers.for_each(
      zones, [&](Index k) { parts[k] = patterns_of(record, model, signals, members[k], most); });
  for (Index k = 0; k < zones; ++k) {
    zone.insert(zone.end(), parts[k].cols(), k);
    if (parts[k].size() == 0 && count(members[k]) >= kFewestSites) ++plain_zones;
  }
  series.resize(record.values().rows(), count(zone));
  Index first = 0;
  for (const Matrix& part : parts) {
    if (part.size() > 0) series.middleCols(first, part.cols()) = part;
    first += part.cols();
  }
}

}  // namespace msgm
