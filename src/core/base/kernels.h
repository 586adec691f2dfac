#ifndef MSGM_CORE_BASE_KERNELS_H
#define MSGM_CORE_BASE_KERNELS_H

#include <cstddef>
#include <string>
#include <vector>

// The two hot loops. They see raw pointers only, so no Eigen code is compiled under a second
// instruction set. A lag is a pointer moved back.
namespace msgm::kernels {

using Size = std::ptrdiff_t;

// out[i + j * stride] += sum over t < length of left[i][t] * right[j][t].
void cross(const double* const* left, Size n_left, const double* const* right, Size n_right,
           Size length, double* out, Size stride);

// out[j][t] += sum over i of in[i][t] * weights[i * in_stride + j * out_stride], for t < length.
void combine(const double* const* in, Size n_in, const double* weights, Size in_stride,
             Size out_stride, double* const* out, Size n_out, Size length);

// The instruction sets this processor runs, the one used by default first.
std::vector<std::string> available();

// Switches every kernel to one of available(), so that tests and benchmarks reach each path.
void select(const std::string& name);

}  // namespace msgm::kernels

#endif
