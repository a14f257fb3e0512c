#include "solvers/row_sums.hpp"

#include "solvers/gram.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kBlockRows = Gram<float>::kRows;

/// An expansion on one block of rows at a time.
class BlockValues {
 public:
  BlockValues(const Expansion& expansion, Rows rows, const Matrix& offset)
      : expansion_(&expansion),
        rows_(rows),
        offset_(&offset),
        dims(expansion.ridges.empty() ? 1 : expansion.ridges[0].term.dims()),
        directions(rows.z().cols(), dims * count(expansion.ridges)),
        loadings(count(expansion.ridges), expansion.intercept.size()) {
    for (Index m = 0; m < loadings.rows(); ++m) {
      directions.middleCols(dims * m, dims) = expansion.ridges[m].term.directions;
      loadings.row(m) = expansion.ridges[m].term.loadings;
    }
  }

  /// Calls visit(rows of the block) after evaluating each block of the given rows.
  template <class Visit>
  void for_each_block(Index first, Index size, const Runner& runner, const Visit& visit) {
    for (Index at = first; at < first + size; at += kBlockRows) {
      runner.poll();
      const Rows block = rows_.slice(at, std::min(kBlockRows, first + size - at));
      t = product(block.z(), directions);
      value.resize(block.size, loadings.rows());
      slope.resize(block.size, t.cols());
      for (Index m = 0; m < value.cols(); ++m) {
        expansion_->ridges[m].shape().evaluate(&t(0, dims * m), block.size, &value(0, m),
                                               &slope(0, dims * m));
      }
      eta = product(value, loadings).rowwise() + expansion_->intercept.transpose();
      if (offset_->size() > 0) eta += offset_->middleRows(at, block.size);
      visit(block);
    }
  }

  /// An atom's derivatives by c and by b.
  Matrix atom_derivatives(Index m) const {
    const Shape& shape = expansion_->ridges[m].shape();
    const double amplitude = shape.coefficients()[0];
    Matrix derivatives(t.rows(), 2);
    if (std::abs(amplitude) > 1e-100) {
      derivatives.col(0) = value.col(m) / amplitude;
    } else {
      shape.mother().evaluate(&t(0, m), shape.coefficients()[1], t.rows(), &derivatives(0, 0),
                              &derivatives(0, 1));
    }
    derivatives.col(1) = -slope.col(m);
    return derivatives;
  }

 private:
  const Expansion* expansion_;
  Rows rows_;
  const Matrix* offset_;

 public:
  Index dims;
  Matrix directions, loadings;
  Matrix t, value, slope, eta;
};

/// The sums over one part of the rows.
RowSums sum_part(const Expansion& expansion, const Layout& layout, BlockValues values, Index first,
                 Index size, const Runner& runner) {
  const Loss& loss = expansion.loss;
  const Index dims = values.dims;
  RowSums sums;
  sums.descent.setZero(layout.size);
  Matrix& by_direction = sums.by_direction = Matrix::Zero(values.directions.rows(), values.directions.cols());
  // A column for each start of a run keeps consecutive rows from writing to overlapping addresses.
  Eigen::Matrix4Xd by_run = Eigen::Matrix4Xd::Zero(4, layout.size);
  values.for_each_block(first, size, runner, [&](Rows block) {
    const VectorRef w = block.weights();
    const Matrix score = loss.score(block.y(), values.eta);
    sums.deviance += w.dot(loss.deviance(block.y(), values.eta));
    sums.score_squares += w.dot(score.rowwise().squaredNorm());
    if (loss.kind() != LossKind::log_loss)
      sums.curvature += w.dot(loss.curvature(block.y(), values.eta).rowwise().sum());
    const Matrix pull = w.asDiagonal() * score;
    const Matrix alongs = layout.loadings > 0 ? product(pull, values.loadings.transpose()) : Matrix();
    sums.descent.segment(layout.intercept, pull.cols()) += pull.colwise().sum();
    for (Index m = 0; m < count(layout.ridges); ++m) {
      const Layout::Slots& slots = layout.ridges[m];
      const Shape& shape = expansion.ridges[m].shape();
      const VectorRef along = layout.loadings > 0 ? alongs.col(m) : pull.col(0);
      if (layout.loadings > 0)
        sums.descent.segment(slots.loadings, layout.loadings) += cross(pull, values.value.col(m));
      if (shape.is_atom()) {
        sums.descent.segment<2>(slots.coefficients) += cross(values.atom_derivatives(m), along);
      } else {
        shape.for_each_run(&values.t(0, dims * m), block.size,
                           [runs = &by_run(0, slots.coefficients), factors = along.data()](
                               Index i, Index, Index at, const Eigen::Vector4d& b) {
                             Eigen::Map<Eigen::Vector4d>(runs + 4 * at) += factors[i] * b;
                           });
      }
      values.slope.middleCols(dims * m, dims).array().colwise() *= along.array();
    }
    by_direction += cross(block.z(), values.slope);
  });
  for (Index at = layout.dense; at + 4 <= layout.size; ++at) sums.descent.segment<4>(at) += by_run.col(at);
  for (Index m = 0; m < count(layout.ridges); ++m) {
    const std::vector<Index>& support = expansion.ridges[m].support;
    sums.descent.segment(layout.ridges[m].directions, dims * count(support)) =
        by_direction(support, Eigen::seqN(dims * m, dims)).reshaped();
  }
  return sums;
}

