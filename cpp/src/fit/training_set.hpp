#pragma once

#include "data/split.hpp"
#include "select/policy.hpp"

namespace ridgepursuit {

/// The caller's rows, shuffled, encoded and standardised, with all that was learnt about their columns.
class TrainingSet {
 public:
  /// The policy outlives it.
  TrainingSet(const Data& data, const Options& options, const Policy& policy, const Runner& runner);

  Block rows() const { return rows_->all(); }
  /// May be empty.
  Block validation() const { return validation_->all(); }
  /// Empty if no rows are to be held out.
  const std::optional<Units>& units() const { return units_; }
  const Objective& objective() const { return objective_; }
  const Scaling& scaling() const { return space_->scaling; }
  const std::shared_ptr<const Schema>& schema() const { return schema_; }
  const std::shared_ptr<const Imputer>& imputer() const { return imputer_; }

  /// A raw row as standardised inputs, which are not clipped.
  Vector unclipped(const std::vector<double>& row) const;

 private:
  /// Encodes and standardises the rows that `order` lists, and learns their geometry.
  void load(const RawRows& raw, std::vector<Index> order, const Schema& schema,
            const std::vector<bool>& is_unused, const Runner& runner);
  /// Drops the logarithms that the first rows do not support. Returns the inputs that the others replace.
  std::vector<bool> settle_logarithms(const RawRows& raw, const std::vector<Index>& order, Schema& schema,
                                      const Runner& runner);
  void learn(const RawRows& raw, std::vector<Index> order, const std::vector<Column>& columns,
             const Runner& runner);
  void adopt(const RawRows& raw, std::vector<Index> order, const Ensemble& model, const Runner& runner);
  double margin() const;
  /// The folds without which each row's level effects are estimated.
  std::vector<std::uint8_t> effect_folds(const Runner& runner) const;

  const Options* options_;
  const Policy* policy_;
  Objective objective_;
  std::shared_ptr<InputSpace> space_;
  std::shared_ptr<const Schema> schema_;
  std::shared_ptr<const Imputer> imputer_;
  std::optional<Units> units_;
  std::optional<RowSource> rows_;
  std::optional<RowSource> validation_;
};

}  // namespace ridgepursuit
