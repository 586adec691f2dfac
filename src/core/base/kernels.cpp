#include "core/base/kernels.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <stdexcept>

// GCC on Windows does not align the stack for wide registers.
#if defined(__x86_64__) && !defined(_WIN32)
#define MSGM_WIDE_KERNELS
#endif

#define MSGM_INLINE inline __attribute__((always_inline))
#define MSGM_UNROLL _Pragma("GCC unroll 8")

namespace msgm::kernels {
namespace {

template <Size Width>
struct Lanes {
  typedef double Pack __attribute__((vector_size(Width * sizeof(double))));
};

template <>
struct Lanes<1> {
  using Pack = double;
};

struct Range {
  Size begin;
  Size end;
};

struct Cross {
  const double* const* left;
  Size n_left;
  const double* const* right;
  Size n_right;
  Size length;
  double* out;
  Size stride;
};

struct Combine {
  const double* const* in;
  Size n_in;
  const double* weights;
  Size in_stride;
  Size out_stride;
  double* const* out;
  Size n_out;
  Size length;
};

template <Size Width>
MSGM_INLINE double total(const typename Lanes<Width>::Pack& pack) {
  if constexpr (Width == 1) {
    return pack;
  } else {
    typename Lanes<Width / 2>::Pack halves[2];
    std::memcpy(halves, &pack, sizeof pack);
    halves[0] += halves[1];
    return total<Width / 2>(halves[0]);
  }
}

// Rows x Cols sums held in registers, from step t on; narrower lanes take what is left over.
template <Size Width, Size Rows, Size Cols>
MSGM_INLINE void cross_tile(const Cross& job, Size i, Size j, Size t, Size end) {
  using Pack = typename Lanes<Width>::Pack;
  Pack sums[Rows][Cols] = {};
  for (; t + Width <= end; t += Width) {
    Pack right[Cols];
    MSGM_UNROLL for (Size c = 0; c < Cols; ++c) {
      std::memcpy(&right[c], job.right[j + c] + t, sizeof(Pack));
    }
    MSGM_UNROLL for (Size r = 0; r < Rows; ++r) {
      Pack left;
      std::memcpy(&left, job.left[i + r] + t, sizeof left);
      MSGM_UNROLL for (Size c = 0; c < Cols; ++c) sums[r][c] += left * right[c];
    }
  }
  MSGM_UNROLL for (Size r = 0; r < Rows; ++r) {
    MSGM_UNROLL for (Size c = 0; c < Cols; ++c) {
      job.out[i + r + (j + c) * job.stride] += total<Width>(sums[r][c]);
    }
  }
  if constexpr (Width > 1) {
    if (t < end) cross_tile<1, Rows, Cols>(job, i, j, t, end);
  }
}

template <Size Width, Size Cols>
MSGM_INLINE void cross_columns(const Cross& job, Range left, Size j, Size begin, Size end) {
  Size i = left.begin;
  for (; i + 4 <= left.end; i += 4) cross_tile<Width, 4, Cols>(job, i, j, begin, end);
  for (; i < left.end; ++i) cross_tile<Width, 1, Cols>(job, i, j, begin, end);
}

template <Size Width, Size Cols>
MSGM_INLINE void run(const Cross& job) {
  constexpr Size kCachedSteps = 512;
  constexpr Size kCachedSeries = 96;
  for (Size begin = 0; begin < job.length; begin += kCachedSteps) {
    const Size end = std::min(begin + kCachedSteps, job.length);
    for (Size i = 0; i < job.n_left; i += kCachedSeries) {
      const Range left{i, std::min(i + kCachedSeries, job.n_left)};
      Size j = 0;
      for (; j + Cols <= job.n_right; j += Cols)
        cross_columns<Width, Cols>(job, left, j, begin, end);
      for (; j < job.n_right; ++j) cross_columns<Width, 1>(job, left, j, begin, end);
    }
  }
}

// Packs x Cols outputs held in registers, from step t on; smaller tiles take what is left over.
template <Size Width, Size Packs, Size Cols>
MSGM_INLINE void combine_tile(const Combine& job, Range in, Size j, Size t, Size end) {
  using Pack = typename Lanes<Width>::Pack;
  for (; t + Packs * Width <= end; t += Packs * Width) {
    Pack sums[Packs][Cols];
    MSGM_UNROLL for (Size c = 0; c < Cols; ++c) {
      MSGM_UNROLL for (Size p = 0; p < Packs; ++p) {
        std::memcpy(&sums[p][c], job.out[j + c] + t + p * Width, sizeof(Pack));
      }
    }
    for (Size i = in.begin; i < in.end; ++i) {
      Pack values[Packs];
      MSGM_UNROLL for (Size p = 0; p < Packs; ++p) {
        std::memcpy(&values[p], job.in[i] + t + p * Width, sizeof(Pack));
      }
      MSGM_UNROLL for (Size c = 0; c < Cols; ++c) {
        const double weight = job.weights[i * job.in_stride + (j + c) * job.out_stride];
        MSGM_UNROLL for (Size p = 0; p < Packs; ++p) sums[p][c] += weight * values[p];
      }
    }
    MSGM_UNROLL for (Size c = 0; c < Cols; ++c) {
      MSGM_UNROLL for (Size p = 0; p < Packs; ++p) {
        std::memcpy(job.out[j + c] + t + p * Width, &sums[p][c], sizeof(Pack));
      }
    }
  }
  if (t == end) return;
  if constexpr (Packs > 1) {
    combine_tile<Width, 1, Cols>(job, in, j, t, end);
  } else if constexpr (Width > 1) {
    combine_tile<Width / 2, 1, Cols>(job, in, j, t, end);
  }
}

template <Size Width, Size Packs>
MSGM_INLINE void run(const Combine& job) {
  constexpr Size kCachedInputs = 32;
  const Size cached_steps = job.n_out > 1 ? 128 : job.length;
  for (Size t = 0; t < job.length; t += cached_steps) {
    const Size end = std::min(t + cached_steps, job.length);
    for (Size i = 0; i < job.n_in; i += kCachedInputs) {
      const Range in{i, std::min(i + kCachedInputs, job.n_in)};
      Size j = 0;
      for (; j + 4 <= job.n_out; j += 4) combine_tile<Width, Packs, 4>(job, in, j, t, end);
      for (; j < job.n_out; ++j) combine_tile<Width, 4, 1>(job, in, j, t, end);
    }
  }
}

template <typename Job>
void run_portable(const Job& job) {
  run<2, 2>(job);
}

#ifdef MSGM_WIDE_KERNELS
template <typename Job>
__attribute__((target("avx2,fma"))) void run_avx2(const Job& job) {
  run<4, 2>(job);
}

template <typename Job>
__attribute__((target("avx512f,avx2,fma"))) void run_avx512(const Job& job) {
  run<8, 4>(job);
}
#endif

struct Path {
  std::string name;
  void (*cross)(const Cross&);
  void (*combine)(const Combine&);
};

std::vector<Path> detect_paths() {
  std::vector<Path> found;
#ifdef MSGM_WIDE_KERNELS
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512f")) {
      found.push_back({"avx512", run_avx512<Cross>, run_avx512<Combine>});
    }
    found.push_back({"avx2", run_avx2<Cross>, run_avx2<Combine>});
  }
#endif
  found.push_back({"portable", run_portable<Cross>, run_portable<Combine>});
  return found;
}

const std::vector<Path> kPaths = detect_paths();
std::atomic<const Path*> chosen{kPaths.data()};

}  // namespace

void cross(const double* const* left, Size n_left, const double* const* right, Size n_right,
           Size length, double* out, Size stride) {
  chosen.load()->cross({left, n_left, right, n_right, length, out, stride});
}

void combine(const double* const* in, Size n_in, const double* weights, Size in_stride,
             Size out_stride, double* const* out, Size n_out, Size length) {
  chosen.load()->combine({in, n_in, weights, in_stride, out_stride, out, n_out, length});
}

std::vector<std::string> available() {
  std::vector<std::string> names;
  names.reserve(kPaths.size());
  for (const Path& path : kPaths) names.push_back(path.name);
  return names;
}

void select(const std::string& name) {
  const auto found = std::find_if(kPaths.begin(), kPaths.end(),
                                  [&](const Path& path) { return path.name == name; });
  if (found == kPaths.end()) throw std::invalid_argument("This processor lacks " + name + ".");
  chosen = &*found;
}

}  // namespace msgm::kernels
