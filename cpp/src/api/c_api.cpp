#include <algorithm>
#include <cstdio>
#include <limits>
#include <new>
#include <system_error>

#include "base/floating_point.hpp"
#include "base/require.hpp"
#include "ridgepursuit/pursuit.hpp"
#include "ridgepursuit/raw_model.hpp"
#include "ridgepursuit/ridgepursuit.h"

struct rp_model {
  ridgepursuit::Model model;
};

namespace ridgepursuit {
namespace {

template <class Work>
rp_status guarded(rp_error* error, const Work& work) noexcept {
  const auto report = [&](rp_status status, const char* message) {
    if (error != nullptr) std::snprintf(error->message, sizeof error->message, "%s", message);
    return status;
  };
  const DefaultFloatingPoint floating_point;
  try {
    work();
    return report(RP_OK, "");
  } catch (const std::invalid_argument& failure) {
    return report(RP_INVALID_ARGUMENT, failure.what());
  } catch (const std::system_error& failure) {
    return report(RP_FILE_ERROR, failure.what());
  } catch (const std::bad_alloc&) {
    return report(RP_OUT_OF_MEMORY, "out of memory");
  } catch (const Cancelled& failure) {
    return report(RP_CANCELLED, failure.what());
  } catch (const std::exception& failure) {
    return report(RP_INTERNAL_ERROR, failure.what());
  } catch (...) {
    return report(RP_INTERNAL_ERROR, "unknown error");
  }
}

/// Runs make(), and hands its model to the caller.
template <class Make>
rp_status create(rp_model** model, rp_error* error, const Make& make) noexcept {
  return guarded(error, [&] {
    require(model != nullptr, "model is NULL");
    *model = nullptr;
    *model = std::make_unique<rp_model>(rp_model{make()}).release();
  });
}

template <class T>
MatrixView<T> c_matrix(T* data, size_t rows, size_t cols) {
  require(data != nullptr || rows == 0, "a matrix is NULL");
  require(cols < (1U << 30U) && rows < std::numeric_limits<Index>::max() / 8 / (cols + 1),
          "a matrix is impossibly large");
  return MatrixView<T>::row_major(data, static_cast<Index>(rows), static_cast<Index>(cols));
}

template <class Enum>
Enum c_enum(int value, Enum last, const char* message) {
  require(value >= 0 && value <= static_cast<int>(last), message);
  return static_cast<Enum>(value);
}

Options from_c(const rp_options& given) {
  require(std::all_of(std::begin(given.reserved), std::end(given.reserved),
                      [](uint64_t word) { return word == 0; }),
          "the options set a field that this release does not know; start from rp_default_options()");
  Options options;
  options.family = c_enum(given.family, Family::ridgelet, "unknown family");
  options.update = c_enum(given.update, Update::joint, "unknown update");
  options.loss = c_enum(given.loss, LossKind::log_loss, "unknown loss");
  options.quantile = given.quantile;
  if (given.n_terms >= 0) options.n_terms = given.n_terms;
  options.max_terms = given.max_terms;
  if (given.span != 0) options.span = given.span;
  options.max_inputs = given.max_inputs;
  options.projection_dim = given.projection_dim;
  options.n_bags = given.n_bags;
  if (given.band_neighbors != 0) options.neighbors.emplace();
  options.seed = given.seed;
  return options;
}

const Model& c_model(const rp_model* model) {
  require(model != nullptr, "model is NULL");
  return model->model;
}

const Column* c_column(const rp_model* model, size_t column) {
  return column < rp_n_columns(model) ? &model->model.schema().columns[column] : nullptr;
}

using RawMethod = void (RawModel::*)(InputMatrix, OutputMatrix, const Execution&) const;

rp_status on_raw_rows(RawMethod method, const rp_model* model, const double* x, size_t rows, size_t columns,
                      double* out, size_t width, int threads, rp_error* error) {
  return guarded(error, [&] {
    (RawModel(c_model(model)).*method)(c_matrix(x, rows, columns), c_matrix(out, rows, width), {threads, {}});
  });
}

std::string c_path(const char* path) {
  require(path != nullptr, "path is NULL");
  return path;
}

}  // namespace
}  // namespace ridgepursuit

namespace rp = ridgepursuit;

rp_options rp_default_options(void) {
  const rp::Options o;
  rp_options options{};
  options.family = static_cast<int>(o.family);
  options.update = static_cast<int>(o.update);
  options.loss = static_cast<int>(o.loss);
  options.quantile = o.quantile;
  options.n_terms = o.n_terms.value_or(-1);
  options.max_terms = o.max_terms;
  options.span = o.span.value_or(0);
  options.max_inputs = o.max_inputs;
  options.projection_dim = o.projection_dim;
  options.n_bags = o.n_bags;
  options.seed = o.seed;
  return options;
}

rp_status rp_fit(const double* x, const double* y, const double* weights, size_t rows, size_t inputs,
                 size_t outputs, const rp_options* options, rp_model** model, rp_error* error) {
  return rp::create(model, error, [&] {
    const rp_options given = options != nullptr ? *options : rp_default_options();
    rp::Data data{rp::c_matrix(x, rows, inputs), rp::c_matrix(y, rows, outputs)};
    if (weights != nullptr) data.weights = {weights, data.x.rows};
    return rp::fit(
        data, rp::from_c(given),
        {given.threads, [&] { return given.cancel != nullptr && given.cancel(given.context) != 0; }});
  });
}

