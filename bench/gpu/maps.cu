// Maps beside an open-addressing table in bare CUDA, which is given its size, and vectors beside a buffer.
#include "harness/maps.hpp"

#include <mutex>
#include <unordered_map>

#include "harness/cuda.hpp"
#include "harness/threads.hpp"

namespace bench {
namespace {

using namespace maps;

constexpr int n = 1 << 26;

/// Linear probing, half full. No key may be 0.
struct bare_table {
  struct alignas(16) entry {
    unsigned long long key, value;
  };
  entry* slots;
  unsigned capacity;

  __device__ unsigned home_of(key wanted) const {
    return __umulhi(static_cast<unsigned>(scrambled_key(wanted) >> 32), capacity);
  }
  __device__ unsigned after(unsigned slot) const { return slot + 1 < capacity ? slot + 1 : 0; }
  __device__ entry& entry_for(key wanted) const {
    for (unsigned slot = home_of(wanted);; slot = after(slot)) {
      key seen = slots[slot].key;
      if (seen == 0) seen = atomicCAS(&slots[slot].key, 0, wanted);
      if (seen == 0 || seen == wanted) return slots[slot];
    }
  }
  __device__ key value_of(key wanted) const {
    for (unsigned slot = home_of(wanted);; slot = after(slot)) {
      const entry seen = slots[slot];
      if (seen.key == wanted || seen.key == 0) return seen.value;
    }
  }
};

__device__ unsigned own_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__global__ void bare_insert(bare_table table, const key* keys) {
  table.entry_for(keys[own_index()]).value = own_index();
}
__global__ void bare_count(bare_table table, const key* keys) {
  atomicAdd(&table.entry_for(keys[own_index()]).value, 1);
}
__global__ void bare_find(bare_table table, const key* keys, key* out) {
  out[own_index()] = table.value_of(keys[own_index()]);
}

struct insert_key {
  par::array<const key> keys;
  PAR_FN void operator()(int i, const par::inserter<key, key>& table) const { table.insert(keys[i], i); }
};

struct find_key {
  counts map;
  par::array<const key> keys;
  par::array<key> out;
  PAR_FN void operator()(int i) const {
    const key* const found = map.find(keys[i]);
    out[i] = found != nullptr ? *found : 0;
  }
};

/// `shift` is negative for random keys.
par::array<const key> distinct_keys(int shift) {
  const auto keys = par::empty<key>(n);
  par::for_each(n, [=] PAR_FN(int i) { keys[i] = shift < 0 ? scrambled_key(i) : static_cast<key>(i) << shift; });
  return keys;
}

void insert_and_find() {
  if (!is_wanted("insert and find 2^26 keys")) return;
  const par::array<const key> keys = distinct_keys(-1);
  const device_buffer<key> bare_keys(keys.to_vector()), bare_out(n);
  const device_buffer<bare_table::entry> slots(2 * std::size_t{n});
  const bare_table bare{slots.get(), 2U * n};
  const counts map;
  const par::array<key> out(n);
  const auto finds_all = [&](const par::array<const key>& wanted) {
    par::for_each(n, find_key{map, wanted, out});
    return map.size() == n && par::sum<key>(out) == key{n} * (n - 1) / 2;
  };
  const auto bare_finds = [&](const action& run) {
    run(), bare_find<<<n / 256, 256>>>(bare, bare_keys.get(), bare_out.get());
    return bare_out.to_vector().back() == n - 1;
  };

  contest insert("insert 2^26 keys", n, 0, wait_for_gpu);
  const auto enter = [&](const char* peer, const par::array<const key>& inserted, int reserved) {
    insert.enter(
        peer,
        [=] { map.clear(), map.reserve(reserved), par::for_each(n, insert_key{inserted}, par::insert_into(map)); },
        [=](const action& run) { return run(), finds_all(inserted); });
  };
  insert.enter(
      "CUDA",
      [&] {
        check(cudaMemsetAsync(slots.get(), 0, slots.bytes())), bare_insert<<<n / 256, 256>>>(bare, bare_keys.get());
      },
      bare_finds);
  enter("par, consecutive", distinct_keys(0), n);
  enter("par, multiples of 2^32", distinct_keys(32), n);
  enter("par, grown", keys, 0);
  enter("par", keys, n);
  insert.run();

  contest find("find 2^26 keys", n, 0, wait_for_gpu);
  find.enter("CUDA", [&] { bare_find<<<n / 256, 256>>>(bare, bare_keys.get(), bare_out.get()); }, bare_finds);
  find.enter(
      "par", [&] { par::for_each(n, find_key{map, keys, out}); },
      [&](const action& /*run*/) { return out.fill(0), finds_all(keys); });
  find.run();
}

void count(const std::string& work, key distinct, bool is_zipf) {
  if (!is_wanted(work)) return;
  const par::array<const key> keys = repeated_keys(n, distinct, is_zipf);
  const device_buffer<key> bare_keys(keys.to_vector());
  const device_buffer<bare_table::entry> slots(2 * distinct);
  const bare_table bare{slots.get(), static_cast<unsigned>(slots.size())};
  contest all(work, n, 0, wait_for_gpu);
  all.enter(
      "CUDA",
      [&] {
        check(cudaMemsetAsync(slots.get(), 0, slots.bytes())), bare_count<<<n / 256, 256>>>(bare, bare_keys.get());
      },
      [&](const action& run) {
        key total = (run(), 0);
        for (const bare_table::entry& each : slots.to_vector()) total += each.value;
        return total == n;
      });
  enter_counting(all, counts(), n, count_key{keys}, n);
  all.run();
}

void words() {
  if (!is_wanted("count the words of 1 GiB")) return;
  constexpr int bytes = 1 << 30;
  const par::array<const char> text = zipf_text(bytes);
  const std::vector<char> on_host = text.to_vector();
  std::unordered_map<std::string_view, int> total;
  const auto with_threads = [&] {
    std::mutex mutex;
    total.clear();
    in_threads(bytes, [&](int begin, int end) {
      std::unordered_map<std::string_view, int> own;
      for (int i = begin; i < end; ++i) {
        if (const std::string_view word = word_at(on_host.data(), i); !word.empty()) ++own[word];
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [word, times] : own) total[word] += times;
    });
  };
  const par::hash_map<std::string, int> map;
  contest all("count the words of 1 GiB", bytes, bytes, wait_for_gpu);
  enter_counting(all, map, bytes, count_word{text}, bytes / 8);
  all.enter("std::thread", with_threads,
            [&](const action& /*run*/) { return std::ssize(total) == map.size() && total.at("aa") == map.at("aa"); });
  all.run();
}

struct push_odd {
  par::array<const key> keys;
  PAR_FN void operator()(int i, const par::appender<int>& out) const {
    if ((keys[i] >> 40) % 2 != 0) out.push_back(i);
  }
};

void append() {
  if (!is_wanted("append half of 2^26 items")) return;
  const push_odd body{distinct_keys(-1)};
  const par::append_buffer<int> buffer(n);
  par::vector<int> vector;
  contest all("append half of 2^26 items", n, 0, wait_for_gpu);
  all.enter(
      "par, append_buffer",
      [&] { buffer.clear(), par::for_each(n, body, par::append_to(buffer)), static_cast<void>(buffer.size()); },
      [&](const action& run) { return run(), std::abs(buffer.size() - n / 2) < n / 100; });
  all.enter(
      "par, vector", [&] { vector.clear(), par::for_each(n, body, par::append_to(vector)); },
      [&](const action& run) {
        return run(), par::sum<key>(par::view<const int>(vector)) == par::sum<key>(buffer.items());
      });
  all.run();
}

}  // namespace

void suite() {
  insert_and_find();
  count("count 2^26 keys, 10^3 differ", 1000, false);
  count("count 2^26 keys, 10^5 differ", 100'000, false);
  count("count 2^26 keys, 10^7 differ", 10'000'000, false);
  count("count 2^26 Zipf keys of 10^7", 10'000'000, true);
  append();
  words();
}

}  // namespace bench
