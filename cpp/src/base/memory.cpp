#include "base/memory.hpp"

#include <sys/mman.h>

#include <memory>

namespace ridgepursuit {

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, 1, data, bytes) != nullptr)
    madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace ridgepursuit
