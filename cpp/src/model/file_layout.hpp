#pragma once

#include "model/ensemble.hpp"
#include "model/neighbors.hpp"

// The payload's layout, stated once for reading and writing; docs/file-format.md describes it.
// `File` is a FileWriter with const data, or a FileReader with data to fill.
namespace ridgepursuit {

template <class File, class SideType>
void transfer_side(File& file, SideType& side) {
  file(side.keep, side.shape);
}

template <class File, class TermType>
void transfer_term(File& file, TermType& term) {
  file(term.directions, term.loadings);
  transfer_side(file, term.inside);
  file.optional(term.band, [&](auto& band) {
    file(band.center, band.half_width);
    transfer_side(file, band.outside);
  });
  file(term.mean, term.spread, term.low, term.high, term.draws);
}

template <class File, class SchemaType>
void transfer_schema(File& file, SchemaType& schema) {
  file.list(schema.columns, [&](auto& column) {
    file(column.name, column.kind, column.levels);
    file.index_or_none(column.missing_level);
    file(column.gaps);
  });
  file.list(schema.inputs, [&](auto& input) {
    file(input.name, input.column, input.kind, input.index, input.fill, input.unseen, input.sign, input.shift,
         input.floor, input.effects, input.spread);
  });
}

template <class File, class KrigingType>
void transfer_kriging(File& file, KrigingType& kriging) {
  file(kriging.link, kriging.outputs, kriging.bands.axes, kriging.bands.ridges);
  file.list(kriging.bands.warps, [&](auto& warp) { file(warp.at, warp.values); });
  file(kriging.rows.points, kriging.rows.targets, kriging.rows.noises, kriging.callers_rows, kriging.center);
  file.list(kriging.kernels, [&](auto& kernel) {
    file(kernel.metric, kernel.scales, kernel.nugget, kernel.trust, kernel.power, kernel.amplitude,
         kernel.neighbors);
  });
  file(kriging.cells, kriging.stacking, kriging.noise.at, kriging.noise.variance, kriging.quantiles);
  file.optional(kriging.known_units,
                [&](auto& known) { file(known.bands, known.stacking, known.variance_factor); });
}

template <class File, class DataType>
void transfer_model(File& file, DataType& data) {
  auto& scaling = data.scaling;
  file(data.link, scaling.center, scaling.scale, scaling.clip_low, scaling.clip_high, scaling.seen_low,
       scaling.seen_high, scaling.y_center, scaling.y_scale, data.intercept);
  file.list(data.terms, [&](auto& term) { transfer_term(file, term); });
  file(data.intercept_draws, data.term_covariance, data.importances);
  file.list(data.noise, [&](auto& noise) { file(noise.at, noise.variance); });
  file.optional(data.neighbors, [&](auto& neighbors) {
    auto& blend = neighbors.blend;
    file(neighbors.directions, neighbors.half_widths, neighbors.projections, neighbors.payload, blend.w,
         blend.shrinkage, blend.gain, blend.pull);
  });
  file(data.metadata);
  // Format 1 ends here. A new part of a model becomes a new section at the end, and older files lack it.
  file.section("schema", data.schema, [&](auto& schema) { transfer_schema(file, schema); });
  file.section("imputer", data.imputer,
               [&](auto& imputer) { file(imputer.diagonal, imputer.factors, imputer.weights); });
  file.section("calibration", data.calibration, [&](auto& calibration) {
    file(calibration.link_limits, calibration.quantiles, calibration.least_positive, calibration.rows);
  });
  file.section("kriging", data.kriging, [&](auto& kriging) { transfer_kriging(file, kriging); });
}

}  // namespace ridgepursuit
