#include "data/row_source.hpp"

#include <utility>

#include "base/memory.hpp"

namespace ridgepursuit {
namespace {

/// Calls copy(k, first, end) to fill rows [first, end) of column k. Rows come in random order, so the tiles
/// follow whichever side the source is stored by.
template <class Copy>
void for_each_tile(Index rows, Index columns, bool is_column_major, const Runner& runner, const Copy& copy) {
  if (rows == 0 || columns == 0) return;
  const Index height = is_column_major ? 1 << 20 : 128;
  const Index width = is_column_major ? 1 : columns;
  const Index blocks = ceil_div(rows, height);
  const double work = real(std::min(height, rows) * (5 + width));
  runner.for_blocks(blocks * (columns / width), 1, work, [&](Index tile, Index) {
    const Index first = tile % blocks * height;
    for (Index k = tile / blocks * width; k < (tile / blocks + 1) * width; ++k)
      copy(k, first, std::min(first + height, rows));
  });
}

void gather(InputMatrix source, const std::vector<Index>& rows, double* out, const Runner& runner) {
  for_each_tile(count(rows), source.cols, source.row_stride == 1, runner,
                [&](Index k, Index first, Index end) {
                  for (Index i = first; i < end; ++i) out[k * count(rows) + i] = source(rows[i], k);
                });
}

void encode_numbers(const RawRows& raw, const std::vector<Index>& rows, const Schema& schema,
                    const InputLayout& layout, Matrix& numbers, const Runner& runner) {
  for_each_tile(count(rows), numbers.cols(), raw.x.row_stride == 1, runner,
                [&](Index p, Index first, Index end) {
                  const Input& input = schema.inputs[layout.stored[p]];
                  const Column& column = schema.columns[input.column];
                  const InputVector cells = raw.x.column(input.column);
                  double* const out = numbers.col(p).data();
                  // Effects are fitted later, unless the schema is another model's.
                  if (input.kind == InputKind::effect && input.effects.empty())
                    return std::fill(out + first, out + end, 0.0);
                  for (Index i = first; i < end; ++i) out[i] = cells[rows[i]];
                  if (raw.taught_schema && input.kind == InputKind::value && column.gaps.empty()) return;
                  for (Index i = first; i < end; ++i)
                    out[i] = input_value(input, out[i], cell_state(column, out[i], raw.name));
                });
}

void encode_codes(const RawRows& raw, const std::vector<Index>& rows, const Schema& schema,
                  const InputLayout& layout, MatrixOf<std::int32_t>& codes, const Runner& runner) {
  for_each_tile(
      count(rows), codes.cols(), raw.x.row_stride == 1, runner, [&](Index c, Index first, Index end) {
        const InputLayout::Category& category = layout.categories[c];
        for (Index i = first; i < end; ++i) {
          const CellState state =
              cell_state(schema.columns[category.column], raw.x(rows[i], category.column), raw.name);
          codes(i, c) =
              state >= 0 ? state : static_cast<std::int32_t>(category.levels + (state == kUnseen ? 0 : 1));
        }
      });
}

}  // namespace

bool InputSpace::needs_fences(const Matrix& directions) const {
  const double uncancelled = geometry.covariance().diagonal().dot(directions.cwiseAbs2().rowwise().mean());
  return uncancelled > policy->cancelling_ratio && !has_real_tails;
}

RowSource::RowSource(const RawRows& raw, std::vector<Index> order, const Schema& schema,
                     std::shared_ptr<const InputSpace> space, const Runner& runner)
    : space_(std::move(space)),
      callers_rows_(std::move(order)),
      numbers_(count(callers_rows_), count(layout().stored)),
      codes_(numbers_.rows(), count(layout().categories)),
      level_inputs_(4, layout().inputs()),
      y_(numbers_.rows(), raw.y.cols),
      weights_(Vector::Ones(numbers_.rows())) {
  for (Index j = 0; j < level_inputs_.cols(); ++j)
    level_inputs_.col(j) = Eigen::Vector4d(0, 1, schema.inputs[j].unseen, schema.inputs[j].fill);
  prefer_huge_pages(numbers_.data(), numbers_.size() * sizeof(double));
  prefer_huge_pages(codes_.data(), codes_.size() * sizeof(std::int32_t));
  encode_numbers(raw, callers_rows_, schema, layout(), numbers_, runner);
  encode_codes(raw, callers_rows_, schema, layout(), codes_, runner);
  gather(raw.y, callers_rows_, y_.data(), runner);
  if (raw.weights.data == nullptr || callers_rows_.empty()) return;
  gather({raw.weights.data, raw.weights.size, 1, raw.weights.stride, 1}, callers_rows_, weights_.data(),
         runner);
  weights_ = (weights_ / weights_.maxCoeff()).cwiseMax(1e-30);
  weights_ /= weights_.mean();
}

RowSource::RowSource(Block rows, const std::vector<Index>& chosen, const Runner& runner)
    : space_(rows.source->space_),
      numbers_(count(chosen), rows.source->numbers_.cols()),
      codes_(count(chosen), rows.source->codes_.cols()),
      level_inputs_(rows.source->level_inputs_),
      y_(count(chosen), rows.outputs()),
      weights_(count(chosen)) {
  gather(matrix_view(rows.source->numbers(rows)), chosen, numbers_.data(), runner);
  gather(matrix_view(rows.y()), chosen, y_.data(), runner);
  gather(matrix_view(rows.weights()), chosen, weights_.data(), runner);
  for (Index c = 0; c < codes_.cols(); ++c) {
    for (Index i = 0; i < count(chosen); ++i) codes_(i, c) = rows.codes(c)[chosen[i]];
  }
}

void RowSource::standardise(const Scaling& scaling, bool has_log_link, const Runner& runner) {
  runner.for_each(numbers_.cols(), real(numbers_.size()),
                  [&](Index p) { set_input(layout().stored[p], numbers_.col(p), scaling); });
  for (Index j = 0; j < level_inputs_.cols(); ++j) {
    for (Index k = 0; k < level_inputs_.rows(); ++k)
      level_inputs_(k, j) = scaling.standardised(level_inputs_(k, j), j);
  }
  for (Index k = 0; k < y_.cols(); ++k) {
    if (has_log_link) {
      y_.col(k) /= std::exp(scaling.y_center[k]);
    } else {
      y_.col(k) = (y_.col(k).array() - scaling.y_center[k]) / scaling.y_scale[k];
    }
  }
}

void RowSource::set_input(Index j, const VectorRef& values, const Scaling& scaling) {
  numbers_.col(layout().number_of[j]) =
      (values.array().max(scaling.clip_low[j]).min(scaling.clip_high[j]) - scaling.center[j]) *
      (1 / scaling.scale[j]);
}

void RowSource::estimate_missing(const RawRows& raw, const Encoder& encoder) {
  Matrix inputs(1, layout().inputs());
  for (Index i = 0; i < numbers_.rows(); ++i) {
    const InputMatrix row = raw.x.slice(callers_rows_[i], 1);
    bool is_encoded = false;
    for (const Index j : layout().stored) {
      if (!encoder.is_estimated(row, 0, encoder.schema.inputs[j])) continue;
      if (!std::exchange(is_encoded, true)) encoder.encode(row, output_view(inputs), raw.name);
      numbers_(i, layout().number_of[j]) = encoder.scaling.standardised(inputs(0, j), j);
    }
  }
}

}  // namespace ridgepursuit
