#include "fit/early_stop.hpp"

namespace ridgepursuit {
namespace {

/// What about as many terms again would multiply the score by, if their gains fell off as the last ones' did.
double promise_of_more_terms(const std::vector<BagResult>& bags, int terms) {
  const auto score_with = [&](int size) {
    double total = 0;
    for (const BagResult& bag : bags) {
      double best = bag.summary.constant_loss;
      for (const Step& step : bag.summary.history)
        best = step.n_terms <= size ? std::fmin(best, step.score) : best;
      total += best;
    }
    return total;
  };
  const int third = (terms + 1) / 3;
  const double gain = score_with(terms - third) - score_with(terms);
  const double decay = std::fmin(gain / (score_with(terms - 2 * third) - score_with(terms - third)), 1);
  return 1 - gain * decay * (1 + decay + square(decay)) / score_with(terms);
}

}  // namespace

Options first_try(Options options, const Policy& policy) {
  const bool may_stop_early = options.neighbors && options.neighbors->may_stop_early &&
                              !options.neighbors->w && !options.n_terms && options.target_loss == 0 &&
                              options.update == Update::joint;
  if (may_stop_early) options.max_terms = std::min(options.max_terms, policy.early_terms);
  return options;
}

bool should_try_more_terms(const std::vector<BagResult>& bags, int terms, double loss_ratio,
                           const Policy& policy) {
  const auto is_full = [](const BagResult& bag) { return bag.summary.stop_reason == StopReason::max_terms; };
  return std::any_of(bags.begin(), bags.end(), is_full) &&
         std::max(promise_of_more_terms(bags, terms), policy.least_promise) <
             policy.clear_promise * std::fmin(loss_ratio, 1);
}

}  // namespace ridgepursuit
