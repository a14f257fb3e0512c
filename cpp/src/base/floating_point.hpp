#pragma once

#ifdef __SSE2_MATH__
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace ridgepursuit {

/// The core computes with infinity and NaN. While this lives, the thread has the default floating-point
/// environment, without traps; afterwards it has the host's again.
class DefaultFloatingPoint {
 public:
#ifdef __SSE2_MATH__
  // <cfenv> also saves the x87 unit, which takes longer than predicting a row.
  DefaultFloatingPoint() : hosts_(_mm_getcsr()) {
    if ((hosts_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }
  ~DefaultFloatingPoint() {
    if (_mm_getcsr() != hosts_) _mm_setcsr(hosts_);
  }
#else
  DefaultFloatingPoint() {
    std::fegetenv(&hosts_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&hosts_); }
#endif
  DefaultFloatingPoint(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint& operator=(const DefaultFloatingPoint&) = delete;
  DefaultFloatingPoint(DefaultFloatingPoint&&) = delete;
  DefaultFloatingPoint& operator=(DefaultFloatingPoint&&) = delete;

 private:
#ifdef __SSE2_MATH__
  unsigned hosts_;
#else
  std::fenv_t hosts_{};
#endif
};

}  // namespace ridgepursuit
