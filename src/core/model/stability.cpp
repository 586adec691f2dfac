#include "core/model/stability.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/base/dense.h"

namespace msgm {

namespace {

constexpr double kLargestRadius = 0.9998;

// Advances a state that holds the last `depth` steps, oldest first, each with all its series.
class Recursion {
 public:
  Recursion(const LagGraph& graph, const Workers& workers)
      : workers_(workers),
        order_(causal_order(graph)),
        width_(count(graph)),
        depth_(longest_lag(graph)) {
    for (const Index to : order_) {
      for (const Term& term : graph[to]) {
        offsets_.push_back(static_cast<int>((depth_ - term.lag) * width_ + term.from));
        weights_.push_back(term.weight);
      }
      ends_.push_back(count(weights_));
    }
  }

  Index size() const { return width_ * depth_; }

  Vector advance(const Vector& state, Index steps) const {
    Vector path(size() + width_ * steps);
    path.head(size()) = state;
    for (Index t = 0; t < steps; ++t) {
      double* window = path.data() + t * width_;
      Index term = 0;
      for (Index i = 0; i < width_; ++i) {
        double sum = 0;
        for (; term < ends_[i]; ++term) sum += weights_[term] * window[offsets_[term]];
        window[size() + order_[i]] = sum;
      }
    }
    workers_.poll();
    return path.tail(size());
  }

 private:
  const Workers& workers_;
  Indices order_;
  Index width_;
  Index depth_;
  std::vector<int> offsets_;
  std::vector<double> weights_;
  Indices ends_;
};

// Enough for stability: some positive vector shrinks under the absolute weights.
bool is_contraction(const LagGraph& graph) {
  Vector bound = Vector::Ones(count(graph));
  for (int sweep = 0; sweep < 20; ++sweep) {
    bool shrinks = true;
    Vector image = Vector::Zero(count(graph));
    for (Index to = 0; to < count(graph); ++to) {
      for (const Term& term : graph[to]) image[to] += std::abs(term.weight) * bound[term.from];
      shrinks = shrinks && image[to] < 0.99 * bound[to];
    }
    if (shrinks) return true;
    bound = 1.05 * image.array() + 1;
  }
  return false;
}

double careful_radius(const LagGraph& graph, const Workers& workers) {
  const double rough = spectral_radius(graph, 4 + longest_lag(graph), workers);
  if (rough < 0.985 || rough > 1.2) return rough;
  return spectral_radius(graph, 100 + longest_lag(graph), workers);
}

}  // namespace

double spectral_radius(const LagGraph& graph, Index stride, const Workers& workers) {
  const Recursion recursion(graph, workers);
  const Index most = std::min<Index>(recursion.size(), 20);
  Vector vector(recursion.size());
  for (Index i = 0; i < vector.size(); ++i) {
    vector[i] = 0.5 + std::sin(static_cast<double>(i * i + 1));
  }
  // Transport grows for a while before it decays; let that pass first.
  for (int pass = 0; pass < 6; ++pass) {
    vector = recursion.advance(vector, stride);
    if (!(vector.norm() < 1e150)) return 2;
    if (vector.norm() < 1e-100) return 0;
    vector.normalize();
  }
  Matrix basis(vector.size(), most);
  Matrix hessenberg = Matrix::Zero(most + 1, most);
  Index size = 0;
  while (size < most) {
    basis.col(size++) = vector;
    vector = recursion.advance(vector, stride);
    const double before = vector.norm();
    for (int pass = 0; pass < 2; ++pass) {
      const Matrix overlap = cross(basis.leftCols(size), vector);
      add_product(basis.leftCols(size), -overlap, vector);
      hessenberg.col(size - 1).head(size) += overlap;
    }
    hessenberg(size, size - 1) = vector.norm();
    if (vector.norm() <= 1e-10 * before) break;
    vector.normalize();
  }
  const Eigen::EigenSolver<Matrix> ritz(hessenberg.topLeftCorner(size, size), false);
  return std::pow(ritz.eigenvalues().cwiseAbs().maxCoeff(), 1 / static_cast<double>(stride));
}

void stabilise(LagGraph& graph, Damping damping, const Workers& workers) {
  if (is_contraction(graph)) return;
  for (double push = 1;; push *= 2) {
    const double radius = careful_radius(graph, workers);
    if (radius <= kLargestRadius) return;
    const double factor = (kLargestRadius - 1e-4) / radius;
    for (Equation& equation : graph) {
      for (Term& term : equation) {
        const Index power = damping == Damping::by_lag ? term.lag : std::min<Index>(term.lag, 1);
        term.weight *= std::pow(factor, push * static_cast<double>(power));
      }
    }
    if (!std::isfinite(radius)) throw std::runtime_error("The model's weights are not finite.");
  }
}

}  // namespace msgm
