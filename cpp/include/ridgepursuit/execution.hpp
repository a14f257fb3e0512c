#pragma once

#include <functional>
#include <stdexcept>

#include "ridgepursuit/export.h"

namespace ridgepursuit {

/// How a call runs. Results never depend on it.
struct Execution {
  /// The most threads to use; 0 is OpenMP's default.
  int threads = 0;
  /// Polled often, on the calling thread only. Return true, or throw, to abandon the call.
  std::function<bool()> cancel;
};

/// Thrown when `Execution::cancel` returns true.
class RIDGEPURSUIT_API Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

/// The thread count that `Execution::threads = 0` stands for; 1 without OpenMP.
RIDGEPURSUIT_API int default_threads();

}  // namespace ridgepursuit
