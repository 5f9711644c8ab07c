#include <thrust/device_vector.h>
#include <thrust/transform.h>

int main() {
  const int n = 1000;
  const thrust::device_vector<float> a(n, 1), b(n, 2);
  thrust::device_vector<float> c(n);
  thrust::transform(a.begin(), a.end(), b.begin(), c.begin(), [] __device__(float x, float y) { return x + y; });
  return c[0] == 3 ? 0 : 1;
}
