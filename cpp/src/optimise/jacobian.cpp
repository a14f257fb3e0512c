#include "optimise/jacobian.hpp"

#include "optimise/block_values.hpp"
#include "optimise/gram.hpp"

namespace ridgepursuit {
namespace {

static_assert(BlockValues::kRows <= Gram<float>::kRows);

template <class Scalar>
class JacobianWriter {
  using Run = typename Gram<Scalar>::Run;
  static constexpr Index kSlack = Gram<Scalar>::kSlack;

 public:
  JacobianWriter(const FitState& state, const Layout& layout) : state_(&state), layout_(&layout) {
    for (Index m = 0; m < count(layout.ridges); ++m) {
      const Shape& shape = state.ridges[m].shape();
      const Index begin = layout.ridges[m].coefficients;
      runs_.insert(runs_.end(), shape.runs(), Run{begin, begin + shape.coefficients().size(), {}});
    }
  }

  // Parameters are written in ascending order, because a direction's zero padding overruns its slots.
  void add(const BlockValues& values, Block rows, const Matrix& mix, Gram<Scalar>& gram) {
    MatrixOf<Scalar>& jacobian = gram.start_block(rows.size);
    const auto put = [&](Index slot, const Matrix& columns) {
      jacobian.block(slot, 0, columns.cols(), rows.size) = columns.transpose().template cast<Scalar>();
    };
    const Matrix factors = product(mix, values.loadings.transpose());
    for (Index m = 0; m < factors.cols(); ++m) {
      const StepSpace& space = layout_->spaces[m];
      if (m == 0 || !(space == layout_->spaces[m - 1])) gather_inputs(rows, space);
      for (Index axis = 0; axis < values.dims; ++axis) {
        put_direction(values.slope.col(values.dims * m + axis).cwiseProduct(factors.col(m)),
                      layout_->ridges[m].directions + axis * space.size(), jacobian);
      }
    }
    for (Index m = 0; m < factors.cols(); ++m) {
      const Layout::Slots& slots = layout_->ridges[m];
      if (layout_->loadings > 0) put(slots.loadings, Matrix(values.value.col(m).asDiagonal() * mix));
      if (state_->ridges[m].shape().is_atom())
        put(slots.coefficients, Matrix(factors.col(m).asDiagonal() * values.atom_derivatives(m)));
    }
    put(layout_->intercept, mix);
    for (Index m = 0, earlier_runs = 0; m < factors.cols();
         earlier_runs += state_->ridges[m++].shape().runs()) {
      const Shape& shape = state_->ridges[m].shape();
      if (shape.is_atom()) continue;
      Run* const runs = &runs_[earlier_runs];
      Scalar* const top = &jacobian(runs->begin, 0);
      const Index stride = jacobian.rows();
      const double* const factor = factors.col(m).data();
      shape.for_each_run(&values.t(0, values.dims * m), rows.size,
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
  void gather_inputs(Block rows, const StepSpace& space) {
    inputs_.setZero(ceil_div(space.size(), kSlack) * kSlack, rows.size);
    space.for_each_feature(rows, [&](Index k, const VectorRef& feature) {
      inputs_.row(k) = feature.transpose().template cast<Scalar>();
    });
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

  const FitState* state_;
  const Layout* layout_;
  std::vector<Run> runs_;
  MatrixOf<Scalar> inputs_;
};

template <class Scalar>
Matrix sum_gram_in(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                   const Runner& runner) {
  const Index outputs = state.intercept.size();
  // Few parts, since each has its own matrix to clear and to add.
  const Index least =
      std::max(rows.size / 8, rows.size < 8 * layout.size ? rows.size / 2 : 4 * layout.size + 512);
  const double work = real(outputs * layout.size * (layout.dense + 40)) / 50 + real(rows.inputs());
  const auto parts = runner.map_parts(
      rows.size, std::max<Index>(std::min(least, rows.size / 2), 64), work, [&](Index first, Index size) {
        BlockValues values(state, rows, offset);
        JacobianWriter<Scalar> writer(state, layout);
        Gram<Scalar> gram(layout.dense, layout.size);
        values.for_each_block(first, size, runner, [&](Block block) {
          const Matrix curvature = state.objective.curvature(block.y(), values.eta);
          for (Index k = 0; k < outputs; ++k) {
            writer.add(values, block, state.objective.output_mix(curvature, block.weights(), k), gram);
          }
        });
        return MatrixOf<Scalar>(gram.sum());
      });
  Matrix total = parts[0].template cast<double>();
  for (Index part = 1; part < count(parts); ++part) total += parts[part].template cast<double>();
  return total.selfadjointView<Eigen::Upper>();
}

}  // namespace

Matrix sum_gram(const FitState& state, const Layout& layout, Block rows, const Matrix& offset,
                bool single_precision, const Runner& runner) {
  return (single_precision ? sum_gram_in<float> : sum_gram_in<double>)(state, layout, rows, offset, runner);
}

}  // namespace ridgepursuit
