#ifndef MSGM_CORE_TRANSPORT_GRID_H
#define MSGM_CORE_TRANSPORT_GRID_H

#include "core/base/types.h"

// A grid of unit square cells. A field is a matrix with x down the rows and y across the columns;
// a cell's number is its position in that matrix. The grid's outer faces are closed.
namespace msgm::transport {

// The face between two neighbouring cells, `low` to the west or south of `high`.
struct Face {
  Index low = 0;
  Index high = 0;
  bool eastward = true;
  // The next cells in line beyond each side; at the grid's edge, the side's own cell.
  Index before = 0;
  Index after = 0;

  // The conductance of the two half cells in series.
  double conductance(const MatrixView& field) const {
    const double first = field(low % field.rows(), low / field.rows());
    const double second = field(high % field.rows(), high / field.rows());
    return 2 * first * second / (first + second);
  }
};

// The faces between cells where `field` is positive. Other cells count as outside the grid.
inline std::vector<Face> open_faces(const MatrixView& field) {
  const Index width = field.rows();
  const auto is_open = [&](Index x, Index y) {
    return x >= 0 && y >= 0 && x < width && y < field.cols() && field(x, y) > 0;
  };
  std::vector<Face> faces;
  const auto add = [&](Index x, Index y, Index dx, Index dy) {
    if (!is_open(x, y) || !is_open(x + dx, y + dy)) return;
    const Index stride = dx + dy * width;
    const Index low = x + y * width;
    const Index high = low + stride;
    faces.push_back({low, high, dx == 1, is_open(x - dx, y - dy) ? low - stride : low,
                     is_open(x + 2 * dx, y + 2 * dy) ? high + stride : high});
  };
  for (Index y = 0; y < field.cols(); ++y) {
    for (Index x = 0; x < width; ++x) {
      add(x, y, 1, 0);
      add(x, y, 0, 1);
    }
  }
  return faces;
}

}  // namespace msgm::transport

#endif
