// A layer of a neural network: a loop makes the inputs, cuBLAS multiplies them, and a loop applies the activation.
// All three are on one stream, so nothing waits and nothing is copied.
//   dense_layer [size]
#include <cublas_v2.h>

#include <iostream>
#include <memory>
#include <par/par.hpp>
#include <stdexcept>
#include <string>

#include "../command_line.hpp"

using matrix = par::array<float, 2>;

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("cuBLAS: ") + cublasGetStatusString(status));
}

/// c = a b. cuBLAS reads by columns, so it sees each matrix transposed, and gets the factors in reverse order.
void multiply(cublasHandle_t blas, const matrix& a, const matrix& b, const matrix& c) {
  const auto n = static_cast<int>(c.extent(0));
  const float one = 1, zero = 0;
  check(cublasSetStream(blas, static_cast<cudaStream_t>(par::current_stream().native())));
  check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b.read_only().device_data(), n,
                    a.read_only().device_data(), n, &zero, c.device_data(), n));
}

int main(int argc, char** argv) try {
  const int n = number_argument(argc, argv, 1, "the size of the matrices", 1024, 1, 16384);
  const matrix inputs(n, n), weights(n, n), outputs(n, n);
  // Small whole numbers add up exactly in any order.
  par::for_each(inputs.shape(), [=] __device__(int y, int x) {
    inputs(y, x) = static_cast<float>((y + 2 * x) % 7 - 3);
    weights(y, x) = static_cast<float>((y * x + y) % 5 - 2);
  });

  cublasHandle_t blas = nullptr;
  check(cublasCreate(&blas));
  const std::unique_ptr<cublasContext, decltype(&cublasDestroy)> owner(blas, cublasDestroy);
  multiply(blas, inputs, weights, outputs);

  par::for_each(outputs.shape(), [=] __device__(int y, int x) { outputs(y, x) = fmaxf(outputs(y, x), 0); });
  std::cout << par::transfers().bytes_to_device + par::transfers().bytes_to_host << " bytes moved\n";

  const par::index_t wrong = par::count_if(outputs.shape(), [=] __device__(int y, int x) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += inputs(y, k) * weights(k, x);
    return outputs(y, x) != fmaxf(sum, 0);
  });
  std::cout << wrong << " of " << outputs.size() << " outputs differ from a plain loop's\n";
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
