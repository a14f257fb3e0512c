#pragma once

#include "fit/judge.hpp"

namespace ridgepursuit {

/// A fitter's outcome.
struct Fit {
  Sum sum;
  /// Of the chosen model, before any refit; empty without held-out rows.
  Verdict verdict = {};
  double freedom = 0;
  /// Without held-out rows: the loss expected on new rows, over the loss on the fitted ones.
  double optimism = 1;
  Summary summary = {};
};

/// Grows one model, a step at a time.
class Fitter {
 public:
  Fitter() = default;
  Fitter(const Fitter&) = delete;
  Fitter& operator=(const Fitter&) = delete;
  Fitter(Fitter&&) = delete;
  Fitter& operator=(Fitter&&) = delete;
  virtual ~Fitter() = default;

  virtual bool finished() const = 0;
  virtual Step step(const Runner& runner) = 0;
  virtual Fit best() const = 0;
};

/// The judge, and its task, outlive the fitter.
std::unique_ptr<Fitter> make_joint_fitter(const Judge& judge, const Runner& runner);
std::unique_ptr<Fitter> make_stagewise_fitter(const Judge& judge, const Runner& runner);

inline std::unique_ptr<Fitter> make_fitter(const Judge& judge, const Runner& runner) {
  return (judge.task().options->update == Update::joint ? make_joint_fitter : make_stagewise_fitter)(judge,
                                                                                                     runner);
}

}  // namespace ridgepursuit
