#include "core/inference/evidence.h"

#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

Evidence::Evidence(const Model& model, const MatrixView& y, const Workers& workers)
    : opening_(std::min(model.local_lags, y.rows())),
      memory_(std::max<Index>(model.local_lags, 1)),
      gaps_before_(y.rows() + 1, 0),
      zone_information_(model.zones(), y.rows()),
      squares_(y.rows()) {
  for (const auto row :
       {SiteSystem::Row::first, SiteSystem::Row::opening, SiteSystem::Row::regular}) {
    systems_.emplace_back(model, row);
  }
  find_gaps(y);
  if (!gaps_.empty()) {
    for (SiteSystem& system : systems_) system.index_effects();
  }
  gap_information_.resize(memory_ + 1, count(gaps_));
  for (Index row = 0; row < opening_; ++row) absorb(y, {row, row + 1});
  workers.for_blocks(y.rows() - opening_, 128, [&](Range block) {
    absorb(y, {opening_ + block.begin, opening_ + block.end});
  });
}

void Evidence::find_gaps(const MatrixView& y) {
  for (Index site = 0; site < y.cols(); ++site) {
    if (!std::isnan(y.col(site).sum())) continue;
    for (Index row = 0; row < y.rows(); ++row) {
      if (std::isnan(y(row, site))) gaps_.push_back({row, site});
    }
  }
  std::stable_sort(gaps_.begin(), gaps_.end(),
                   [](const Cell& a, const Cell& b) { return a.row < b.row; });
  for (const Cell& gap : gaps_) ++gaps_before_[gap.row + 1];
  std::partial_sum(gaps_before_.begin(), gaps_before_.end(), gaps_before_.begin());
}

void Evidence::absorb(const MatrixView& y, Range rows) {
  const SiteSystem& equation = system(rows.begin);
  const Index first = std::max<Index>(rows.begin - memory_, 0);
  const Range reached{gaps_before(first), gaps_before(rows.end)};
  Matrix known;
  if (reached.size() == 0) {
    known = equation.residuals(y, rows);
  } else {
    Matrix window = y.middleRows(first, rows.end - first);
    for (Index g = reached.begin; g < reached.end; ++g)
      window(gaps_[g].row - first, gaps_[g].site) = 0;
    known = equation.residuals(window, {rows.begin - first, rows.end - first});
  }
  zone_information_.middleCols(rows.begin, rows.size()) =
      product(known, equation.loadings()).transpose();
  auto squares = squares_.segment(rows.begin, rows.size());
  squares.setZero();
  for (Index site = 0; site < known.cols(); ++site) squares += known.col(site).cwiseAbs2();
  for (Index row = rows.begin; row < rows.end && reached.size() > 0; ++row) {
    const Vector values = known.row(row - rows.begin);
    for (Index g = gaps_before(row - memory_); g < gaps_before(row + 1); ++g) {
      const Index lag = row - gaps_[g].row;
      double sum = 0;
      for (const Term& term : equation.effect(gaps_[g].site, lag)) {
        sum -= term.weight * values[term.from];
      }
      gap_information_(lag, g) = sum;
    }
  }
}

Matrix Evidence::design(Index row) const {
  const SiteSystem& equation = system(row);
  const Index zones = equation.loadings().cols();
  const Range reached{gaps_before(row - memory_), gaps_before(row + 1)};
  Matrix result = Matrix::Zero(equation.loadings().rows(), zones + reached.size());
  result.leftCols(zones) = -equation.loadings();
  for (Index g = reached.begin; g < reached.end; ++g) {
    for (const Term& term : equation.effect(gaps_[g].site, row - gaps_[g].row)) {
      result(term.from, zones + g - reached.begin) = term.weight;
    }
  }
  return result;
}

bool Evidence::repeats_design(Index row) const {
  if (row <= opening_) return false;
  const auto at = [&](Index r) { return gaps_.begin() + gaps_before(r); };
  return std::equal(
      at(row - memory_), at(row + 1), at(row - memory_ - 1), at(row),
      [](const Cell& a, const Cell& b) { return a.site == b.site && a.row == b.row + 1; });
}

void Evidence::information(Index row, double* out) const {
  out = std::copy_n(zone_information_.col(row).data(), zone_information_.rows(), out);
  for (Index g = gaps_before(row - memory_); g < gaps_before(row + 1); ++g) {
    *out++ = gap_information_(row - gaps_[g].row, g);
  }
}

}  // namespace msgm
