#include "core/steps/zone_patterns.h"

#include <algorithm>
#include <cmath>

#include "core/linalg/dense.h"

namespace msgm {

namespace {

constexpr Index kFewestSites = 3;
constexpr Index kMostSites = 40;
constexpr double kClip = 4;

Matrix patterns_of(const Record& record, const Model& model, const Signals& signals,
                   const Indices& members, Index most) {
  const Index size = std::min(count(members), kMostSites);
  if (size < kFewestSites) return {};
  Matrix residuals(record.values().rows(), size);
  double rows = 0;
  for (Index m = 0; m < size; ++m) {
    const Index site = members[m * count(members) / size];
    auto column = residuals.col(m);
    column = site_residual(model, site, record.values(), signals.zones, record.rows()) /
             std::sqrt(model.site_noise[site]);
    column.array() *= record.usable_mask(site).array();
    // Floods are cut back, and the rest is scaled up to the same sum of squares.
    const double norm = column.norm();
    const double limit =
        kClip * column.cwiseAbs().sum() / std::max(as_real(record.usable(site)), 1.0);
    column = column.cwiseMin(limit).cwiseMax(-limit);
    column *= norm / (column.norm() + 1e-300);
    rows += as_real(record.usable(site)) / as_real(size);
  }
  const auto [values, vectors] = symmetric_eigen(cross(residuals, residuals) / std::max(rows, 1.0));
  // Beyond the largest eigenvalue of independent noise, with a margin.
  const double edge = std::pow(1 + 1.5 * std::sqrt(as_real(size) / std::max(rows, 1.0)), 2);
  if (!(values[0] > 1.1 * edge)) return {};
  return product(residuals, vectors.leftCols(std::min(most, size - 1)));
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
