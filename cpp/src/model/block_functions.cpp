#include "model/block_functions.hpp"

#include "model/link.hpp"
#include "model/neighbors.hpp"

namespace ridgepursuit {
namespace {

constexpr Index kLanes = Ensemble::kLanes;

/// Projects `Rows` rows from row `first` on one group of directions. t[lane * x.rows + row] receives them.
template <int Rows>
void project(const Ensemble& data, Index group, InputMatrix x, Index first, double* t) {
  using Lanes = Eigen::Matrix<double, kLanes, 1>;
  std::array<Lanes, Rows> sums;
  sums.fill(Lanes::Zero());
  for (Index j = 0; j < x.cols; ++j) {
    const Lanes direction = Eigen::Map<const Lanes>(&data.lanes(0, group * x.cols + j));
    for (int r = 0; r < Rows; ++r) sums[r] += data.scaling.centered(x(first + r, j), j) * direction;
  }
  for (Index lane = 0; lane < kLanes; ++lane) {
    for (int r = 0; r < Rows; ++r) t[lane * x.rows + first + r] = sums[r][lane];
  }
}

/// Calls visit(index, term, its projections) for each term in turn, on one block of rows.
template <class Visit>
void for_each_projection(const Ensemble& data, InputMatrix x, const Visit& visit) {
  std::array<double, kLanes * TermBlock::kRows> t;
  for (Index index = 0, projection = 0; index < count(data.terms); projection += data.terms[index++].dims()) {
    if (projection % kLanes == 0) {
      Index row = 0;
      for (; row + 4 <= x.rows; row += 4) project<4>(data, projection / kLanes, x, row, t.data());
      for (; row < x.rows; ++row) project<1>(data, projection / kLanes, x, row, t.data());
    }
    visit(index, data.terms[index], &t[projection % kLanes * x.rows]);
  }
}

/// The same with the term's values.
template <bool NeedsSlope = false, class Visit>
void for_each_term(const Ensemble& data, InputMatrix x, const Visit& visit) {
  TermBlock block;
  for_each_projection(data, x, [&](Index index, const Term& term, const double* t) {
    block.evaluate(term, t, x.rows, NeedsSlope);
    visit(index, term, block);
  });
}

/// A prediction that is held at a limit does not change.
void level_off(const Ensemble& data, const Vector& prediction, Eigen::Ref<Matrix> gradient) {
  for (Index k = 0; data.link == Link::log && k < gradient.cols(); ++k) {
    for (const double far : {-kInfinity, kInfinity}) {
      if (prediction[k] == std::exp(data.bounded(far, k))) gradient.col(k).setZero();
    }
  }
}

void sum_terms_block(const Ensemble& data, InputMatrix x, OutputMatrix out) {
  fill(out, 0);
  for_each_term(data, x, [&](Index, const Term& term, const TermBlock& block) {
    for (Index k = 0; k < out.cols; ++k) {
      const double loading = term.loadings[k];
      for (Index i = 0; i < x.rows; ++i) out(i, k) = block.keep[i] * out(i, k) + loading * block.value[i];
    }
  });
}

}  // namespace

Matrix global_link_values(const Ensemble& data, InputMatrix x) {
  Matrix eta(x.rows, data.outputs());
  sum_terms_block(data, x, output_view(eta));
  eta.rowwise() += data.intercept.transpose();
  if (!data.calibration || data.link != Link::log) return eta;
  return eta.cwiseMax(data.calibration->link_limits(0, 0)).cwiseMin(data.calibration->link_limits(1, 0));
}

Vector kriged_link_block(const Ensemble& data, InputMatrix x, OutputMatrix out) {
  Matrix eta = global_link_values(data, x);
  Vector variances = data.kriging->correct(data.scaling.standardised(x), eta);
  for (Index k = 0; k < out.cols; ++k) {
    for (Index i = 0; i < x.rows; ++i)
      out(i, k) = data.scaling.y_center[k] + data.scaling.y_scale[k] * eta(i, k);
  }
  return variances;
}

void link_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner) {
  if (data.is_kriged()) {
    runner.poll();
    kriged_link_block(data, x, out);
    return;
  }
  sum_terms_block(data, x, out);
  if (data.neighbors) data.neighbors->correct(data.scaling.standardised(x), out.column(0), runner);
  for (Index k = 0; k < out.cols; ++k) {
    for (Index i = 0; i < x.rows; ++i) {
      out(i, k) = data.scaling.y_center[k] + data.scaling.y_scale[k] * (data.intercept[k] + out(i, k));
    }
  }
}

