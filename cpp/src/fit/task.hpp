#pragma once

#include "data/split.hpp"
#include "optimise/term_spec.hpp"
#include "select/criterion.hpp"
#include "select/stop_rule.hpp"

namespace ridgepursuit {

/// What one fitter works on. The pointers outlive it.
struct Task {
  const Options* options;
  const Policy* policy;
  const Schema* schema;
  SpecPointer spec;
  Objective objective;
  /// A model is grown on each, and their held rows choose its size together.
  std::vector<Fold> folds;
  /// The rows of the chosen model: all of them, or the only fold's own.
  Block final_rows;
  std::uint64_t seed = 0;
  /// In standardised units; a local fit's centre is not clipped, so that a far one's band is seen to be
  /// empty.
  double target_loss = 0;
  Vector center = {};

  bool holds_out() const { return folds[0].held.size > 0; }
  /// Steps from a given model stay only as they were judged.
  bool refits() const { return final_rows.size > folds[0].train.size && !has_init(); }
  bool has_init() const { return options->local && options->local->init; }
  Criterion criterion() const { return Criterion(*policy); }
  StopRule stop_rule() const {
    return {{options->n_terms, options->max_terms, target_loss, objective.negligible_metric(),
             !spec->inputs().empty()},
            *policy};
  }
  /// Jones's tau(n).
  double tolerance(Index step) const { return options->tau / real(step); }
};

/// An intercept and terms, in standardised units.
struct Sum {
  std::vector<Term> terms;
  Vector intercept;
  /// The rows that it was fitted to, and its loss there.
  Block rows = {};
  double train_loss = 0;
  Matrix intercept_draws = {};

  Matrix link_values(Block at, const Runner& runner) const {
    return sum_terms(terms, at, runner).rowwise() + intercept.transpose();
  }
};

}  // namespace ridgepursuit
