#include "core/model/stability.h"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>

#include "core/base/dense.h"
#include "core/base/tuning.h"

namespace msgm {

namespace {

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

// Schur and Cohn's test, for one series: every partial autocorrelation is below 1 in size.
bool is_stable_alone(const Equation& equation) {
  Vector weights = Vector::Zero(longest_lag({equation}));
  for (const Term& term : equation)
    weights[term.lag - 1] += term.weight / std::pow(tuning::kLargestRadius, as_real(term.lag));
  for (Index order = weights.size() - 1; order >= 0; --order) {
    const double last = weights[order];
    if (!(std::abs(last) < 1)) return false;
    weights.head(order) =
        (weights.head(order) + last * weights.head(order).reverse()).eval() / (1 - last * last);
  }
  return true;
}

double careful_radius(const LagGraph& graph, const Workers& workers) {
  const double rough = spectral_radius(graph, 4 + longest_lag(graph), workers);
  if (rough < 0.985 || rough > 1.2) return rough;
  return spectral_radius(graph, 100 + longest_lag(graph), workers);
}

// The strongly connected components, by Kosaraju's two searches.
std::vector<Indices> feedback_sets(const LagGraph& graph) {
  const auto search = [](const LagGraph& edges, Index root, std::vector<bool>& seen,
                         Indices& finished) {
    std::vector<std::pair<Index, Index>> path;
    if (!seen[root]) path.emplace_back(root, 0);
    for (seen[root] = true; !path.empty();) {
      const auto [node, next] = path.back();
      if (next == count(edges[node])) {
        finished.push_back(node);
        path.pop_back();
        continue;
      }
      ++path.back().second;
      const Index other = edges[node][next].from;
      if (!seen[other]) path.emplace_back(other, 0);
      seen[other] = true;
    }
  };
  std::vector<bool> seen(graph.size(), false);
  Indices order;
  for (Index node = 0; node < count(graph); ++node) search(graph, node, seen, order);
  const LagGraph readers = transposed(graph, count(graph));
  seen.flip();
  std::vector<Indices> sets;
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    if (!seen[*node]) search(readers, *node, seen, sets.emplace_back());
  }
  return sets;
}

double damped(const Term& term, double factor, Damping damping) {
  return term.weight *
         std::pow(factor,
                  as_real(damping == Damping::by_lag ? term.lag : std::min<Index>(term.lag, 1)));
}

// Each round at least doubles the last one's step, so that the weights soon reach 0 at worst.
double stabilising_factor(const LagGraph& graph, Damping damping, const Workers& workers) {
  if (count(graph) == 1 ? is_stable_alone(graph[0]) : is_contraction(graph)) return 1;
  LagGraph trial = graph;
  for (double factor = 1, push = 1; factor > 1e-6; push *= 2) {
    const double radius = careful_radius(trial, workers);
    if (radius <= tuning::kLargestRadius) return factor;
    if (!std::isfinite(radius)) throw std::runtime_error("The model's weights are not finite.");
    factor *= std::pow((tuning::kLargestRadius - 1e-5) / radius, push);
    for (Index to = 0; to < count(graph); ++to) {
      for (Index i = 0; i < count(graph[to]); ++i)
        trial[to][i].weight = damped(graph[to][i], factor, damping);
    }
  }
  return 0;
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

double stabilise(LagGraph& graph, Damping damping, const Workers& workers) {
  double least = 1;
  Indices place(graph.size(), -1);
  for (const Indices& members : feedback_sets(graph)) {
    for (Index i = 0; i < count(members); ++i) place[members[i]] = i;
    LagGraph part(members.size());
    for (const Index to : members) {
      for (const Term& term : graph[to]) {
        if (place[term.from] >= 0)
          part[place[to]].push_back({place[term.from], term.lag, term.weight});
      }
    }
    const double factor = stabilising_factor(part, damping, workers);
    least = std::min(least, factor);
    for (const Index to : members) {
      for (Term& term : graph[to]) {
        if (factor < 1 && place[term.from] >= 0) term.weight = damped(term, factor, damping);
      }
    }
    for (const Index to : members) place[to] = -1;
  }
  return least;
}

}  // namespace msgm
