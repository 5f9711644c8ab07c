// Loops for Python's tensors. in_place.py loads this library with ctypes; a pybind11 module would hold the same code.
#include <par/dlpack.hpp>
#include <string>

/// No exception may reach Python. Returns its message, or null.
template <class Work>
const char* failure_of(const Work& work) {
  static thread_local std::string message;
  try {
    work();
    return nullptr;
  } catch (const std::exception& failure) {
    return (message = failure.what()).c_str();
  }
}

template <class T>
void scale_rows_of(const DLTensor& tensor) {
  const auto values = par::from_dlpack<T, 2>(tensor);
  par::for_each(values.shape(), [=] __device__(int y, int x) { values(y, x) *= static_cast<float>(y + 1); });
  values.flush();
}

par::array<float, 2> make_times_table(int size) {
  const auto table = par::empty<float>(size, size);
  par::for_each(table.shape(), [=] __device__(int y, int x) { table(y, x) = static_cast<float>(y * x); });
  return table;
}

extern "C" {

/// The stream is null on the CPU.
const char* loop_stream(void** stream) {
  return failure_of([&] { *stream = par::current_stream().native(); });
}

/// Multiplies row y by y + 1, in place.
const char* scale_rows(const DLManagedTensor* managed) {
  const DLTensor& tensor = managed->dl_tensor;
  return failure_of([&] { tensor.dtype.bits == 16 ? scale_rows_of<par::half>(tensor) : scale_rows_of<float>(tensor); });
}

const char* times_table(int size, void* consumer_stream, DLManagedTensor** result) {
  return failure_of([&] { *result = par::to_dlpack(make_times_table(size), consumer_stream); });
}

long long bytes_moved() { return par::transfers().bytes_to_device + par::transfers().bytes_to_host; }
}
