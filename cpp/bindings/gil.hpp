#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <thread>
#include <utility>

#include "ridgepursuit/execution.hpp"

namespace ridgepursuit::binding {

/// The Python state of this thread, while it runs without the GIL.
inline PyThreadState*& parked_thread() {
  thread_local PyThreadState* state = nullptr;
  return state;
}

/// Once Python is exiting, it ends a daemon thread that asks for the GIL by unwinding its stack, which aborts
/// the process at the first destructor. The thread sleeps here instead, until the process is gone.
[[gnu::noinline]] inline void take_gil(PyThreadState* state) {
  struct SleepIfUnwound {
    bool has_gil = false;
    ~SleepIfUnwound() {
      while (!has_gil) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } guard;
  PyEval_RestoreThread(state);
  guard.has_gil = true;
}

template <class Work>
auto without_gil(const Work& work) {
  // A signal handler may call in again, so the outer call's state is put back.
  struct Parked {
    PyThreadState* outer = std::exchange(parked_thread(), PyEval_SaveThread());
    ~Parked() { take_gil(std::exchange(parked_thread(), outer)); }
  } const parked;
  return work();
}

/// Threads, and a check for Ctrl-C that takes the GIL at most every 50 ms. For use within `without_gil`.
inline Execution interruptible(int threads) {
  using Clock = std::chrono::steady_clock;
  return {threads, [last = Clock::now()]() mutable {
            if (Clock::now() - last < std::chrono::milliseconds(50)) return false;
            last = Clock::now();
            take_gil(parked_thread());
            const bool is_interrupted = PyErr_CheckSignals() != 0;
            PyEval_SaveThread();
            return is_interrupted;
          }};
}

}  // namespace ridgepursuit::binding
