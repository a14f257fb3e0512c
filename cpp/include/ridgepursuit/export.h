#pragma once

/* Everything else is hidden, so a shared build exposes none of its Eigen code. */
#if defined(__GNUC__)
#define RIDGEPURSUIT_API __attribute__((visibility("default")))
#else
#define RIDGEPURSUIT_API
#endif