void predict_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner) {
  link_block(data, x, out, runner);
  for (Index k = 0; data.link == Link::log && k < out.cols; ++k) {
    for (Index i = 0; i < x.rows; ++i) out(i, k) = data.bounded(out(i, k), k);
  }
  invert_link(data.link, out);
}

void terms_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& /*runner*/) {
  for_each_term(data, x, [&](Index index, const Term&, const TermBlock& block) {
    for (Index i = 0; i < x.rows; ++i) {
      for (Index earlier = 0; block.keep[i] != 1 && earlier < index; ++earlier)
        out(i, earlier) *= block.keep[i];
      out(i, index) = block.value[i];
    }
  });
  for (Index index = 0; index < out.cols; ++index) {
    for (Index i = 0; i < x.rows; ++i) out(i, index) -= data.terms[index].mean;
  }
}

void gradient_block(const Ensemble& data, InputMatrix x, OutputMatrix out, const Runner& runner) {
  const Index d = x.cols;
  const Index q = data.outputs();
  const Scaling& scaling = data.scaling;
  Matrix sums = Matrix::Zero(d, q * x.rows);
  for_each_term<true>(data, x, [&](Index, const Term& term, const TermBlock& block) {
    for (Index i = 0; i < x.rows; ++i) {
      if (block.keep[i] != 1) sums.middleCols(q * i, q) *= block.keep[i];
      for (Index axis = 0; axis < term.dims(); ++axis) {
        for (Index k = 0; k < q; ++k) {
          sums.col(q * i + k) +=
              block.slope[axis * x.rows + i] * term.loadings[k] * term.directions.col(axis);
        }
      }
    }
  });
  if (data.is_kriged()) {
    const Matrix eta = global_link_values(data, x);
    for (Index i = 0; data.link == Link::log && i < x.rows; ++i)
      level_off(data, Vector::Constant(1, std::exp(scaling.y_center[0] + eta(i, 0))), sums.col(i));
    data.kriging->correct_slopes(scaling.standardised(x), eta, sums);
  }
  Matrix predictions(q, data.link == Link::identity ? 0 : x.rows);
  if (predictions.size() > 0)
    predict_block(data, x, OutputMatrix::row_major(predictions.data(), x.rows, q), runner);
  const Matrix units = product(Vector(scaling.scale.cwiseInverse()), scaling.y_scale.transpose());
  for (Index i = 0; i < x.rows; ++i) {
    if (predictions.size() > 0) {
      chain_link(data.link, predictions.col(i), sums.middleCols(q * i, q));
      level_off(data, predictions.col(i), sums.middleCols(q * i, q));
    }
    for (Index k = 0; k < q; ++k) {
      for (Index j = 0; j < d; ++j) {
        const bool clipped = x(i, j) < scaling.clip_low[j] || x(i, j) > scaling.clip_high[j];
        out(i, k * d + j) = clipped ? 0 : sums(j, q * i + k) * units(j, k);
      }
    }
  }
}

void find_outside_terms(const Ensemble& data, InputMatrix x, const std::function<void(Index, Index)>& flag) {
  // Fitting rounds its projections otherwise, and its own rows must count as inside.
  constexpr double kSlack = 1e-6;
  for_each_projection(data, x, [&](Index index, const Term& term, const double* t) {
    for (Index axis = 0; axis < term.dims(); ++axis, t += x.rows) {
      const double slack = kSlack * (term.high[axis] - term.low[axis]);
      for (Index i = 0; i < x.rows; ++i) {
        if (t[i] < term.low[axis] - slack || t[i] > term.high[axis] + slack) flag(i, index);
      }
    }
  });
}

double row_work(const Ensemble& data) {
  constexpr Index kKrigingWork = 50000;
  return real(data.inputs() + 5 * count(data.terms) + (data.neighbors ? data.neighbors->rows() : 0) +
              (data.is_kriged() ? kKrigingWork : 0));
}

}  // namespace ridgepursuit