rp_status rp_load(const char* path, rp_model** model, rp_error* error) {
  return rp::create(model, error, [&] { return rp::Model::load(rp::c_path(path)); });
}

rp_status rp_load_bytes(const void* bytes, size_t size, rp_model** model, rp_error* error) {
  return rp::create(model, error, [&] {
    rp::require(bytes != nullptr, "bytes is NULL");
    return rp::Model::from_bytes({static_cast<const char*>(bytes), size});
  });
}

rp_status rp_save(const rp_model* model, const char* path, rp_error* error) {
  return rp::guarded(error, [&] { rp::c_model(model).save(rp::c_path(path)); });
}

void rp_free(rp_model* model) { delete model; }

size_t rp_n_inputs(const rp_model* model) { return model != nullptr ? model->model.n_inputs() : 0; }
size_t rp_n_outputs(const rp_model* model) { return model != nullptr ? model->model.n_outputs() : 0; }
size_t rp_n_terms(const rp_model* model) { return model != nullptr ? model->model.n_terms() : 0; }

rp_status rp_predict(const rp_model* model, const double* x, size_t rows, size_t inputs, double* out,
                     int threads, rp_error* error) {
  return rp::guarded(error, [&] {
    rp::c_model(model).predict(rp::c_matrix(x, rows, inputs), rp::c_matrix(out, rows, rp_n_outputs(model)),
                               {threads, {}});
  });
}

rp_status rp_gradient(const rp_model* model, const double* x, size_t rows, size_t inputs, double* out,
                      int threads, rp_error* error) {
  return rp::guarded(error, [&] {
    rp::c_model(model).gradient(rp::c_matrix(x, rows, inputs),
                                rp::c_matrix(out, rows, rp_n_outputs(model) * inputs), {threads, {}});
  });
}

size_t rp_n_columns(const rp_model* model) {
  return model != nullptr ? model->model.schema().columns.size() : 0;
}

const char* rp_column_name(const rp_model* model, size_t column) {
  const rp::Column* const found = rp::c_column(model, column);
  return found != nullptr ? found->name.c_str() : nullptr;
}

int rp_column_kind(const rp_model* model, size_t column) {
  const rp::Column* const found = rp::c_column(model, column);
  return found != nullptr ? static_cast<int>(found->kind) : -1;
}

size_t rp_n_levels(const rp_model* model, size_t column) {
  const rp::Column* const found = rp::c_column(model, column);
  return found != nullptr ? found->levels.size() : 0;
}

const char* rp_level_name(const rp_model* model, size_t column, size_t level) {
  return level < rp_n_levels(model, column) ? rp::c_column(model, column)->levels[level].c_str() : nullptr;
}

const char* rp_input_name(const rp_model* model, size_t input) {
  return input < rp_n_inputs(model) ? model->model.schema().inputs[input].name.c_str() : nullptr;
}

double rp_level_cell(const rp_model* model, size_t column, const char* label) {
  if (label == nullptr) return std::numeric_limits<double>::quiet_NaN();
  const rp::Column* const found = rp::c_column(model, column);
  return found != nullptr ? found->cell_of(label) : rp::kUnseenLevel;
}

rp_status rp_predict_raw(const rp_model* model, const double* x, size_t rows, size_t columns, double* out,
                         int threads, rp_error* error) {
  return rp::on_raw_rows(&rp::RawModel::predict, model, x, rows, columns, out, rp_n_outputs(model), threads,
                         error);
}

rp_status rp_predict_std_raw(const rp_model* model, const double* x, size_t rows, size_t columns, double* out,
                             int threads, rp_error* error) {
  return rp::on_raw_rows(&rp::RawModel::predict_std, model, x, rows, columns, out, rp_n_outputs(model),
                         threads, error);
}

rp_status rp_predict_interval_raw(const rp_model* model, const double* x, size_t rows, size_t columns,
                                  double coverage, double* low, double* high, int threads, rp_error* error) {
  return rp::guarded(error, [&] {
    rp::RawModel(rp::c_model(model))
        .predict_interval(rp::c_matrix(x, rows, columns), coverage,
                          rp::c_matrix(low, rows, rp_n_outputs(model)),
                          rp::c_matrix(high, rows, rp_n_outputs(model)), {threads, {}});
  });
}

rp_status rp_gradient_raw(const rp_model* model, const double* x, size_t rows, size_t columns, double* out,
                          int threads, rp_error* error) {
  return rp::on_raw_rows(&rp::RawModel::gradient, model, x, rows, columns, out, rp_n_outputs(model) * columns,
                         threads, error);
}

rp_status rp_encode(const rp_model* model, const double* x, size_t rows, size_t columns, double* out,
                    int threads, rp_error* error) {
  return rp::on_raw_rows(&rp::RawModel::encode, model, x, rows, columns, out, rp_n_inputs(model), threads,
                         error);
}

rp_status rp_outside(const rp_model* model, const double* x, size_t rows, size_t columns, uint8_t* out,
                     int threads, rp_error* error) {
  return rp::guarded(error, [&] {
    rp::RawModel(rp::c_model(model))
        .outside(rp::c_matrix(x, rows, columns), rp::c_matrix(out, rows, 1).column(0), {threads, {}});
  });
}
