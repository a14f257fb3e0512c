#pragma once

#include <cstddef>

// Page faults would otherwise cost up to a third of a call.
namespace ridgepursuit {

/// glibc returns freed memory to the system until it has seen one large block freed. This shows it one,
/// so that each iteration reuses the last one's pages.
void keep_freed_memory();

/// Asks for huge pages behind a large buffer that has not been written yet, as NumPy does.
void prefer_huge_pages(void* data, std::size_t bytes);

}  // namespace ridgepursuit
