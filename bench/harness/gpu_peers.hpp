// Runs one body on the GPU through par, a kernel with one thread for each index, and Thrust.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "harness/contest.hpp"
#include "harness/cuda.hpp"
#include "harness/problem.hpp"

namespace bench {

template <class Body, class T>
struct raw_call {
  static constexpr int rank = Body::rank, border = Body::border;
  raw_array<const T, rank> a, b;
  raw_array<T, rank> c;

  PAR_FN int count(int axis) const { return c.shape.along[axis] - 2 * border; }
  __device__ void at(auto... steps) const { Body{}(steps + border..., a, b, c); }

  __device__ void operator()(int position) const {
    if constexpr (rank == 1) at(position);
    if constexpr (rank == 2) at(position / count(1), position % count(1));
    if constexpr (rank == 3) at(position / count(2) / count(1), position / count(2) % count(1), position % count(2));
  }
};

template <class Call>
__global__ void flat_kernel(Call call, int count) {
  const int position = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (position < count) call(position);
}

template <class Call>
__global__ void tiled_kernel(Call call) {
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x >= call.count(Call::rank - 1) || y >= call.count(Call::rank - 2)) return;
  if constexpr (Call::rank == 2) {
    call.at(y, x);
  } else {
    call.at(static_cast<int>(blockIdx.z), y, x);
  }
}

template <class Problem, class T>
__global__ void initialise_kernel(Problem of, int which, T* values) {
  const std::int64_t position = blockIdx.x * std::int64_t{blockDim.x} + threadIdx.x;
  if (position < of.shape.size()) values[position] = of.initial(which, position);
}

template <class T, class Found>
struct compare {
  Found found;
  const T* expected;
  par::array<int> differs;
  PAR_FN void operator()(par::index_t i) const {
    if (!agree(found[i], expected[i])) differs[0] = 1;
  }
};

template <class Body, class T>
class gpu_contest : public contest {
 public:
  gpu_contest(const std::string& work, problem<Body, T> posed)
      : contest(work, posed.shape.size(), posed.bytes(), wait_for_gpu), posed_(posed) {
    reset(0, a);
    reset(1, b);
    reset(2, expected_);
    launch_by_hand(call_into(expected_));
    // Every peer is compared with these values in full, and they with the host's at a thousand places.
    const std::int64_t size = posed.shape.size();
    for (std::int64_t sample = 0; sample < 1000; ++sample) {
      const std::int64_t position = sample == 1 ? size - 1 : Body::scramble(sample) % size;
      T found{};
      check(cudaMemcpy(&found, expected_.get() + position, sizeof found, cudaMemcpyDeviceToHost));
      is_expected_right_ &= agree(found, posed.answer(position));
    }

    const auto x = posed.make(0), y = posed.make(1), z = posed.make(2);
    enter(
        "par", [=, space = posed.space()] { par::for_each(space, Body{}, x, y, z); },
        [=, this](const action& run) {
          posed_.reset(2, z);
          run();
          return matches(z.flat());
        });
    enter_raw("hand-written", [this] { launch_by_hand(call_into(c)); });
    enter_raw("Thrust for_each", [this, count = posed.shape.size(Body::border)] {
      thrust::for_each_n(thrust::cuda::par_nosync, thrust::counting_iterator<int>(0), count, call_into(c));
    });
  }

  /// A peer that works on `a`, `b` and `c`.
  void enter_raw(const std::string& peer, const action& work) {
    enter(peer, work, [this](const action& run) {
      reset(2, c);
      run();
      return matches(c.get());
    });
  }

  /// The driver's own copy of as many bytes, as the mark to measure against.
  void enter_copy() {
    const std::size_t total = static_cast<std::size_t>(posed_.bytes()) / 2;
    const auto from = std::make_shared<device_buffer<T>>(total / sizeof(T)),
               to = std::make_shared<device_buffer<T>>(from->size());
    for (std::size_t done = 0; done < from->size(); done += expected_.size()) {
      const std::size_t part = std::min(expected_.size(), from->size() - done);
      check(cudaMemcpy(from->get() + done, expected_.get(), part * sizeof(T), cudaMemcpyDeviceToDevice));
    }
    enter(
        "device copy", [=] { cudaMemcpyAsync(to->get(), from->get(), total, cudaMemcpyDeviceToDevice); },
        [=, this](const action& run) {
          check(cudaMemset(to->get(), 0xFF, total));
          run();
          return matches(to->get());
        });
  }

 private:
  problem<Body, T> posed_;

 public:
  const device_buffer<T> a{count()}, b{count()}, c{count()};

 private:
  std::size_t count() const { return static_cast<std::size_t>(posed_.shape.size()); }

  void reset(int which, const device_buffer<T>& values) const {
    initialise_kernel<<<(count() + 255) / 256, 256>>>(posed_, which, values.get());
  }

  raw_call<Body, T> call_into(const device_buffer<T>& out) const {
    return {{a.get(), posed_.shape}, {b.get(), posed_.shape}, {out.get(), posed_.shape}};
  }

  /// Blocks of 32 by 8 over the last two axes, unless the last is too short for that.
  void launch_by_hand(const raw_call<Body, T>& call) const {
    if constexpr (Body::rank > 1) {
      const int width = call.count(Body::rank - 1), height = call.count(Body::rank - 2);
      const dim3 grid((width + 31) / 32, (height + 7) / 8, Body::rank > 2 ? call.count(0) : 1);
      if (width >= 32) return tiled_kernel<<<grid, dim3(32, 8)>>>(call);
    }
    const auto indices = static_cast<int>(posed_.shape.size(Body::border));
    flat_kernel<<<(indices + 255) / 256, 256>>>(call, indices);
  }

  template <class Found>
  bool matches(const Found& found) const {
    const par::array<int> differs(1);
    par::for_each(count(), compare<T, Found>{found, expected_.get(), differs});
    return is_expected_right_ && differs[0] == 0;
  }

  const device_buffer<T> expected_{count()};
  bool is_expected_right_ = true;
};

}  // namespace bench
