#include "base/parallel.hpp"

#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "base/process.hpp"

namespace ridgepursuit {

int default_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

void Runner::poll() const {
  if (failed_.load(std::memory_order_relaxed)) throw Cancelled();
  if (execution_->cancel && std::this_thread::get_id() == owner_ && execution_->cancel()) throw Cancelled();
}

#ifdef _OPENMP
void Runner::run_on_team(Index items, int threads, const std::function<void(Index)>& body) const {
  std::exception_ptr failure;
#pragma omp parallel num_threads(threads)
  {
    const DefaultFloatingPoint floating_point;
#pragma omp for schedule(dynamic) nowait
    for (Index item = 0; item < items; ++item) {
      try {
        poll();
        body(item);
      } catch (...) {  // An exception that left the region would abort the process.
        if (!failed_.exchange(true)) failure = std::current_exception();
      }
    }
  }
  if (failure) std::rethrow_exception(failure);
}

bool Runner::run_in_parallel(Index items, double work, const std::function<void(Index)>& body) const {
  // The nanoseconds of work that repay waking a pool's threads, and starting new ones.
  constexpr double kLeastWorkForPool = 4e4;
  constexpr double kLeastWorkForNewThreads = 4e5;
  if (items < 2 || work < kLeastWorkForPool || omp_in_parallel() != 0) return false;
  static const int processors = omp_get_num_procs();
  const int threads = execution_->threads > 0 ? std::min(execution_->threads, processors) : default_threads();
  if (threads < 2) return false;
  if (!is_forked_child()) {
    run_on_team(items, threads, body);
    return true;
  }
  // A forked child inherits the record of GCC's thread pool, but not its threads, and would wait for them
  // forever. A nested region starts threads of its own.
  if (work < kLeastWorkForNewThreads) return false;
  std::exception_ptr failure;
#pragma omp parallel num_threads(1)
  try {
    run_on_team(items, threads, body);
  } catch (...) {
    failure = std::current_exception();
  }
  if (failure) std::rethrow_exception(failure);
  return true;
}
#endif

void Runner::run(Index items, [[maybe_unused]] double work, const std::function<void(Index)>& body) const {
#ifdef _OPENMP
  if (run_in_parallel(items, work, body)) return;
#endif
  for (Index item = 0; item < items; ++item) {
    poll();
    body(item);
  }
}

}  // namespace ridgepursuit
