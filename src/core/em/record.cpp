#include "core/em/record.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/dense.h"

namespace msgm {

namespace {

// Solves a positive definite banded system; band(d, j) is its entry (j + d, j).
Vector solve_banded(Matrix band, Vector right) {
  const Index size = right.size();
  for (Index j = 0; j < size; ++j) {
    const Index width = std::min(band.rows(), size - j);
    for (Index d = 1; d < width; ++d) {
      const double factor = band(d, j) / band(0, j);
      for (Index e = d; e < width; ++e) band(e - d, j + d) -= factor * band(e, j);
      right[j + d] -= factor * right[j];
    }
  }
  for (Index j = size - 1; j >= 0; --j) {
    for (Index d = 1; d < std::min(band.rows(), size - j); ++d) {
      right[j] -= band(d, j) * right[j + d];
    }
    right[j] /= band(0, j);
  }
  return right;
}

}  // namespace

Record::Record(const MatrixView& y, Ranges segments, Index local_lags)
    : raw_(y), segments_(std::move(segments)) {
  bool gaps = false;
  for (const Range& segment : segments_) {
    gaps = gaps || std::isnan(y.middleRows(segment.begin, segment.size()).sum());
  }
  if (gaps) filled_ = y.array().isNaN().select(0, y);
  set_local_lags(local_lags);
}

void Record::set_local_lags(Index local_lags) {
  local_lags_ = local_lags;
  rows_.clear();
  for (const Range& segment : segments_) {
    if (segment.size() > local_lags) rows_.push_back({segment.begin + local_lags, segment.end});
  }
  gaps_.assign(raw_.cols(), {});
  excluded_.assign(raw_.cols(), {});
  sparse_.assign(raw_.cols(), 0);
  for (Index site = 0; has_gaps() && site < raw_.cols(); ++site) {
    for (const Range& range : rows_) {
      for (Index t = range.begin; t < range.end; ++t) {
        if (std::isnan(raw_(t, site))) gaps_[site].push_back(t);
      }
    }
    fill_openings(site);
    excluded_[site] = rows_touched(site, local_lags);
    const Index observed = total_size(rows_) - gaps(site);
    sparse_[site] = static_cast<char>(usable(site) < std::min(observed / 2, 30 + observed / 10));
    if (sparse_[site] != 0) excluded_[site] = rows_touched(site, 0);
  }
}

// The rows that lie on a gap or up to `reach` after one.
Ranges Record::rows_touched(Index site, Index reach) const {
  Ranges touched;
  for (const Range& range : rows_) {
    for (Index t = range.begin - reach; t < range.end; ++t) {
      if (!std::isnan(raw_(t, site))) continue;
      extend(touched, {std::max(t, range.begin), std::min(t + reach + 1, range.end)});
    }
  }
  return touched;
}

void Record::fill_openings(Index site) {
  for (const Range& range : rows_) {
    for (Index t = range.begin - 1; t >= range.begin - local_lags_; --t) {
      if (std::isnan(raw_(t, site))) filled_(t, site) = filled_(t + 1, site);
    }
  }
}

Vector Record::corrections(Index site, const Vector& polynomial, const Vector& residual) const {
  const Indices& gaps = gaps_[site];
  Matrix band = Matrix::Zero(local_lags_ + 1, count(gaps));
  Vector right = Vector::Zero(count(gaps));
  auto range = rows_.begin();
  for (Index a = 0; a < count(gaps); ++a) {
    while (range->end <= gaps[a]) ++range;
    band(0, a) = 1e-5;  // holds a long outage in place where the site's own recursion grows
    for (Index t = gaps[a]; t <= gaps[a] + local_lags_ && t < range->end; ++t) {
      if (sparse_[site] != 0 && !std::isnan(raw_(t, site))) continue;
      const double weight = polynomial[t - gaps[a]];
      right[a] -= weight * residual[t];
      for (Index b = a; b < count(gaps) && gaps[b] <= t; ++b) {
        band(b - a, a) += weight * polynomial[t - gaps[b]];
      }
    }
  }
  return solve_banded(std::move(band), std::move(right));
}

void Record::fill(const Model& model, const MatrixView& zones, const Workers& workers) {
  if (!has_gaps()) return;
  std::vector<Vector> steps(gaps_.size());
  workers.for_each(count(gaps_), [&](Index site) {
    if (gaps_[site].empty()) return;
    Vector polynomial = Vector::Unit(local_lags_ + 1, 0);
    for (const Term& term : model.local[site]) {
      if (term.from == site) polynomial[term.lag] -= term.weight;
    }
    steps[site] = corrections(site, polynomial, site_residual(model, site, filled_, zones, rows_));
  });
  workers.for_each(count(gaps_), [&](Index site) {
    if (gaps_[site].empty()) return;
    const double limit = std::max(4.0, filled_.col(site).cwiseAbs().maxCoeff());
    for (Index g = 0; g < gaps(site); ++g) {
      double& value = filled_(gaps_[site][g], site);
      value = std::clamp(value + steps[site][g], -limit, limit);
    }
    fill_openings(site);
  });
}

Matrix Record::gram(Index site, const Regressors& regressors) const {
  return sum_products(regressors, regressors, rows_) -
         gathered_products(regressors, excluded_[site]);
}

Vector Record::guessed_rows(Index site, const Indices& others) const {
  Vector rows = Vector::Zero(count(others));
  if (!has_gaps()) return rows;
  const Vector mask = usable_mask(site);
  for (Index j = 0; j < rows.size(); ++j) {
    for (const Index t : gaps_[others[j]]) rows[j] += mask[t];
  }
  return rows;
}

Vector Record::usable_mask(Index site) const {
  Vector mask = Vector::Zero(raw_.rows());
  for (const Range& range : rows_) mask.segment(range.begin, range.size()).setOnes();
  for (const Range& range : excluded_[site]) mask.segment(range.begin, range.size()).setZero();
  return mask;
}

std::vector<Indices> members_of(const Indices& labels, Index zones) {
  std::vector<Indices> members(zones);
  for (Index site = 0; site < count(labels); ++site) {
    if (labels[site] >= 0) members[labels[site]].push_back(site);
  }
  return members;
}

Vector packed_residual(const Model& model, Index site, const MatrixView& y, const MatrixView& zones,
                       const Ranges& rows) {
  Equation loadings;
  for (Index k = 0; k < zones.cols(); ++k) {
    if (model.loadings(site, k) != 0) loadings.push_back({k, 0, model.loadings(site, k)});
  }
  Vector residual = pack(y.col(site), rows);
  double* out = residual.data();
  for (const Range& range : rows) {
    add_terms(model.local[site], y, range, -1, out);
    add_terms(loadings, zones, range, -1, out);
    out += range.size();
  }
  return residual;
}

Vector site_residual(const Model& model, Index site, const MatrixView& y, const MatrixView& zones,
                     const Ranges& rows) {
  const Vector packed = packed_residual(model, site, y, zones, rows);
  Vector residual = Vector::Zero(y.rows());
  Index first = 0;
  for (const Range& range : rows) {
    residual.segment(range.begin, range.size()) = packed.segment(first, range.size());
    first += range.size();
  }
  return residual;
}

Vector pack(const VectorView& series, const Ranges& rows) {
  Vector values(total_size(rows));
  Index first = 0;
  for (const Range& range : rows) {
    values.segment(first, range.size()) = series.segment(range.begin, range.size());
    first += range.size();
  }
  return values;
}

Ranges spread_sample(const Ranges& rows, Index most) {
  constexpr Index kStretch = 250;
  const Index every = (total_size(rows) - 1) / most + 1;
  if (every <= 1) return rows;
  Ranges sample;
  for (const Range& range : rows) {
    for (Index t = range.begin; t < range.end; t += every * kStretch)
      sample.push_back({t, std::min(t + kStretch, range.end)});
  }
  return sample;
}

}  // namespace msgm
