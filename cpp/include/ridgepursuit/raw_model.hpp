#pragma once

#include <cstdint>

#include "ridgepursuit/model.hpp"

namespace ridgepursuit {

/// A model's calls on raw rows, which schema.hpp defines. `x` has `n_columns()` columns, and `out` as many
/// rows as `x`. Like a Model, it is immutable and cheap to copy.
class RIDGEPURSUIT_API RawModel {
 public:
  explicit RawModel(Model model) : model_(std::move(model)) {}

  const Model& model() const { return model_; }
  Index n_columns() const;

  /// The model's inputs; `n_inputs()` columns. Newly missing numbers are estimated from the rest of the row.
  void encode(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;

  /// These are Model's calls on the encoded rows, and allocate no more than those do.
  void predict(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  void predict_link(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  void predict_terms(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// It also allows for not knowing a newly missing cell, or an unseen level's effect.
  void predict_std(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// Bounds between which a new response lies with this chance, as the held-out rows showed.
  void predict_interval(InputMatrix x, double coverage, OutputMatrix low, OutputMatrix high,
                        const Execution& execution = {}) const;
  /// The derivatives of the prediction: `n_columns()` columns for each output in turn. A category's is zero.
  void gradient(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;

  /// 1 for a row with an unseen level or a newly missing cell, or beyond the training range of a column or of
  /// a term's projection; 0 for the others. It does not allocate.
  void outside(InputMatrix x, VectorView<std::uint8_t> out, const Execution& execution = {}) const;
  /// The same by cause: a flag for each of the `n_columns()` columns, and then for each term.
  void outside_causes(InputMatrix x, MatrixView<std::uint8_t> out, const Execution& execution = {}) const;

 private:
  Model model_;
};

}  // namespace ridgepursuit
