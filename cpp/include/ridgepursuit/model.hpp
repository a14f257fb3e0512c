#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ridgepursuit/execution.hpp"
#include "ridgepursuit/schema.hpp"
#include "ridgepursuit/views.hpp"

namespace ridgepursuit {

struct Ensemble;

/// How the sum of terms becomes a prediction.
enum class Link : std::uint8_t { identity, log, logit, softmax };

/// One term, in the units of x and of the link. It is a function of t = direction . (x - center).
struct TermInfo {
  /// One entry per input; a plane has a second direction after the first.
  std::vector<double> direction;
  /// Standard errors of the direction scaled to unit length; empty unless the fit was joint.
  std::vector<double> direction_error;
  /// The term's multiplier for each output.
  std::vector<double> loadings;
  /// The training range of each projection.
  std::vector<double> low, high;
  /// (c, b) of c psi(t - b) for sigmoids and ridgelets, with later relaxations folded into c.
  std::vector<double> atom;
  /// The mean that was taken out of the term, and its standard deviation on the training rows.
  double mean = 0;
  double spread = 0;
  /// A local term's band is |t - band_center| < band_half_width; a global term's is infinite.
  double band_center = 0;
  double band_half_width = 0;
};

struct ModelInfo {
  Link link = Link::identity;
  /// Per input: the centre and scale, the training range, the bounds that inputs are clipped to,
  /// and the share of importance.
  std::vector<double> center, scale, seen_low, seen_high, clip_low, clip_high, importances;
  /// Per output: the link value when every centred term is zero.
  std::vector<double> baseline;
  std::vector<TermInfo> terms;
};

/// One covariance of band kriging: exp(-distance^power), where gaps count in widths.
struct KernelInfo {
  /// Whether the distance is the sum of the gaps' sizes, and not the root of the sum of their squares.
  bool is_product = false;
  /// For each band, and then for each output's fit. An unused one is infinite.
  std::vector<double> widths;
  double power = 1;
  double nugget = 0;
  double trust = 1;
  Index neighbors = 0;
};

/// The knots of the piecewise linear function that turns a band's projection into its coordinate.
struct WarpInfo {
  std::vector<double> at, values;
};

/// A model's band neighbours; docs/kriging.md has the formulas.
struct NeighborInfo {
  /// One entry per input for each band in turn.
  std::vector<double> directions;
  /// A soft band's is its least width in any kernel.
  std::vector<double> half_widths;
  /// Hard bands: a row weighs w^(bands missed), and the correction to the link is
  /// sum weight (gain residual + pull (row's fit - query's fit)) / (sum weight + shrinkage).
  double w = 0;
  double shrinkage = 0;
  double gain = 0;
  double pull = 0;
  /// The training rows that the model holds.
  Index rows = 0;
  /// Band kriging has the rest, unless no correction clearly helped.
  bool is_kriged = false;
  std::vector<WarpInfo> warps;
  std::vector<KernelInfo> kernels;
  std::vector<double> stacking;
  /// The share of the distances between rows that is due to each band, and then to each output's fit.
  std::vector<double> shares;
};

/// A training row, by its index in the fitted data, and its share of a query's weight.
struct Neighbor {
  Index row = 0;
  double share = 0;
};

/// A fitted model. It is immutable: copies share their contents, and any thread may use it.
/// `x` holds encoded rows, of `n_inputs()` finite numbers; `out` has as many rows. RawModel takes raw rows.
class RIDGEPURSUIT_API Model {
 public:
  explicit Model(std::shared_ptr<const Ensemble> data) : data_(std::move(data)) {}

  Index n_inputs() const;
  Index n_outputs() const;
  Index n_terms() const;
  ModelInfo info() const;
  /// The nanoseconds that predicting one row takes, roughly.
  double row_work() const;
  /// The columns, and how they become inputs.
  const Schema& schema() const;
  /// The same terms behind another schema with as many inputs.
  Model with_schema(Schema schema) const;

  /// Means, quantiles or probabilities; `n_outputs()` columns. Only band neighbours allocate.
  void predict(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// The first output for one contiguous row.
  double predict_row(const double* x) const;
  /// The prediction before the inverse link.
  void predict_link(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// The standard deviation of a new response about the prediction.
  void predict_std(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// Each term's centred value, before its loadings; `n_terms()` columns.
  void predict_terms(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// The derivatives of the prediction: `n_inputs()` columns for each output in turn.
  /// It includes the correction by band kriging. That by hard bands is a step function, and adds nothing.
  void gradient(InputMatrix x, OutputMatrix out, const Execution& execution = {}) const;
  /// A term's centred value (column 0 of `out`) and standard error (column 1) at projections `t`.
  void curve(Index term, InputMatrix t, OutputMatrix out) const;

  /// Pure, relaxed and local fits: the model after that many steps. Others: the largest terms,
  /// reweighted to come closest to the whole model.
  Model truncated(Index n_terms) const;
  /// The plain sum of ridge functions that equals a local model inside all of its bands.
  Model local_expansion() const;
  /// A classifier among more classes. `places` gives its own ones' indices, in order; the others get
  /// probability 0. A model without terms may stand for a single class.
  Model with_classes(const std::vector<Index>& places, Index classes) const;

  /// Empty unless the model has band neighbours.
  std::optional<NeighborInfo> neighbor_info() const;
  /// The training rows that weigh most in the correction at one row.
  std::vector<Neighbor> heaviest_rows(InputMatrix x, Index most) const;
  Model without_neighbors() const;

  /// Text that travels with the model, which the core does not interpret.
  const std::string& metadata() const;
  Model with_metadata(std::string metadata) const;

  /// Reading a damaged or newer model throws std::invalid_argument; file errors throw std::system_error.
  std::string to_bytes() const;
  static Model from_bytes(std::string_view bytes);
  /// Replaces the regular, writable file at `path` atomically, through symbolic links, and keeps its owner.
  void save(const std::string& path) const;
  static Model load(const std::string& path);

  /// For the library's own use.
  const Ensemble& data() const { return *data_; }

 private:
  std::shared_ptr<const Ensemble> data_;
};

}  // namespace ridgepursuit
