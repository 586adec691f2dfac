// The core's peak rate: multiply-adds on registers alone, in enough chains to hide their latency.
#include <Rcpp.h>

#include <string>

namespace {

constexpr int kChains = 12;
constexpr int kRounds = 5000000;

// Returns the number of operations. The volatiles keep the compiler from working the loop out.
template <int Width>
inline __attribute__((always_inline)) double multiply_add() {
  typedef double Pack __attribute__((vector_size(Width * sizeof(double))));
  volatile double half = 0.5;
  const Pack factor = Pack{} + half;
  Pack chains[kChains];
  for (Pack& chain : chains) chain = Pack{} + half;
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (Pack& chain : chains) chain = chain * factor + factor;
  }
  [[maybe_unused]] volatile Pack result;
#pragma GCC unroll 12
  for (const Pack& chain : chains) result = chain;
  return 2.0 * Width * kChains * kRounds;
}

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) double multiply_add_avx2() { return multiply_add<4>(); }
__attribute__((target("avx512f"))) double multiply_add_avx512() { return multiply_add<8>(); }
#endif

}  // namespace

// [[Rcpp::plugins(cpp17)]]
// [[Rcpp::export]]
double peak_loop(const std::string& path) {
#ifdef __x86_64__
  if (path == "avx512") return multiply_add_avx512();
  if (path == "avx2") return multiply_add_avx2();
#endif
  return multiply_add<2>();
}
