/* The C API. Matrices are contiguous and row-major. No function throws or aborts. */
#ifndef RIDGEPURSUIT_H
#define RIDGEPURSUIT_H

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <stddef.h>
#include <stdint.h>

#include "ridgepursuit/export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rp_status {
  RP_OK = 0,
  /* Bad data or options, or a damaged or newer model file. */
  RP_INVALID_ARGUMENT = 1,
  RP_FILE_ERROR = 2,
  RP_OUT_OF_MEMORY = 3,
  RP_CANCELLED = 4,
  RP_INTERNAL_ERROR = 5
} rp_status;

/* Receives the message of a call that fails. Every function accepts NULL in its place. */
typedef struct rp_error {
  char message[256];
} rp_error;

enum { RP_SMOOTHER, RP_SIGMOID, RP_RIDGELET };
enum { RP_PURE, RP_RELAXED, RP_BACKFIT, RP_JOINT };
enum { RP_SQUARED_ERROR, RP_HUBER, RP_QUANTILE, RP_POISSON, RP_GAMMA, RP_LOG_LOSS };

/* Start from rp_default_options(). The fields mean what those of ridgepursuit::Options do. */
typedef struct rp_options {
  int family;
  int update;
  int loss;
  double quantile;
  /* Negative sizes the model from the data. */
  int n_terms;
  int max_terms;
  /* Zero chooses it by leave-one-out error. */
  double span;
  int max_inputs;
  int projection_dim;
  int n_bags;
  /* Non-zero adds band kriging, which is best over five bags. */
  int band_neighbors;
  uint64_t seed;
  /* Zero is OpenMP's default. */
  int threads;
  /* If set, it is polled on the calling thread, and a non-zero result cancels the fit. */
  int (*cancel)(void* context);
  void* context;
  /* Zeros. Later options take their place, with zero as the default, so the struct keeps its size. */
  uint64_t reserved[32];
} rp_options;

/* Immutable; any thread may use it. */
typedef struct rp_model rp_model;

RIDGEPURSUIT_API rp_options rp_default_options(void);

/* x is rows by inputs and y rows by outputs. `weights` and `options` may be NULL. On failure *model is NULL.
 */
RIDGEPURSUIT_API rp_status rp_fit(const double* x, const double* y, const double* weights, size_t rows,
                                  size_t inputs, size_t outputs, const rp_options* options, rp_model** model,
                                  rp_error* error);
RIDGEPURSUIT_API rp_status rp_load(const char* path, rp_model** model, rp_error* error);
/* Reads the bytes of a model file, which the caller may then free. */
RIDGEPURSUIT_API rp_status rp_load_bytes(const void* bytes, size_t size, rp_model** model, rp_error* error);
RIDGEPURSUIT_API rp_status rp_save(const rp_model* model, const char* path, rp_error* error);
RIDGEPURSUIT_API void rp_free(rp_model* model);

/* Zero for NULL. */
RIDGEPURSUIT_API size_t rp_n_inputs(const rp_model* model);
RIDGEPURSUIT_API size_t rp_n_outputs(const rp_model* model);
RIDGEPURSUIT_API size_t rp_n_terms(const rp_model* model);

/* These two take encoded rows of finite inputs. out is rows by outputs. */
RIDGEPURSUIT_API rp_status rp_predict(const rp_model* model, const double* x, size_t rows, size_t inputs,
                                      double* out, int threads, rp_error* error);
/* out is rows by outputs by inputs. */
RIDGEPURSUIT_API rp_status rp_gradient(const rp_model* model, const double* x, size_t rows, size_t inputs,
                                       double* out, int threads, rp_error* error);

/* A raw row has one number for each column: the value, the days since 1970 of a time, or the index of a
 * category's level. NaN is a missing cell, and RP_UNSEEN_LEVEL a level that the model does not list. */
enum { RP_UNSEEN_LEVEL = -1 };
/* The cells of an unused column are never read. */
enum { RP_NUMBER, RP_TIME, RP_CATEGORY, RP_UNUSED };

/* For NULL or an index out of range these give 0, NULL or -1. Names are UTF-8, and live as long as the model.
 */
RIDGEPURSUIT_API size_t rp_n_columns(const rp_model* model);
RIDGEPURSUIT_API const char* rp_column_name(const rp_model* model, size_t column);
RIDGEPURSUIT_API int rp_column_kind(const rp_model* model, size_t column);
RIDGEPURSUIT_API size_t rp_n_levels(const rp_model* model, size_t column);
RIDGEPURSUIT_API const char* rp_level_name(const rp_model* model, size_t column, size_t level);
RIDGEPURSUIT_API const char* rp_input_name(const rp_model* model, size_t input);
/* A category's cell for this label: its level's index, RP_UNSEEN_LEVEL, or NaN for NULL. It searches in turn.
 */
RIDGEPURSUIT_API double rp_level_cell(const rp_model* model, size_t column, const char* label);

/* x is raw rows by columns. out is rows by outputs. */
RIDGEPURSUIT_API rp_status rp_predict_raw(const rp_model* model, const double* x, size_t rows, size_t columns,
                                          double* out, int threads, rp_error* error);
/* The standard deviation of a new response; out is rows by outputs. */
RIDGEPURSUIT_API rp_status rp_predict_std_raw(const rp_model* model, const double* x, size_t rows,
                                              size_t columns, double* out, int threads, rp_error* error);
/* Bounds between which a new response lies with the chance `coverage`; both are rows by outputs. */
RIDGEPURSUIT_API rp_status rp_predict_interval_raw(const rp_model* model, const double* x, size_t rows,
                                                   size_t columns, double coverage, double* low, double* high,
                                                   int threads, rp_error* error);
/* out is rows by outputs by columns. */
RIDGEPURSUIT_API rp_status rp_gradient_raw(const rp_model* model, const double* x, size_t rows,
                                           size_t columns, double* out, int threads, rp_error* error);
/* out is rows by inputs. */
RIDGEPURSUIT_API rp_status rp_encode(const rp_model* model, const double* x, size_t rows, size_t columns,
                                     double* out, int threads, rp_error* error);
/* For each raw row: 1 if it is beyond the data, or has an unseen level or a newly missing cell; else 0. */
RIDGEPURSUIT_API rp_status rp_outside(const rp_model* model, const double* x, size_t rows, size_t columns,
                                      uint8_t* out, int threads, rp_error* error);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif
