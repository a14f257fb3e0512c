#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

#include "base/floating_point.hpp"
#include "ridgepursuit/execution.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

/// The threads, the cancel check and the floating-point environment of one public call.
class Runner {
 public:
  explicit Runner(const Execution& execution) : execution_(&execution), owner_(std::this_thread::get_id()) {}

  /// Throws if the host has cancelled. Any thread may call it.
  void poll() const;

  /// Calls body(0) ... body(items - 1), in parallel if their total `work`, in rough nanoseconds, repays it.
  template <class Body>
  void for_each(Index items, double work, const Body& body) const {
    run(items, work, std::cref(body));
  }

  /// Calls body(first, size) on consecutive blocks of rows.
  template <class Body>
  void for_blocks(Index rows, Index block, double work_per_row, const Body& body) const {
    const Index group = block * std::clamp<Index>(rows / block / 64, 1, 64);
    for_each((rows + group - 1) / group, static_cast<double>(rows) * work_per_row, [&](Index g) {
      const Index end = std::min(rows, (g + 1) * group);
      for (Index first = g * group; first < end; first += block) body(first, std::min(block, end - first));
    });
  }

  /// Splits the rows into parts of at least `least` rows, and returns body(first, size) for each.
  /// The split ignores the thread count, so a sum over the parts does too.
  template <class Body>
  auto map_parts(Index rows, Index least, double work_per_row, const Body& body) const {
    Index parts = 1;
    while (parts < kMaxParts && 2 * parts * least <= rows) parts *= 2;
    std::vector<decltype(body(Index{}, Index{}))> results(parts);
    for_each(parts, static_cast<double>(rows) * work_per_row, [&](Index part) {
      const Index first = rows * part / parts;
      results[part] = body(first, rows * (part + 1) / parts - first);
    });
    return results;
  }

  /// The sum of those results, in their order.
  template <class Body>
  auto sum_parts(Index rows, Index least, double work_per_row, const Body& body) const {
    auto parts = map_parts(rows, least, work_per_row, body);
    for (std::size_t part = 1; part < parts.size(); ++part) parts[0] += parts[part];
    return std::move(parts[0]);
  }

 private:
  static constexpr Index kMaxParts = 32;
  void run(Index items, double work, const std::function<void(Index)>& body) const;

  /// Returns false, having done nothing, if threads would not repay their cost.
  bool run_in_parallel(Index items, double work, const std::function<void(Index)>& body) const;
  void run_on_team(Index items, int threads, const std::function<void(Index)>& body) const;

  DefaultFloatingPoint floating_point_;
  const Execution* execution_;
  std::thread::id owner_;
  mutable std::atomic<bool> failed_{false};
};

}  // namespace ridgepursuit
