/* Usage: raw_host MODEL < ROWS. A row is a line of cells that end in ';', and an empty cell is missing.
 * Prints the columns, and then each row's prediction, deviation, flag for outside, and first derivative. */
#include <math.h>
#include <ridgepursuit/ridgepursuit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Counts every allocation in the process. */
static long allocations = 0;

void* __libc_malloc(size_t size); /* NOLINT(bugprone-reserved-identifier) */
void* malloc(size_t size) {
  __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED);
  return __libc_malloc(size);
}

enum { MOST_COLUMNS = 16, MOST_INPUTS = 256, MOST_BYTES = 1 << 24 };

static rp_status load_from_memory(const char* path, rp_model** model, rp_error* error) {
  static char bytes[MOST_BYTES];
  FILE* file = fopen(path, "rb");
  if (file == NULL) return RP_FILE_ERROR;
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);
  return rp_load_bytes(bytes, size, model, error);
}

static void print_columns(const rp_model* model) {
  for (size_t j = 0; j < rp_n_columns(model); ++j) {
    const char* first_level = rp_level_name(model, j, 0);
    printf("%s %d %zu %s;", rp_column_name(model, j), rp_column_kind(model, j), rp_n_levels(model, j),
           first_level != NULL ? first_level : "-");
  }
  puts(rp_input_name(model, rp_n_inputs(model) - 1));
}

static void read_row(const rp_model* model, char* line, double* row) {
  for (size_t j = 0; j < rp_n_columns(model); ++j) {
    char* end = strchr(line, ';');
    *end = '\0';
    if (rp_column_kind(model, j) == RP_CATEGORY) {
      row[j] = rp_level_cell(model, j, line < end ? line : NULL);
    } else {
      row[j] = line < end ? strtod(line, NULL) : NAN;
    }
    line = end + 1;
  }
}

static int print_row(const rp_model* model, const double* row, rp_error* error) {
  const size_t columns = rp_n_columns(model);
  double inputs[MOST_INPUTS];
  double gradient[MOST_COLUMNS];
  double raw = 0;
  double encoded = 0;
  double deviation = 0;
  uint8_t outside = 0;
  const long before = allocations;
  if (rp_predict_raw(model, row, 1, columns, &raw, 0, error) ||
      rp_outside(model, row, 1, columns, &outside, 0, error) ||
      rp_encode(model, row, 1, columns, inputs, 0, error) ||
      rp_predict(model, inputs, 1, rp_n_inputs(model), &encoded, 0, error))
    return 0;
  const long allocated = allocations - before;
  double low = 0;
  double high = 0;
  if (rp_predict_std_raw(model, row, 1, columns, &deviation, 0, error) ||
      rp_predict_interval_raw(model, row, 1, columns, 0.8, &low, &high, 0, error) ||
      rp_gradient_raw(model, row, 1, columns, gradient, 0, error))
    return 0;
  printf("%.17g %.17g %.17g %d %.17g %ld %ld %.17g %.17g\n", raw, encoded, deviation, outside, gradient[0],
         allocated, before, low, high);
  return 1;
}

/* A cell that is no level's index, and options from a later release, must be refused. */
static int refuses_bad_calls(const rp_model* model) {
  double row[MOST_COLUMNS];
  double out = 0;
  for (size_t j = 0; j < MOST_COLUMNS; ++j) row[j] = 0.5;
  rp_options options = rp_default_options();
  options.reserved[3] = 1;
  rp_model* fitted = NULL;
  return rp_predict_raw(model, row, 1, rp_n_columns(model), &out, 0, NULL) == RP_INVALID_ARGUMENT &&
         rp_fit(row, row, NULL, MOST_COLUMNS, 1, 1, &options, &fitted, NULL) == RP_INVALID_ARGUMENT &&
         rp_column_name(model, rp_n_columns(model)) == NULL;
}

int main(int argc, char** argv) {
  rp_model* model = NULL;
  rp_error error = {"expected a model's path"};
  int ok = argc == 2 && load_from_memory(argv[1], &model, &error) == RP_OK;
  if (ok) print_columns(model);
  char line[1024];
  while (ok && fgets(line, sizeof line, stdin) != NULL) {
    double row[MOST_COLUMNS];
    read_row(model, line, row);
    ok = print_row(model, row, &error);
  }
  ok = ok && refuses_bad_calls(model);
  rp_free(model);
  if (!ok) fputs(error.message, stderr);
  return ok ? 0 : 1;
}
