#ifndef MSGM_CORE_LINKS_TRANSFER_H
#define MSGM_CORE_LINKS_TRANSFER_H

#include "core/links/link.h"
#include "core/series/autoregression.h"

namespace msgm {

// A receiver's level as the sum over its senders of gain * (Gaussian * reservoir * sender's level).
// The reservoir is an exponential kernel, which all senders share.
class Transfer {
 public:
  // A Gaussian, and its derivatives by its centre and its width.
  static constexpr Index kTerms = 3;

  Transfer(const Matrix& senders, Range rows, Range lags, std::vector<Shape> shapes);

  // Gauss-Newton steps on the shapes, and on the log of the reservoir's mean lag, which has a
  // Gaussian prior about that of `memory`. `target` is the whitened level.
  void fit(double memory, const Noise& noise, const Vector& target, const Vector& weights);

  Vector fitted() const { return product(plain_, slopes_); }
  double squares() const { return squares_; }  // with the prior's penalty
  double stretch() const { return stretch_; }  // the log of the mean lag over its prior's
  // The delta method on the kernel's mean, with a sandwich from blocks of rows. `inflation` is
  // raised to the sandwich's ratio to the textbook variance.
  Travel travel(Index link, const Vector& weights, double* inflation) const;

 private:
  double memory() const { return usual_ * std::exp(stretch_); }
  void move_shapes();
  void regress(const Noise& noise, const Vector& target, const Vector& weights);
  void move_reservoir(const Noise& noise, const Vector& weights);

  const Matrix& senders_;
  Range rows_;
  Range lags_;
  std::vector<Shape> starts_;  // where the search saw the links, which a weak one must stay near
  std::vector<Shape> shapes_;
  double usual_ = 0;
  double stretch_ = 0;
  double ridge_ = 0;
  double squares_ = 0;
  // Each link's terms, then a trend, and last the derivative by the stretch.
  Matrix plain_;
  Matrix white_;
  Matrix gram_;
  Vector slopes_;
  Vector residual_;
};

}  // namespace msgm

#endif
