#pragma once

#include <cstddef>

namespace ridgepursuit {

/// Asks for huge pages behind a large buffer that has not been written yet, as NumPy does.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace ridgepursuit
