// Tensors of PyTorch, CuPy, JAX and NumPy as views, and arrays as their tensors, through DLPack.
#pragma once

#include <dlpack/dlpack.h>

#include <par/bfloat16.hpp>
#include <par/complex.hpp>
#include <par/detail/memory/outside_memory.hpp>
#include <par/half.hpp>
#include <par/par.hpp>

#include <array>
#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

namespace par {
namespace detail {

/// Older headers have no name for it.
inline constexpr std::uint8_t dlpack_bool = 6;

template <class T>
constexpr DLDataType builtin_dlpack_type() {
  constexpr auto bits = static_cast<std::uint8_t>(8 * sizeof(T));
  if (std::same_as<T, bool>) return {dlpack_bool, bits, 1};
  if (std::integral<T>) return {std::uint8_t{std::is_signed_v<T> ? kDLInt : kDLUInt}, bits, 1};
  if (std::same_as<T, half> || std::same_as<T, float> || std::same_as<T, double>) return {kDLFloat, bits, 1};
  if (std::same_as<T, bfloat16>) return {kDLBfloat, bits, 1};
  if (std::same_as<T, complex<float>> || std::same_as<T, complex<double>>) return {kDLComplex, bits, 1};
  return {0, 0, 0};
}

}  // namespace detail

/// DLPack's description of an element type.
/// Specialise it for your own: `template <> inline constexpr DLDataType par::dlpack_type<rgba>{kDLUInt, 8, 4};`
template <class T>
inline constexpr DLDataType dlpack_type = detail::builtin_dlpack_type<T>();

namespace detail {

template <class T>
constexpr DLDataType checked_dlpack_type() {
  constexpr DLDataType type = dlpack_type<std::remove_const_t<T>>;
  static_assert(type.bits * type.lanes == 8 * sizeof(T),
                "par: DLPack has no such element type; use a number, par::half or par::complex, or specialise "
                "par::dlpack_type");
  return type;
}

/// As NumPy spells it.
inline std::string dlpack_type_text(DLDataType type) {
  constexpr std::array names{"int", "uint", "float", "handle", "bfloat", "complex", "bool"};
  std::string spelled = type.code < names.size() ? names.at(type.code) : "unknown";
  spelled += std::to_string(type.bits);
  if (type.lanes != 1) spelled.append("x").append(std::to_string(type.lanes));
  return spelled;
}

inline DLDevice dlpack_device_of(const device& on) {
  if (!on.is_gpu()) return {kDLCPU, 0};
  const std::string id = on.id();
  return {on.vendor() == "NVIDIA" ? kDLCUDA : kDLROCM, std::stoi(id.substr(id.find(':') + 1))};
}

inline side side_of(DLDevice place) {
  const DLDeviceType type = place.device_type == kDLCUDAManaged ? kDLCUDA : place.device_type;
  if (type == kDLCPU || type == kDLCUDAHost || type == kDLROCMHost) return side::host;
  if (type != kDLCUDA && type != kDLROCM) {
    throw no_device("par: the tensor is on a device of DLPack's type " + std::to_string(type) +
                    ", and par has only the CPU, CUDA and ROCm; move it to one of those");
  }
  const DLDevice current = dlpack_device_of(definite_device());
  // Managed memory belongs to no one GPU, and always has the number 0.
  const bool is_here = current.device_id == place.device_id || place.device_type == kDLCUDAManaged;
  if (current.device_type == type && is_here) return side::device;
  throw no_device("par: the tensor is on " + std::string(type == kDLCUDA ? "cuda:" : "hip:") +
                  std::to_string(place.device_id) + ", but the current device is " + current_device().id() +
                  "; choose the tensor's with par::use, or move the tensor");
}

template <class T, int Rank>
view<T, Rank> borrow_tensor(const DLTensor& tensor, keeper owner) {
  constexpr DLDataType type = checked_dlpack_type<T>();
  // A scalar has no axes, and a view has at least one.
  const bool has_rank = tensor.ndim == Rank || (tensor.ndim == 0 && Rank == 1);
  if (!has_rank || tensor.dtype.code != type.code || tensor.dtype.bits != type.bits ||
      tensor.dtype.lanes != type.lanes) {
    throw error("par: the tensor holds " + dlpack_type_text(tensor.dtype) + " on " + std::to_string(tensor.ndim) +
                " axes, and the view asks for " + dlpack_type_text(type) + " on " + std::to_string(Rank) +
                "; convert or reshape the tensor, or change from_dlpack's arguments");
  }
  geometry<Rank, true> shape = [&]<int... Axes>(std::integer_sequence<int, Axes...>) {
    return packed_geometry<T>(ndrange((tensor.ndim > 0 ? tensor.shape[Axes] : 1)...));
  }(std::make_integer_sequence<int, Rank>{});
  for (int axis = 0; tensor.strides != nullptr && axis < tensor.ndim; ++axis) {
    if (tensor.shape[axis] > 1) shape.strides.on[axis] = tensor.strides[axis];
  }
  std::byte* const first = tensor.data != nullptr ? static_cast<std::byte*>(tensor.data) + tensor.byte_offset : nullptr;
  return borrow_strided(reinterpret_cast<T*>(first), shape, side_of(tensor.device), std::move(owner));
}

template <class Managed>
concept managed_tensor = requires(Managed* tensor) {
  { tensor->dl_tensor } -> std::same_as<DLTensor&>;
  tensor->deleter(tensor);
};

/// The kind that DLPack 1.0 added.
template <class Managed>
concept versioned_tensor = requires(Managed* tensor) { tensor->version.major; };
inline constexpr std::uint32_t dlpack_major_version = 1;
inline constexpr std::uint64_t dlpack_read_only = 1;

template <class Managed>
struct imported_tensor {
  Managed* tensor = nullptr;
  ~imported_tensor() {
    if (tensor != nullptr && tensor->deleter != nullptr) tensor->deleter(tensor);
  }
};

template <class Managed, class T, int Rank>
struct exported_tensor {
  view<T, Rank> values;
  device on;
  std::array<std::int64_t, Rank> shape{}, strides{};
  Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): to_dlpack sets the device
};

}  // namespace detail