/// Each row of the data gives a row of J for each output k: the derivative of mix . eta,
/// where the mixes' outer products add up to the row's weighted curvature.
Matrix output_mix(const Loss& loss, const Matrix& curvature, const VectorRef& weights, Index k) {
  Matrix mix =
      loss.link() == Link::softmax ? Matrix(-curvature) : Matrix::Zero(curvature.rows(), curvature.cols());
  mix.col(k).array() += 1;
  return curvature.col(k).cwiseProduct(weights).cwiseSqrt().asDiagonal() * mix;
}

template <class Scalar>
class JacobianWriter {
  using Run = typename Gram<Scalar>::Run;
  static constexpr Index kSlack = Gram<Scalar>::kSlack;

 public:
  JacobianWriter(const Expansion& expansion, const Layout& layout)
      : expansion_(&expansion), layout_(&layout) {
    for (Index m = 0; m < count(layout.ridges); ++m) {
      const Shape& shape = expansion.ridges[m].shape();
      const Index begin = layout.ridges[m].coefficients;
      runs_.insert(runs_.end(), shape.runs(), Run{begin, begin + shape.coefficients().size(), {}});
    }
  }

  // Parameters are written in ascending order, because a direction's zero padding overruns its slots.
  void add(const BlockValues& values, const MatrixRef& z, const Matrix& mix, Gram<Scalar>& gram) {
    MatrixOf<Scalar>& jacobian = gram.start_block(z.rows());
    const auto put = [&](Index slot, const auto& columns) {
      jacobian.block(slot, 0, columns.cols(), z.rows()) = columns.transpose().template cast<Scalar>();
    };
    const Matrix factors = product(mix, values.loadings.transpose());
    for (Index m = 0; m < factors.cols(); ++m) {
      const Ridge& ridge = expansion_->ridges[m];
      const Layout::Slots& slots = layout_->ridges[m];
      if (m == 0 || ridge.support != expansion_->ridges[m - 1].support) gather_inputs(z, ridge.support);
      for (Index axis = 0; axis < values.dims; ++axis) {
        put_direction(values.slope.col(values.dims * m + axis).cwiseProduct(factors.col(m)),
                      slots.directions + axis * count(ridge.support), jacobian);
      }
      if (layout_->loadings > 0) put(slots.loadings, Matrix(values.value.col(m).asDiagonal() * mix));
      if (ridge.shape().is_atom())
        put(slots.coefficients, Matrix(factors.col(m).asDiagonal() * values.atom_derivatives(m)));
    }
    put(layout_->intercept, mix);
    for (Index m = 0; m < factors.cols() && !runs_.empty(); ++m) {
      const Shape& shape = expansion_->ridges[m].shape();
      Run* const runs = &runs_[m * shape.runs()];
      Scalar* const top = &jacobian(runs->begin, 0);
      const Index stride = jacobian.rows();
      const double* const factor = factors.col(m).data();
      shape.for_each_run(&values.t(0, values.dims * m), z.rows(),
                         [=](Index i, Index run, Index at, const Eigen::Vector4d& b) {
                           runs[run].first[i] = static_cast<std::uint16_t>(at);
                           const Eigen::Vector4d scaled = factor[i] * b;
                           for (Index k = 0; k < 4; ++k)
                             top[i * stride + at + k] = static_cast<Scalar>(scaled[k]);
                         });
    }
    gram.add_block(runs_);
  }

