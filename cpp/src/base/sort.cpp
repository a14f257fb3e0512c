#include "base/sort.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/linalg.hpp"
#include "base/memory.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kInsertionSize = 24;
constexpr Index kCacheSize = 8192;

void insertion_sort(Keyed* items, Index size) {
  for (Index i = 1; i < size; ++i) {
    if (items[i].key >= items[i - 1].key) continue;
    const Keyed item = items[i];
    Index j = i;
    for (; j > 0 && item.key < items[j - 1].key; --j) items[j] = items[j - 1];
    items[j] = item;
  }
}

/// Spreads the items over bins by linear interpolation, and recurses into crowded bins.
void interpolation_sort(Keyed* items, Index size, int depth) {
  if (size <= kInsertionSize) return insertion_sort(items, size);
  const Array keys = Array::NullaryExpr(size, [&](Index i) { return items[i].key; });
  const double low = keys.minCoeff();
  const double high = keys.maxCoeff();
  if (low == high) return;
  const Index bins = std::min<Index>(2 * size, 1 << 16);
  const double scale = (real(bins) - 0.5) / (high - low);
  if (depth > 6 || size > std::numeric_limits<int>::max() || !std::isnormal(scale)) {
    return std::sort(items, items + size, [](const Keyed& a, const Keyed& b) {
      return a.key < b.key || (a.key == b.key && a.row < b.row);
    });
  }
  const Eigen::ArrayXi bin = ((keys - low) * scale).cast<int>();
  const std::vector<Keyed> source(items, items + size);
  std::vector<int> next(bins + 1, 0);
  for (const int b : bin) ++next[b + 1];
  const Index fullest = Eigen::Map<Eigen::ArrayXi>(next.data(), bins + 1).maxCoeff();
  std::partial_sum(next.begin(), next.end(), next.begin());
  for (Index i = 0; i < size; ++i) items[next[bin[i]]++] = source[i];
  for (Index b = 0, first = 0; fullest > kInsertionSize && b < bins; first = next[b++]) {
    if (next[b] - first > kInsertionSize) interpolation_sort(items + first, next[b] - first, depth + 1);
  }
  insertion_sort(items, size);
}

/// An integer with the order of the doubles; zeros of both signs agree.
std::uint64_t ordered_bits(double value) {
  value += 0.0;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits ^ ((0 - (bits >> 63U)) | (1ULL << 63U));
}

/// Maps keys to cache-sized buckets of similar size, in order, whatever their skew.
class Buckets {
 public:
  explicit Buckets(InputVector keys) : table_(kCells, 0) {
    const Index stride = std::max<Index>(1, keys.size / 4096);
    for (Index i = 0; i < keys.size; i += stride) {
      low_ = std::min(low_, ordered_bits(keys[i]));
      high_ = std::max(high_, ordered_bits(keys[i]));
    }
    while (((high_ - low_) >> shift_) >= kCells) ++shift_;
    for (Index i = 0; i < keys.size; i += stride) ++table_[cell(keys[i])];
    const Index share = std::max<Index>(8, kCacheSize / 4 / stride);
    Index filled = 0;
    for (std::uint16_t& entry : table_) {
      const Index sampled = entry;
      if (sampled > 0 && filled > 0 && filled + sampled > share) {
        ++size_;
        filled = 0;
      }
      filled += sampled;
      entry = static_cast<std::uint16_t>(size_ - 1);
    }
  }

  Index size() const { return size_; }
  Index operator()(double key) const { return table_[cell(key)]; }

 private:
  static constexpr std::uint64_t kCells = 1U << 15U;
  std::uint64_t cell(double key) const {
    return (std::clamp(ordered_bits(key), low_, high_) - low_) >> shift_;
  }

  std::vector<std::uint16_t> table_;
  std::uint64_t low_ = ~0ULL;
  std::uint64_t high_ = 0;
  unsigned shift_ = 0;
  Index size_ = 1;
};

}  // namespace

KeyedRows sort_keys(InputVector keys, const Runner& runner) {
  const Index n = keys.size;
  KeyedRows items(new Keyed[n]);
  prefer_huge_pages(items.get(), n * sizeof(Keyed));
  if (n <= 2 * kCacheSize) {
    for (Index i = 0; i < n; ++i) items[i] = {keys[i], i};
    interpolation_sort(items.get(), n, 0);
    return items;
  }
  const Buckets buckets(keys);
  struct Part {
    Index first = 0, size = 0;
    std::vector<Index> next;
  };
  auto parts = runner.map_parts(n, 4 * kCacheSize, 2, [&](Index first, Index size) {
    Part part{first, size, std::vector<Index>(buckets.size(), 0)};
    for (Index i = first; i < first + size; ++i) ++part.next[buckets(keys[i])];
    return part;
  });
  std::vector<Index> starts(buckets.size() + 1, 0);
  for (Index b = 0, total = 0; b < buckets.size(); starts[++b] = total) {
    for (Part& part : parts) total += std::exchange(part.next[b], total);
  }
  runner.for_each(count(parts), 5 * real(n), [&](Index p) {
    Part& part = parts[p];
    for (Index i = part.first; i < part.first + part.size; ++i)
      items[part.next[buckets(keys[i])]++] = {keys[i], i};
  });
  runner.for_each(buckets.size(), 10 * real(n), [&](Index b) {
    interpolation_sort(items.get() + starts[b], starts[b + 1] - starts[b], 0);
  });
  return items;
}

}  // namespace ridgepursuit
