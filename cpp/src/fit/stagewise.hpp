#pragma once

#include "fit/task.hpp"
#include "propose/search.hpp"

namespace ridgepursuit {

/// One run of pure, relaxed, backfitted or local pursuit on fixed rows.
class Stagewise {
 public:
  Stagewise(const Task& task, Block rows, std::optional<BandRule> band, const Runner& runner);

  /// Adds a term, which is zero if nothing lowers the loss. The step's score is left unset.
  Step step(const Runner& runner);
  /// Why it can take no further step, or `running`.
  StopReason limit() const { return task_.stop_rule().limit(steps(), rows_.size, train_loss_); }

  Index steps() const { return count(terms_) - initial_terms_; }
  Sum sum() const { return {terms_, intercept_, rows_, train_loss_, intercept_draws_}; }

 private:
  using RowLoss = Vector (Loss::*)(const MatrixRef&, const MatrixRef&) const;

  /// A possible next term, with the sum and the errors that it leaves.
  struct Move {
    Term term;
    Matrix sum;
    BandErrors errors;
  };

  const Policy& policy() const { return *task_.policy; }
  Matrix link(const MatrixRef& sum) const { return sum.array() + intercept_[0]; }
  /// A `sum` may cover only the first rows.
  Target target(const Matrix& sum, const Runner& runner) const;
  double mean_of(RowLoss loss, const Matrix& sum, const Runner& runner) const;
  /// Shortens each side of the term until its deviance does not rise.
  Move safe_move(Term term, const Runner& runner) const;
  /// What the step minimises: the deviance after it over that before, by Jones's band ratio if there is a
  /// band.
  double criterion(const Move& move) const { return move.errors.criterion(band_, rows_.size); }
  /// Descends from a proposal on the loss itself, by reweighted least squares.
  Move reweighted_move(const Target& first, const Proposal& start, double tolerance,
                       const Runner& runner) const;
  std::vector<Proposal> proposals(const Target& all, double tolerance, const Runner& runner);
  /// Refits each term in turn, and with a tolerance its direction too. Returns the share of the deviance
  /// gained.
  double sweep(std::vector<Term>& terms, Matrix& sum, std::optional<double> tolerance,
               const Runner& runner) const;
  void backfit(double tolerance, const Runner& runner);

  Task task_;
  Block rows_;
  std::optional<BandRule> band_;
  std::unique_ptr<Search> search_;
  Random random_;
  Vector intercept_;
  /// Those of the model that it starts from, whose terms keep theirs.
  Matrix intercept_draws_;
  std::vector<Term> terms_;
  Index initial_terms_ = 0;
  /// The sum of the terms on the rows.
  Matrix sum_;
  Index search_rows_;
  double train_loss_ = 0;
};

}  // namespace ridgepursuit
