#include "data/block.hpp"

#include "base/memory.hpp"
#include "data/row_source.hpp"
#include "model/ensemble.hpp"

namespace ridgepursuit {
namespace {

template <class Scalar>
using Values = Eigen::Ref<const MatrixOf<Scalar>>;

/// An unseen level, and a newly missing one.
constexpr Index kUnknownCodes = 2;

/// Adds a factor's part of one projection. `weights` has an entry for each input.
template <class Scalar>
void add_level_weights(Block rows, Index category, const Scalar* weights, Scalar* __restrict t) {
  const RowSource& source = *rows.source;
  const InputLayout::Category& factor = source.layout().categories[category];
  if (std::all_of(weights + factor.first, weights + factor.end, [](Scalar w) { return w == 0; })) return;
  double at_no_level = 0;
  std::vector<Scalar> by_code(factor.levels + kUnknownCodes, 0);
  for (Index j = factor.first; j < factor.end; ++j) {
    at_no_level += source.level_input(j, false) * weights[j];
    for (Index which = 0; which < kUnknownCodes; ++which)
      by_code[factor.levels + which] +=
          static_cast<Scalar>(source.unknown_level_input(j, which) * weights[j]);
  }
  for (Index j = factor.first; j < factor.end; ++j) {
    const double step = source.level_input(j, true) - source.level_input(j, false);
    by_code[j - factor.first] = static_cast<Scalar>(at_no_level + step * weights[j]);
  }
  const std::int32_t* const codes = rows.codes(category);
  const Scalar* __restrict const table = by_code.data();
  for (Index i = 0; i < rows.size; ++i) t[i] += table[codes[i]];
}

/// Adds a factor's part of Z' values to `sums`, which has an entry for each input.
template <class Scalar>
void add_level_sums(Block rows, Index category, const Scalar* values, Scalar* sums) {
  // Neighbouring rows often share a level; separate sums keep their additions independent.
  constexpr Index kCopies = 4;
  const RowSource& source = *rows.source;
  const InputLayout::Category& factor = source.layout().categories[category];
  std::vector<Scalar> by_code(kCopies * (factor.levels + kUnknownCodes), 0);
  const std::int32_t* const codes = rows.codes(category);
  Index i = 0;
  for (; i + kCopies <= rows.size; i += kCopies) {
    for (Index copy = 0; copy < kCopies; ++copy)
      by_code[kCopies * codes[i + copy] + copy] += values[i + copy];
  }
  for (; i < rows.size; ++i) by_code[kCopies * codes[i]] += values[i];
  const auto sum_of = [&](Index first, Index end) {
    return std::accumulate(by_code.begin() + kCopies * first, by_code.begin() + kCopies * end, 0.0);
  };
  const double known = sum_of(0, factor.levels);
  const double unseen = sum_of(factor.levels, factor.levels + 1);
  const double missing = sum_of(factor.levels + 1, factor.levels + 2);
  for (Index j = factor.first; j < factor.end; ++j) {
    const double own = sum_of(j - factor.first, j - factor.first + 1);
    sums[j] += static_cast<Scalar>(
        source.level_input(j, true) * own + source.level_input(j, false) * (known - own) +
        source.unknown_level_input(j, 0) * unseen + source.unknown_level_input(j, 1) * missing);
  }
}

template <class Scalar>
MatrixOf<Scalar> project_on(Block rows, const Values<Scalar>& numbers, const Values<Scalar>& directions) {
  const InputLayout& layout = rows.source->layout();
  if (!layout.has_factors()) return product(numbers, directions);
  MatrixOf<Scalar> on_numbers(count(layout.stored), directions.cols());
  for (Index k = 0; k < directions.cols(); ++k) {
    for (Index p = 0; p < on_numbers.rows(); ++p) on_numbers(p, k) = directions(layout.stored[p], k);
  }
  MatrixOf<Scalar> t = product(numbers, Values<Scalar>(on_numbers));
  for (Index c = 0; c < count(layout.categories); ++c) {
    for (Index k = 0; layout.categories[c].is_factor && k < t.cols(); ++k)
      add_level_weights(rows, c, directions.data() + k * directions.outerStride(), t.data() + k * t.rows());
  }
  return t;
}

template <class Scalar>
MatrixOf<Scalar> accumulate_over(Block rows, const Values<Scalar>& numbers, const Values<Scalar>& values) {
  const InputLayout& layout = rows.source->layout();
  MatrixOf<Scalar> on_numbers = cross(numbers, values);
  if (!layout.has_factors()) return on_numbers;
  MatrixOf<Scalar> sums = MatrixOf<Scalar>::Zero(layout.inputs(), values.cols());
  for (Index k = 0; k < values.cols(); ++k) {
    for (Index p = 0; p < on_numbers.rows(); ++p) sums(layout.stored[p], k) = on_numbers(p, k);
    for (Index c = 0; c < count(layout.categories); ++c) {
      if (layout.categories[c].is_factor)
        add_level_sums(rows, c, values.data() + k * values.outerStride(), &sums(0, k));
    }
  }
  return sums;
}

void write_input(Block rows, Index j, double* __restrict out) {
  const RowSource& source = *rows.source;
  const InputLayout& layout = source.layout();
  if (!layout.is_level(j)) {
    std::copy_n(source.numbers(rows).col(layout.number_of[j]).data(), rows.size, out);
    return;
  }
  const std::int32_t* const codes = rows.codes(layout.category_of[j]);
  const auto level = static_cast<std::int32_t>(j - layout.categories[layout.category_of[j]].first);
  const double at_level = source.level_input(j, true);
  const double elsewhere = source.level_input(j, false);
  const auto levels = static_cast<std::int32_t>(layout.categories[layout.category_of[j]].levels);
  std::int32_t highest = 0;
  for (Index i = 0; i < rows.size; ++i) {
    out[i] = codes[i] == level ? at_level : elsewhere;
    highest = std::max(highest, codes[i]);
  }
  for (Index i = 0; highest >= levels && i < rows.size; ++i) {
    if (codes[i] >= levels) out[i] = source.unknown_level_input(j, codes[i] - levels);
  }
}

}  // namespace

Matrix Block::project(const MatrixRef& directions) const {
  return project_on<double>(*this, source->numbers(*this), directions);
}

Matrix Block::project(const Matrix& directions, const Runner& runner) const {
  Matrix t(size, directions.cols());
  runner.for_blocks(size, 4096, real(directions.size()) / 4, [&](Index begin, Index rows) {
    t.middleRows(begin, rows) = slice(begin, rows).project(directions);
  });
  return t;
}

Matrix Block::accumulate(const MatrixRef& values) const {
  return accumulate_over<double>(*this, source->numbers(*this), values);
}

void Block::accumulate_on(const std::vector<Index>& support, const VectorRef& values, double* sums) const {
  const InputLayout& layout = source->layout();
  const MatrixRef numbers = source->numbers(*this);
  Index done = -1;
  for (const Index j : support) {
    if (!layout.is_level(j)) {
      sums[j] += dot(numbers.col(layout.number_of[j]), values);
    } else if (layout.category_of[j] != done) {
      done = layout.category_of[j];
      add_level_sums(*this, done, values.data(), sums);
    }
  }
}

VectorRef Block::input(Index j, Vector& scratch) const {
  if (!source->layout().is_level(j)) return source->numbers(*this).col(source->layout().number_of[j]);
  scratch.resize(size);
  write_input(*this, j, scratch.data());
  return scratch;
}

MatrixRef Block::dense(Matrix& scratch) const {
  if (!source->layout().has_factors()) return source->numbers(*this);
  scratch.resize(size, inputs());
  for (Index j = 0; j < scratch.cols(); ++j) write_input(*this, j, scratch.col(j).data());
  return scratch;
}

double Block::mean(const VectorRef& values) const { return dot(values, weights()) / weights().sum(); }

SingleBlock::SingleBlock(Block rows, const Runner& runner)
    : rows_(rows), numbers_(rows.size, count(rows.source->layout().stored)) {
  prefer_huge_pages(numbers_.data(), numbers_.size() * sizeof(float));
  runner.for_each(numbers_.cols(), real(numbers_.size()) / 2,
                  [&](Index p) { numbers_.col(p) = rows.source->numbers(rows).col(p).cast<float>(); });
}

FloatMatrix SingleBlock::project(const FloatMatrixRef& directions, Index first, Index size) const {
  return project_on<float>(rows_.slice(first, size), numbers_.middleRows(first, size), directions);
}

FloatMatrix SingleBlock::accumulate(const FloatMatrixRef& values, Index first) const {
  return accumulate_over<float>(rows_.slice(first, values.rows()), numbers_.middleRows(first, values.rows()),
                                values);
}

Eigen::Map<const FloatVector> SingleBlock::input(Index j) const {
  return {numbers_.col(rows_.source->layout().number_of[j]).data(), rows_.size};
}

Matrix sum_terms(const std::vector<Term>& terms, Block rows, const Runner& runner) {
  const Projector project = [&](Index first, Index size, const Matrix& directions) {
    return rows.slice(first, size).project(directions);
  };
  return sum_terms(terms, rows.size, rows.outputs(), project, runner);
}

}  // namespace ridgepursuit
