#ifndef MSGM_CORE_RESPONSES_SITE_REGRESSION_H
#define MSGM_CORE_RESPONSES_SITE_REGRESSION_H

#include "core/responses/response.h"
#include "core/series/autoregression.h"

namespace msgm {

// One site's regression on the inputs through gamma kernels, beside a level, its cycles and its
// start, with autoregressive noise. It minimises
//   rows log(squares of the whitened residual) + the priors on the kernels and the start.
class SiteRegression {
 public:
  // `y` has the `rows` of the inputs, and NaN in its gaps. `waves` are its cycles' terms.
  SiteRegression(const VectorView& y, const MatrixView& waves, const Inputs& inputs, Range rows);

  const Parts& parts() const { return parts_; }
  double observed() const { return observed_; }
  const Noise& noise() const { return noise_; }
  const Vector& innovations() const { return innovations_; }
  double deviance() const { return observed_ * std::log(squares_); }
  double simulation_squares() const;
  const Sources& sources() const { return sources_; }

  // The standard score that a further part would have, with the others linearised.
  double score(const Part& part) const;
  // Takes these parts and finds their gains, at their present shapes and with the present noise.
  void take(Parts parts, const std::optional<Soil>& soil);
  // Fits the shapes by Gauss-Newton steps, and the noise, in turn.
  void refine();

  // Of each part's gain, log mean and log shape. Each variance is the greater of the textbook one
  // and that from blocks of rows, and `inflation` receives their ratio for each gain.
  Matrix covariance(Vector* inflation = nullptr) const;
  // The rise in deviance without the parts of `input`.
  double evidence(Index input) const;
  SiteResponse response() const;

 private:
  Index fixed() const { return 1 + waves_.cols() + starts_; }
  Index column(Index part) const { return fixed() + GammaKernel::kTerms * part; }
  Indices linear_columns() const;
  Vector whiten(const VectorView& series) const;
  void rebuild();
  void write_part(Index part);
  void solve_gains();
  double objective() const;
  Vector slope_scales() const;
  Matrix curvature() const;
  Vector residual(const Matrix& columns) const;
  void descend();

  Vector y_;  // standardised
  double scale_ = 1;
  Vector mask_;
  double observed_;
  Matrix waves_;
  const Inputs* inputs_;
  Range rows_;
  Noise noise_;
  Parts parts_;  // with gains for y_
  std::optional<Soil> soil_;
  Sources sources_;
  Index starts_ = 0;
  // The level, the waves, the start, each part's terms, and last y_.
  Matrix plain_;
  Matrix white_;
  Matrix gram_;  // of white_, with the start's prior
  Vector slopes_;
  Vector innovations_;
  double squares_;
};

}  // namespace msgm

#endif
