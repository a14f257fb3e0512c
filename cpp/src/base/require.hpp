#pragma once

#include <stdexcept>
#include <string>

#include "ridgepursuit/checks.hpp"

namespace ridgepursuit {

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

inline void require(bool condition, const std::string& message) { require(condition, message.c_str()); }

/// Names the first column that holds NaN or infinity. Allocates only to throw.
void require_finite(InputMatrix values, const char* name);
void require_finite(InputVector values, const char* name);

}  // namespace ridgepursuit