 private:
  void gather_inputs(const MatrixRef& z, const std::vector<Index>& support) {
    inputs_.setZero(ceil_div(count(support), kSlack) * kSlack, z.rows());
    for (Index j = 0; j < count(support); ++j)
      inputs_.row(j) = z.col(support[j]).transpose().template cast<Scalar>();
  }

  void put_direction(const Vector& slope, Index slot, MatrixOf<Scalar>& jacobian) const {
    using Strip = Eigen::Array<Scalar, kSlack, 1>;
    // Tiny slopes would give slow subnormal products.
    const Eigen::Array<Scalar, Eigen::Dynamic, 1> factors =
        (slope.array().abs() > 1e-17).select(slope, 0).template cast<Scalar>();
    const Index stride = jacobian.rows();
    const Index padded = inputs_.rows();
    for (Index j = 0; j < padded; j += kSlack) {
      Scalar* out = &jacobian(slot + j, 0);
      const Scalar* in = &inputs_(j, 0);
      for (const Scalar factor : factors) {
        Eigen::Map<Strip>{out} = factor * Eigen::Map<const Strip>(in);
        out += stride;
        in += padded;
      }
    }
  }

  const Expansion* expansion_;
  const Layout* layout_;
  std::vector<Run> runs_;
  MatrixOf<Scalar> inputs_;
};

template <class Scalar>
Matrix sum_gram_in(const Expansion& expansion, Rows rows, const Matrix& offset, const Runner& runner) {
  const Layout layout(expansion);
  const Index outputs = expansion.intercept.size();
  // Few parts, since each has its own matrix to clear and to add.
  const Index least =
      std::max(rows.size / 8, rows.size < 8 * layout.size ? rows.size / 2 : 4 * layout.size + 512);
  const double work = real(outputs * layout.size * (layout.dense + 40)) / 50;
  const auto parts = runner.map_parts(
      rows.size, std::max<Index>(std::min(least, rows.size / 2), 64), work, [&](Index first, Index size) {
        BlockValues values(expansion, rows, offset);
        JacobianWriter<Scalar> writer(expansion, layout);
        Gram<Scalar> gram(layout.dense, layout.size);
        values.for_each_block(first, size, runner, [&](Rows block) {
          const Matrix curvature = expansion.loss.curvature(block.y(), values.eta);
          for (Index k = 0; k < outputs; ++k) {
            writer.add(values, block.z(), output_mix(expansion.loss, curvature, block.weights(), k), gram);
          }
        });
        return MatrixOf<Scalar>(gram.sum());
      });
  Matrix total = parts[0].template cast<double>();
  for (Index part = 1; part < count(parts); ++part) total += parts[part].template cast<double>();
  return total.selfadjointView<Eigen::Upper>();
}

}  // namespace

RowSums sum_rows(const Expansion& expansion, Rows rows, const Matrix& offset, const Runner& runner) {
  const Layout layout(expansion);
  const BlockValues values(expansion, rows, offset);
  const double work = 5 + real(count(layout.ridges)) * (10 + 0.2 * real(rows.z().cols()));
  const auto parts = runner.map_parts(
      rows.size, std::max<Index>(std::min<Index>(rows.size / 2, 2048), 128), work,
      [&](Index first, Index size) { return sum_part(expansion, layout, values, first, size, runner); });
  RowSums total = parts[0];
  for (Index part = 1; part < count(parts); ++part) {
    total.deviance += parts[part].deviance;
    total.score_squares += parts[part].score_squares;
    total.curvature += parts[part].curvature;
    total.by_direction += parts[part].by_direction;
    total.descent += parts[part].descent;
  }
  return total;
}

Matrix sum_gram(const Expansion& expansion, Rows rows, const Matrix& offset, bool single_precision,
                const Runner& runner) {
  return single_precision ? sum_gram_in<float>(expansion, rows, offset, runner)
                          : sum_gram_in<double>(expansion, rows, offset, runner);
}

}  // namespace ridgepursuit
