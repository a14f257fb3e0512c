#pragma once

#include <cstddef>

namespace ridgepursuit {

/// Asks for huge pages behind a large buffer that has not been written yet, as NumPy does.
void prefer_huge_pages(void* data, std::size_t bytes);

/// Starts to bring these values into the cache.
template <class T>
void prefetch(const T* values, std::ptrdiff_t size) {
  constexpr std::ptrdiff_t kLine = 64 / sizeof(T);
  for (std::ptrdiff_t i = 0; i < size; i += kLine) __builtin_prefetch(values + i);
}

}  // namespace ridgepursuit
