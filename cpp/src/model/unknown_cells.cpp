#include "model/unknown_cells.hpp"

#include <array>
#include <optional>

namespace ridgepursuit {
namespace {

/// Quadrature for a standard normal, as (node, weight). Evenly spaced nodes also serve a model that wiggles.
constexpr std::array<std::array<double, 2>, 8> kNormalNodes{{{-2.8, 0.007},
                                                             {-2.0, 0.0433},
                                                             {-1.2, 0.1553},
                                                             {-0.4, 0.2944},
                                                             {0.4, 0.2944},
                                                             {1.2, 0.1553},
                                                             {2.0, 0.0433},
                                                             {2.8, 0.007}}};

/// An encoded row, and then others that it might have been. The weights of each unknown's rows add up to 1.
class Alternatives {
 public:
  explicit Alternatives(InputVector row) : inputs_(row.size) {
    for (Index j = 0; j < inputs_; ++j) cells_.push_back(row[j]);
  }

  bool empty() const { return weights_.empty(); }

  /// Adds a copy of the first row, to be changed.
  double* add(double weight) {
    weights_.push_back(weight);
    cells_.resize(cells_.size() + inputs_);
    double* const row = &cells_[cells_.size() - inputs_];
    std::copy_n(cells_.data(), inputs_, row);
    return row;
  }

  /// Adds a Gaussian unknown that moves these inputs by `deviation` for each of its own.
  void add_gaussian(const std::vector<Index>& moved, const std::vector<double>& deviation) {
    for (const auto& [node, weight] : kNormalNodes) {
      double* const row = add(weight);
      for (Index k = 0; k < count(moved); ++k) row[moved[k]] += node * deviation[k];
    }
  }

  void widen(const Model& model, OutputVector deviations, const Execution& execution) const {
    const Index rows = count(weights_) + 1;
    Matrix predictions(rows, deviations.size);
    model.predict(InputMatrix::row_major(cells_.data(), rows, inputs_), output_view(predictions), execution);
    for (Index k = 0; k < deviations.size; ++k) {
      for (Index i = 1; i < rows; ++i) {
        const double change = predictions(i, k) - predictions(0, k);
        deviations[k] = std::hypot(deviations[k], std::sqrt(weights_[i - 1]) * change);
      }
    }
  }

 private:
  Index inputs_;
  std::vector<double> cells_;
  std::vector<double> weights_;
};

/// A category whose inputs are [first, end) might have had any level, or any effect that levels have.
void add_levels(const Schema& schema, Index first, Index end, Alternatives& alternatives) {
  if (schema.inputs[first].kind == InputKind::effect) {
    for (Index j = first; j < end; ++j) alternatives.add_gaussian({j}, {schema.inputs[j].spread});
    return;
  }
  const Index levels = count(schema.columns[schema.inputs[first].column].levels);
  for (CellState level = 0; level < levels; ++level) {
    double* const row = alternatives.add(1 / real(levels));
    for (Index j = first; j < end; ++j) row[j] = input_value(schema.inputs[j], level, level);
  }
}

void add_numbers(const Ensemble& data, const std::vector<Index>& missing, Alternatives& alternatives) {
  const Matrix root = data.imputer->covariance_root(missing);
  std::vector<double> deviation(missing.size());
  for (Index unknown = 0; unknown < root.rows(); ++unknown) {
    for (Index k = 0; k < count(missing); ++k)
      deviation[k] = root(unknown, k) * data.scaling.scale[missing[k]];
    alternatives.add_gaussian(missing, deviation);
  }
}

Alternatives alternatives_of(const Ensemble& data, InputMatrix x, InputMatrix inputs, Index i) {
  const Schema& schema = *data.schema;
  Alternatives alternatives(inputs.row(i));
  std::vector<Index> missing;
  for (Index first = 0, end = 0; first < inputs.cols; first = end) {
    const Index column = schema.inputs[first].column;
    for (; end < inputs.cols && schema.inputs[end].column == column; ++end) {
      if (data.encoder().is_estimated(x, i, schema.inputs[end]) && count(missing) < Imputer::kMostMissing)
        missing.push_back(end);
    }
    if (schema.columns[column].kind == ColumnKind::category &&
        cell_state(schema.columns[column], x(i, column), "X") < 0)
      add_levels(schema, first, end, alternatives);
  }
  if (!missing.empty()) add_numbers(data, missing, alternatives);
  return alternatives;
}

}  // namespace

void widen_for_unknown_cells(const Model& model, InputMatrix x, InputMatrix inputs, OutputMatrix deviations,
                             const Execution& execution) {
  const Ensemble& data = model.data();
  std::optional<Model> varied;
  for (Index i = 0; data.imputer && i < x.rows; ++i) {
    const Alternatives alternatives = alternatives_of(data, x, inputs, i);
    if (alternatives.empty()) continue;
    // Hard bands would take a pass over the rows for each alternative.
    if (!varied) varied = data.neighbors ? model.without_neighbors() : model;
    alternatives.widen(*varied, deviations.row(i), execution);
  }
}

}  // namespace ridgepursuit
