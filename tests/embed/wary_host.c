/* Usage: wary_host traps | threadprivate | malloc | fork. Exits with 0 if the library left that alone. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for feenableexcept. */
#include <fenv.h>
#include <malloc.h>
#include <math.h>
#include <omp.h>
#include <ridgepursuit/ridgepursuit.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROWS = 20000, FEW_ROWS = 50, INPUTS = 3, THREADS = 2 };

static double x[ROWS][INPUTS];
static double y[ROWS];
static double out[ROWS * INPUTS];
static int own_data = 0;
#pragma omp threadprivate(own_data)

static int fit_and_use(size_t rows, int loss) {
  rp_options options = rp_default_options();
  options.threads = THREADS;
  options.loss = loss;
  options.n_terms = 2;
  rp_model* model = NULL;
  const int failed = rp_fit(x[0], y, NULL, rows, INPUTS, 1, &options, &model, NULL) ||
                     rp_gradient(model, x[0], rows, INPUTS, out, THREADS, NULL) ||
                     rp_predict_std_raw(model, x[0], rows, INPUTS, out, THREADS, NULL) ||
                     rp_predict(model, x[0], rows, INPUTS, out, THREADS, NULL);
  rp_free(model);
  return !failed && fabs(out[0] - y[0]) < 0.1;
}

/* The pool's threads start with the traps on, too. */
static int keeps_traps(void) {
  const int traps = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;
#pragma omp parallel num_threads(THREADS)
  feenableexcept(traps);
  for (int loss = RP_SQUARED_ERROR; loss < RP_LOG_LOSS; ++loss) {
    if (!fit_and_use(FEW_ROWS, loss) || !fit_and_use(ROWS, loss)) return 0;
  }
  return fegetexcept() == traps && fetestexcept(traps) == 0;
}

static int child_succeeds(int fits) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(fits && !fit_and_use(ROWS, RP_SQUARED_ERROR));
  }
  int status = 1;
  return waitpid(child, &status, 0) == child && status == 0;
}

static int keeps_threadprivate_data(void) {
#pragma omp parallel num_threads(THREADS)
  own_data = 1;
  if (!fit_and_use(ROWS, RP_SQUARED_ERROR) || !child_succeeds(0)) return 0;
  int kept = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : kept)
  kept += own_data;
  return kept == THREADS;
}

/* glibc maps a large block by itself, and so returns it at once, until it has seen a larger one freed. */
static int keeps_malloc_settings(void) {
  if (!fit_and_use(FEW_ROWS, RP_SQUARED_ERROR)) return 0;
  const size_t before = mallinfo2().hblks;
  void* volatile block = malloc((size_t)8 << 20U);
  const int is_mapped = mallinfo2().hblks == before + 1;
  free(block);
  return is_mapped;
}

int main(int argc, char** argv) {
  for (int i = 0; i < ROWS; ++i) {
    for (int j = 0; j < INPUTS; ++j) x[i][j] = sin((i + 1.0) * (j + 1.3) * (j + 1.3));
    y[i] = 2 + tanh(x[i][0] + x[i][1]);
  }
  if (argc != 2) return 2;
  if (strcmp(argv[1], "traps") == 0) return !keeps_traps();
  if (strcmp(argv[1], "threadprivate") == 0) return !keeps_threadprivate_data();
  if (strcmp(argv[1], "malloc") == 0) return !keeps_malloc_settings();
  return !(strcmp(argv[1], "fork") == 0 && fit_and_use(ROWS, RP_SQUARED_ERROR) && child_succeeds(1));
}
