#pragma once

#include "fit/fitter.hpp"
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
  bool is_exhausted() const { return limit() != StopReason::running; }

  Index steps() const { return count(terms_) - initial_terms_; }
  const std::vector<Term>& terms() const { return terms_; }
  const Vector& intercept() const { return intercept_; }
  double train_loss() const { return train_loss_; }

 private:
  using RowLoss = Vector (Loss::*)(const MatrixRef&, const MatrixRef&) const;

  const Policy& policy() const { return *task_.policy; }
  Matrix link(const MatrixRef& sum) const { return sum.array() + intercept_[0]; }
  /// A `sum` may cover only the first rows.
  Target target(const Matrix& sum, const Runner& runner) const;
  double mean_of(RowLoss loss, const Matrix& sum, const Runner& runner) const;
  /// Shortens each side of the term until its deviance does not rise, and applies it to `sum`.
  BandErrors apply_safely(Term& term, Matrix& sum, const Runner& runner) const;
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
  std::vector<Term> terms_;
  Index initial_terms_ = 0;
  /// The sum of the terms on the rows.
  Matrix sum_;
  Index search_rows_;
  double train_loss_ = 0;
};

}  // namespace ridgepursuit