/// Borrows a tensor that its owner keeps alive. One on a GPU has to be on the current device, and ready on
/// current_stream().native(): give that stream to the producer's `__dlpack__`, or call the stream's run_after().
template <class T, int Rank = 1>
[[nodiscard]] view<T, Rank> from_dlpack(const DLTensor& tensor) {
  return detail::borrow_tensor<T, Rank>(tensor, {});
}

/// Takes the tensor over, and calls its deleter when par has finished with it. If this throws, it is still yours.
template <class T, int Rank = 1, detail::managed_tensor Managed>
[[nodiscard]] view<T, Rank> from_dlpack(Managed* tensor) {
  if (tensor == nullptr) throw error("par: from_dlpack got a null pointer in place of a tensor");
  if constexpr (detail::versioned_tensor<Managed>) {
    if (tensor->version.major != detail::dlpack_major_version) {
      throw error("par: the tensor is of DLPack " + std::to_string(tensor->version.major) + "; ask its producer for 1");
    }
    if (!std::is_const_v<T> && (tensor->flags & detail::dlpack_read_only) != 0) {
      throw error("par: the tensor is read-only; use a const element type, as in from_dlpack<const float>");
    }
  }
  const auto owner = std::make_shared<detail::imported_tensor<Managed>>();
  view<T, Rank> values = detail::borrow_tensor<T, Rank>(tensor->dl_tensor, owner);
  owner->tensor = tensor;
  return values;
}

/// The current GPU's copy as a tensor, as by device_data(), or the host's on any other device. It keeps the array
/// alive until its deleter is called. `consumer_stream` waits for the loops so far; null is the default stream.
template <detail::managed_tensor Managed = DLManagedTensor, class T, int Rank, bool Strided>
[[nodiscard]] Managed* to_dlpack(const detail::array_base<T, Rank, Strided>& values, void* consumer_stream = nullptr) {
  if constexpr (std::is_const_v<T> && !detail::versioned_tensor<Managed>) {
    // This form cannot say that it is read-only, so its consumer may write.
    return par::to_dlpack<Managed>(values.clone(), consumer_stream);
  }
  using exported = detail::exported_tensor<Managed, T, Rank>;
  auto kept = std::make_unique<exported>(exported{values, detail::definite_device()});
  for (int axis = 0; axis < Rank; ++axis) {
    kept->shape.at(axis) = values.extent(axis);
    kept->strides.at(axis) = values.stride(axis);
  }
  T* const first = kept->on.is_gpu() ? detail::device_address(kept->values) : detail::host_address(kept->values);
  // In Python's protocol, -1 asks for no ordering.
  if (reinterpret_cast<std::intptr_t>(consumer_stream) != -1) current_stream().run_before(consumer_stream);

  Managed& managed = kept->managed;
  managed.dl_tensor = {const_cast<std::remove_const_t<T>*>(first),
                       detail::dlpack_device_of(kept->on),
                       Rank,
                       detail::checked_dlpack_type<T>(),
                       kept->shape.data(),
                       kept->strides.data(),
                       0};
  if constexpr (detail::versioned_tensor<Managed>) {
    managed.version = {detail::dlpack_major_version, 0};
    managed.flags = std::is_const_v<T> ? detail::dlpack_read_only : 0;
  }
  managed.deleter = [](Managed* self) {
    const std::unique_ptr<exported> ended(static_cast<exported*>(self->manager_ctx));
    // A consumer may let go of a tensor that its queued work still uses.
    detail::wait_for_all_streams(ended->on);
  };
  managed.manager_ctx = kept.release();
  return &managed;
}

}  // namespace par
