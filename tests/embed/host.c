/* Usage: c_host MODEL_TO_LOAD MODEL_TO_SAVE. Prints each row of x, both models' predictions, and a
 * derivative. */
#include <math.h>
#include <ridgepursuit/ridgepursuit.h>
#include <stdio.h>

enum { ROWS = 200, INPUTS = 3 };

static int give_up(void* context) { return context == NULL; }

/* Each kind of failure must come back as its status. */
static int reports_failures(double* x, const double* y) {
  rp_model* model = NULL;
  rp_error error;
  rp_options options = rp_default_options();
  options.cancel = give_up;
  int ok = rp_fit(x, y, NULL, ROWS, INPUTS, 1, &options, &model, &error) == RP_CANCELLED;
  options.loss = 99;
  ok = ok && rp_fit(x, y, NULL, ROWS, INPUTS, 1, &options, &model, NULL) == RP_INVALID_ARGUMENT;
  ok = ok && rp_load("no such file", &model, &error) == RP_FILE_ERROR && error.message[0] != '\0';
  ok = ok && rp_predict(NULL, x, ROWS, INPUTS, x, 0, &error) == RP_INVALID_ARGUMENT;
  x[0] = NAN;
  return ok && rp_fit(x, y, NULL, ROWS, INPUTS, 1, NULL, &model, &error) == RP_INVALID_ARGUMENT &&
         model == NULL;
}

int main(int argc, char** argv) {
  static double x[ROWS][INPUTS];
  static double y[ROWS];
  static double out[2][ROWS];
  static double gradient[ROWS][INPUTS];
  for (int i = 0; i < ROWS; ++i) {
    for (int j = 0; j < INPUTS; ++j) x[i][j] = sin((i + 1.0) * (j + 1.3) * (j + 1.3));
    y[i] = tanh(x[i][0] + x[i][1]);
  }
  rp_model* loaded = NULL;
  rp_model* fitted = NULL;
  rp_error error = {"expected two paths"};
  const int failed = argc != 3 || rp_load(argv[1], &loaded, &error) ||
                     rp_fit(x[0], y, NULL, ROWS, INPUTS, 1, NULL, &fitted, &error) ||
                     rp_save(fitted, argv[2], &error) ||
                     rp_predict(loaded, x[0], ROWS, INPUTS, out[0], 0, &error) ||
                     rp_predict(fitted, x[0], ROWS, INPUTS, out[1], 0, &error) ||
                     rp_gradient(loaded, x[0], ROWS, INPUTS, gradient[0], 0, &error);
  rp_free(loaded);
  rp_free(fitted);
  if (failed) {
    fputs(error.message, stderr);
    return 1;
  }
  for (int i = 0; i < ROWS; ++i) {
    printf("%.17g %.17g %.17g %.17g %.17g %.17g\n", x[i][0], x[i][1], x[i][2], out[0][i], out[1][i],
           gradient[i][0]);
  }
  return reports_failures(x[0], y) ? 0 : 2;
}
