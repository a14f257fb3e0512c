#include "base/parallel.hpp"

#include <exception>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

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

void Runner::run(Index items, [[maybe_unused]] double work, const std::function<void(Index)>& body) const {
#ifdef _OPENMP
#ifndef KMP_VERSION_MAJOR
  // GCC's thread pool does not survive a fork, and the child would hang unless it is dismissed first.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
  constexpr double kLeastParallelWork = 4e4;
  static const int processors = omp_get_num_procs();
  const int threads = execution_->threads > 0 ? std::min(execution_->threads, processors) : default_threads();
  if (items > 1 && threads > 1 && work >= kLeastParallelWork && omp_in_parallel() == 0) {
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (Index item = 0; item < items; ++item) {
      try {
        poll();
        body(item);
      } catch (...) {  // An exception that left the region would abort the process.
        if (!failed_.exchange(true)) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  for (Index item = 0; item < items; ++item) {
    poll();
    body(item);
  }
}

}  // namespace ridgepursuit
