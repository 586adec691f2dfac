#include "core/inference/paths.h"

namespace msgm {

Paths::Paths(const System& system, Index runs) : system_(system), firsts_{0} {
  for (const Index depth : system.depth) {
    Index ring = 2;
    while (ring <= depth) ring *= 2;
    firsts_.push_back(firsts_.back() + ring);
  }
  values_.setZero(runs, firsts_.back());
}

Matrix Paths::newest(const Indices& series) const {
  Matrix values(values_.rows(), count(series));
  for (Index i = 0; i < count(series); ++i) values.col(i) = values_.col(column(series[i], 1));
  return values;
}

void Paths::advance(const MatrixView& drive, const MatrixView& residuals) {
  for (Index series = 0; series < system_.size(); ++series) {
    if (residuals.size() > 0) {
      past(series, 0) = residuals.col(series);
    } else {
      past(series, 0).setZero();
    }
  }
  for (Index zone = 0; zone < drive.cols(); ++zone) {
    past(system_.zone_series[zone], 0) += drive.col(zone);
  }
  Equation terms;
  for (const Index series : system_.order) {
    terms = system_.regular().terms[series];
    for (Term& term : terms) term = {column(term.from, term.lag), 0, term.weight};
    add_terms(terms, values_, {0, values_.rows()}, 1, past(series, 0).data());
  }
  ++clock_;
}

}  // namespace msgm
