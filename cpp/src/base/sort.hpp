#pragma once

#include <memory>

#include "base/parallel.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

struct Keyed {
  double key;
  Index row;
};

/// Left uninitialised, so that the threads which fill it also take its page faults.
using KeyedRows = std::unique_ptr<Keyed[]>;  // NOLINT(modernize-avoid-c-arrays)

/// Finite keys in ascending order, with their rows; ties keep their order. Linear time on most data.
KeyedRows sort_keys(InputVector keys, const Runner& runner);

}  // namespace ridgepursuit
