#pragma once

#include "fit/bag.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {

/// On rows left out: the loss after a correction over that before, and the former's relative standard error.
struct CorrectionGain {
  double loss_ratio = kNaN;
  double relative_error = kNaN;
};

struct KrigingFit {
  Kriging kriging;
  CorrectionGain gain = {};
};

/// Tunes band kriging on top of the mean of the bags, which is `model`.
KrigingFit fit_kriging(const Ensemble& model, const std::vector<BagResult>& bags, const TrainingSet& set,
                       const Options& options, const Policy& policy, const Runner& runner);

}  // namespace ridgepursuit
