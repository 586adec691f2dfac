#include "core/transport/flow.h"

#include <Eigen/SparseCholesky>
#include <stdexcept>

#include "core/transport/grid.h"

namespace msgm::transport {
namespace {

using Sparse = Eigen::SparseMatrix<double, Eigen::ColMajor, Index>;

// The lower triangle of the water balance. A closed cell's equation is head = 0.
Sparse water_balance(const std::vector<Face>& faces, const MatrixView& permeability,
                     const MatrixView& drain) {
  const Matrix diagonal = (permeability.array() > 0).select(drain, 1.0);
  std::vector<Eigen::Triplet<double, Index>> entries;
  entries.reserve(diagonal.size() + 3 * faces.size());
  for (Index cell = 0; cell < diagonal.size(); ++cell) {
    entries.emplace_back(cell, cell, diagonal(cell));
  }
  for (const Face& face : faces) {
    const double conductance = face.conductance(permeability);
    entries.emplace_back(face.low, face.low, conductance);
    entries.emplace_back(face.high, face.high, conductance);
    entries.emplace_back(face.high, face.low, -conductance);
  }
  Sparse balance(diagonal.size(), diagonal.size());
  balance.setFromTriplets(entries.begin(), entries.end());
  return balance;
}

}  // namespace

Flow steady_flow(const MatrixView& permeability, const MatrixView& recharge,
                 const MatrixView& drain) {
  const std::vector<Face> faces = open_faces(permeability);
  const Eigen::SimplicialLLT<Sparse> factor(water_balance(faces, permeability, drain));
  if (factor.info() != Eigen::Success) throw std::runtime_error("The aquifer has no outlet.");

  const Matrix inflow = (permeability.array() > 0).select(recharge, 0.0);
  const Vector head = factor.solve(Eigen::Map<const Vector>(inflow.data(), inflow.size()));
  const Matrix zero = Matrix::Zero(inflow.rows(), inflow.cols());
  Flow flow{Eigen::Map<const Matrix>(head.data(), zero.rows(), zero.cols()), zero, zero, zero};
  flow.drained = drain.cwiseProduct(flow.head);
  for (const Face& face : faces) {
    (face.eastward ? flow.east : flow.north)(face.low) =
        face.conductance(permeability) * (head(face.low) - head(face.high));
  }
  return flow;
}

}  // namespace msgm::transport
