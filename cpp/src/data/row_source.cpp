#include "data/row_source.hpp"

#include "data/row_order.hpp"
#include "base/memory.hpp"
#include "base/require.hpp"

namespace ridgepursuit {
namespace {

void gather(InputMatrix source, const std::vector<Index>& rows, Eigen::Ref<Matrix> out,
            const Runner& runner) {
  if (rows.empty()) return;
  // Rows come in random order, so the source is read along whichever side it is stored by.
  const Index block = source.row_stride == 1 ? 1 << 20 : 128;
  const Index width = source.row_stride == 1 ? 1 : source.cols;
  const Index blocks = ceil_div(count(rows), block);
  runner.for_blocks(blocks * (source.cols / width), 1, real(std::min(block, count(rows)) * (5 + width)),
                    [&](Index tile, Index) {
                      const Index first = tile % blocks * block;
                      const Index end = std::min(first + block, count(rows));
                      for (Index j = tile / blocks * width; j < (tile / blocks + 1) * width; ++j) {
                        for (Index i = first; i < end; ++i) out(i, j) = source(rows[i], j);
                      }
                    });
}

}  // namespace

void check_data(const Data& data, const Loss& loss) {
  require(data.x.rows > 0 && data.x.cols > 0, "X is empty");
  require(data.x.cols <= kMaxInputs,
          "X has " + std::to_string(data.x.cols) + " columns; the limit is " + std::to_string(kMaxInputs));
  require(data.y.cols >= 1 && data.y.cols <= kMaxOutputs, "y has " + std::to_string(data.y.cols) +
                                                              " outputs or classes; the limit is " +
                                                              std::to_string(kMaxOutputs));
  require(data.y.rows == data.x.rows, "X and y differ in length");
  require(data.y_val.rows == data.x_val.rows, "X_val and y_val differ in length");
  require(data.x_val.rows == 0 || (data.x_val.cols == data.x.cols && data.y_val.cols == data.y.cols),
          "X_val and y_val must have the columns of X and y");
  require_weights(data.weights, data.x.rows);
  require_weights(data.weights_val, data.x_val.rows);
  require_finite(data.x_val, "X_val");
  loss.check(data.y_val, "y_val");
}

RowSource::RowSource(const Data& data, const Loss& loss, double margin, const Scaling* given, std::uint64_t seed,
               const Runner& runner) {
  // Rows of weight zero count as absent, so they may hold anything.
  runner.for_blocks(data.x.rows, data.weights.data == nullptr ? 1024 : 1, real(data.x.cols),
                    [&](Index first, Index size) {
                      if (data.weights.data != nullptr && data.weights[first] == 0) return;
                      require_finite(data.x.slice(first, size), "X");
                      loss.check(data.y.slice(first, size), "y");
                    });
  source_rows = shuffled_rows(data.x, data.y, data.weights, seed, runner);
  const std::vector<Index> validation_rows =
      shuffled_rows(data.x_val, data.y_val, data.weights_val, seed, runner);
  const Index n = training_rows = count(source_rows);
  z.resize(n + count(validation_rows), data.x.cols);
  prefer_huge_pages(z.data(), z.size() * sizeof(double));
  y.resize(z.rows(), data.y.cols);
  weights.setOnes(z.rows());
  const auto copy_rows = [&](InputMatrix from_x, InputMatrix from_y, InputVector from_weights,
                             const std::vector<Index>& rows, Index first) {
    gather(from_x, rows, z.middleRows(first, count(rows)), runner);
    gather(from_y, rows, y.middleRows(first, count(rows)), runner);
    if (from_weights.data == nullptr || rows.empty()) return;
    auto own = weights.segment(first, count(rows));
    gather({from_weights.data, from_weights.size, 1, from_weights.stride, 1}, rows, own, runner);
    own = (own / own.maxCoeff()).cwiseMax(1e-30);
    own /= own.mean();
  };
  copy_rows(data.x, data.y, data.weights, source_rows, 0);
  copy_rows(data.x_val, data.y_val, data.weights_val, validation_rows, n);
  scaling = given != nullptr
                ? *given
                : learn_scaling(z.topRows(n), y.topRows(n), weights.head(n), loss, margin, runner);
  runner.for_each(z.cols(), real(z.size()), [&](Index j) {
    z.col(j) = (z.col(j).array().max(scaling.clip_low[j]).min(scaling.clip_high[j]) - scaling.center[j]) *
               (1 / scaling.scale[j]);
  });
  standardise_response(scaling, loss.link(), y);
  geometry = Geometry(z.topRows(n), y.topRows(n), weights.head(n), runner);
}

Matrix Block::project(const Matrix& directions, const Runner& runner) const {
  Matrix t(size, directions.cols());
  runner.for_blocks(size, 4096, real(directions.size()) / 4, [&](Index begin, Index rows) {
    t.middleRows(begin, rows) = product(slice(begin, rows).z(), directions);
  });
  return t;
}

bool Block::needs_fences(const Matrix& directions) const {
  const double uncancelled =
      sample->geometry.covariance().diagonal().dot(directions.cwiseAbs2().rowwise().mean());
  return uncancelled > 2 && !sample->scaling.has_real_tails;
}

void RowSource::rotate(Index rows, const Runner& runner) {
  const auto turn = [&](auto* column) { std::rotate(column, column + rows, column + training_rows); };
  runner.for_each(z.cols(), real(z.size()), [&](Index j) { turn(z.col(j).data()); });
  for (Index k = 0; k < y.cols(); ++k) turn(y.col(k).data());
  turn(weights.data());
  turn(source_rows.data());
}

}  // namespace ridgepursuit
