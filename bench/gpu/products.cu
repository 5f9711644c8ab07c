// product_into, against cuBLAS without its tensor cores.
#include <cublas_v2.h>

#include "harness/cuda.hpp"
#include "harness/products.hpp"

namespace bench {
namespace {

using namespace products;

struct product_shape {
  std::string work;
  int batch, height, depth, width;
  bool transposes_a = false, transposes_b = false;
};

/// The last two axes exchanged.
template <class T>
par::view<T, 3> each_transposed(const par::view<T, 3>& all) {
  return {reference_of(all),
          {{{all.extent(0), all.extent(2), all.extent(1)}}, {{all.stride(0), all.stride(2), all.stride(1)}}}};
}

template <class T>
void compare(const product_shape& posed, cublasHandle_t blas, bool has_other_terms = false) {
  if (!is_wanted(posed.work)) return;
  const int batch = posed.batch, height = posed.height, depth = posed.depth, width = posed.width;
  const par::view<T, 3> stored_a =
      posed.transposes_a ? random_batch<T>(batch, depth, height, 1) : random_batch<T>(batch, height, depth, 1);
  const par::view<T, 3> stored_b =
      posed.transposes_b ? random_batch<T>(batch, width, depth, 2) : random_batch<T>(batch, depth, width, 2);
  const par::view<T, 3> a = posed.transposes_a ? each_transposed(stored_a) : stored_a,
                        b = posed.transposes_b ? each_transposed(stored_b) : stored_b;
  const par::view<T, 3> out = par::array<T, 3>(batch, height, width);

  // cuBLAS is column-major, so it gets the product of the transposes, in the other order.
  const auto with_cublas = [&] {
    const T one = 1, zero = 0;
    const auto as = [](bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; };
    const cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
    const cublasComputeType_t mode = sizeof(T) == 4 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F_PEDANTIC;
    const T *const left = stored_b.read_only().device_data(), *const right = stored_a.read_only().device_data();
    const auto left_pitch = static_cast<int>(stored_b.stride(1)), right_pitch = static_cast<int>(stored_a.stride(1));
    if (batch == 1) {
      cublasGemmEx(blas, as(posed.transposes_b), as(posed.transposes_a), width, height, depth, &one, left, type,
                   left_pitch, right, type, right_pitch, &zero, out.device_data(), type, width, mode,
                   CUBLAS_GEMM_DEFAULT);
    } else {
      cublasGemmStridedBatchedEx(blas, as(posed.transposes_b), as(posed.transposes_a), width, height, depth, &one, left,
                                 type, left_pitch, b.stride(0), right, type, right_pitch, a.stride(0), &zero,
                                 out.device_data(), type, width, out.stride(0), batch, mode, CUBLAS_GEMM_DEFAULT);
    }
  };
  contest peers(posed.work, std::int64_t{batch} * height * depth * width, 0, wait_for_gpu);
  peers.enter("par", [&] { par::product_into(out, a, b); }, has_corners(out, a, b, T{}, multiply_add));
  peers.enter("cuBLAS", with_cublas, has_corners(out, a, b, T{}, multiply_add));
  if constexpr (sizeof(T) == 4) {
    const auto apart = [] __host__ __device__(float p, float q) { return std::abs(p - q); };
    const auto least = [] __host__ __device__(float p, float q) { return std::fmin(p, q); };
    if (has_other_terms) {
      peers.enter(
          "par, city-block", [=] { par::product_into(out, a, b, apart); },
          has_corners(out, a, b, 0.0F, [=](float total, float p, float q) { return total + apart(p, q); }));
      peers.enter(
          "par, min-plus", [=] { par::product_into(out, a, b, 1e9F, least, std::plus<>()); },
          has_corners(out, a, b, 1e9F, [=](float total, float p, float q) { return least(total, p + q); }));
    }
  }
  peers.run();
}

}  // namespace
}  // namespace bench

void bench::suite() {
  cublasHandle_t blas = nullptr;
  cublasCreate(&blas);
  cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH);
  cublasSetStream(blas, static_cast<cudaStream_t>(par::current_stream().native()));
  compare<float>({"product of floats", 1, 4096, 4096, 4096}, blas, true);
  compare<double>({"product of doubles", 1, 4096, 4096, 4096}, blas);
  for (const product_shape& each : {product_shape{"product, tall", 1, 1'000'000, 16, 64},
                                    {"product, deep", 1, 64, 1'000'000, 64},
                                    {"product, odd sides", 1, 3001, 2999, 3003},
                                    {"product, first transposed", 1, 4096, 4096, 4096, true, false},
                                    {"product, second transposed", 1, 4096, 4096, 4096, false, true},
                                    {"product, batch", 10'000, 32, 32, 32}}) {
    compare<float>(each, blas);
  }
  cublasDestroy(blas);
}
