#include "optimise/jacobian_writer.hpp"

namespace ridgepursuit {
namespace {

static_assert(BlockValues::kRows <= Gram<float>::kRows);
constexpr Index kSlack = Gram<float>::kSlack;

/// Gives parameters `slot`, ... the derivatives `columns`, with each row times its factor if there are any.
template <class Scalar>
void put_columns(const Matrix& columns, const double* factors, Index slot, MatrixOf<Scalar>& jacobian) {
  for (Index k = 0; k < columns.cols(); ++k) {
    for (Index i = 0; i < columns.rows(); ++i)
      jacobian(slot + k, i) = static_cast<Scalar>((factors != nullptr ? factors[i] : 1) * columns(i, k));
  }
}

}  // namespace

template <class Scalar>
JacobianWriter<Scalar>::JacobianWriter(const FitState& state, const Layout& layout)
    : state_(&state), layout_(&layout), gram_(layout.dense, layout.size) {
  for (Index m = 0; m < count(layout.ridges); ++m) {
    const Shape& shape = state.ridges[m].shape();
    const Index begin = layout.ridges[m].coefficients;
    for (Index run = 0; run < shape.runs(); ++run)
      runs_.push_back({begin, begin + shape.coefficients().size(), {}});
  }
}

// Parameters are written in ascending order, because a direction's zero padding overruns its slots.
template <class Scalar>
void JacobianWriter<Scalar>::add(const BlockValues& values, Block rows, const Matrix& mix) {
  MatrixOf<Scalar>& jacobian = gram_.start_block(rows.size);
  const Matrix factors = values.by_term(mix);
  for (Index m = 0; m < factors.cols(); ++m) {
    const StepSpace& space = layout_->spaces[m];
    if (m == 0 || !(space == layout_->spaces[m - 1])) gather_inputs(rows, space);
    for (Index axis = 0; axis < values.dims; ++axis) {
      put_direction(&values.slope(0, values.dims * m + axis), &factors(0, m),
                    layout_->ridges[m].directions + axis * space.size(), jacobian);
    }
  }
  for (Index m = 0; m < factors.cols(); ++m) {
    const Layout::Slots& slots = layout_->ridges[m];
    if (layout_->loadings > 0) put_columns(mix, &values.value(0, m), slots.loadings, jacobian);
    if (state_->ridges[m].shape().is_atom())
      put_columns(values.atom_derivatives(m), &factors(0, m), slots.coefficients, jacobian);
  }
  put_columns(mix, nullptr, layout_->intercept, jacobian);
  for (Index m = 0, earlier_runs = 0; m < factors.cols();
       earlier_runs += state_->ridges[m++].shape().runs()) {
    const Shape& shape = state_->ridges[m].shape();
    if (shape.is_atom()) continue;
    Run* const runs = &runs_[earlier_runs];
    Scalar* const top = &jacobian(runs->begin, 0);
    const Index stride = jacobian.rows();
    const double* const factor = &factors(0, m);
    shape.for_each_run(&values.t(0, values.dims * m), rows.size,
                       [=](Index i, Index run, Index at, const Eigen::Vector4d& b) {
                         runs[run].first[i] = static_cast<std::uint16_t>(at);
                         const Eigen::Vector4d scaled = factor[i] * b;
                         for (Index k = 0; k < 4; ++k)
                           top[i * stride + at + k] = static_cast<Scalar>(scaled[k]);
                       });
  }
  gram_.add_block(runs_);
}

template <class Scalar>
void JacobianWriter<Scalar>::gather_inputs(Block rows, const StepSpace& space) {
  inputs_.setZero(ceil_div(space.size(), kSlack) * kSlack, rows.size);
  space.for_each_feature(rows, [&](Index k, const VectorRef& feature) {
    for (Index i = 0; i < rows.size; ++i) inputs_(k, i) = static_cast<Scalar>(feature[i]);
  });
}

template <class Scalar>
void JacobianWriter<Scalar>::put_direction(const double* slopes, const double* factors, Index slot,
                                           MatrixOf<Scalar>& jacobian) const {
  using Strip = Eigen::Array<Scalar, kSlack, 1>;
  const Index rows = inputs_.cols();
  std::array<Scalar, BlockValues::kRows> products;
  for (Index i = 0; i < rows; ++i) {
    // Tiny slopes would give slow subnormal products.
    const double slope = slopes[i] * factors[i];
    products[i] = static_cast<Scalar>(std::abs(slope) > 1e-17 ? slope : 0);
  }
  const Index stride = jacobian.rows();
  const Index padded = inputs_.rows();
  for (Index j = 0; j < padded; j += kSlack) {
    Scalar* out = &jacobian(slot + j, 0);
    const Scalar* in = &inputs_(j, 0);
    for (Index i = 0; i < rows; ++i, out += stride, in += padded)
      Eigen::Map<Strip>{out} = products[i] * Eigen::Map<const Strip>(in);
  }
}

template class JacobianWriter<float>;
template class JacobianWriter<double>;

}  // namespace ridgepursuit
