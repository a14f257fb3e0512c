add_executable(core_tests core_tests.cpp choice_tests.cpp kriging_tests.cpp solver_tests.cpp)
ridgepursuit_use_internals(core_tests ${RIDGEPURSUIT_ARCH})
target_link_libraries(core_tests PRIVATE ridgepursuit::core Threads::Threads)

if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(fuzz_reader fuzz_reader.cpp)
  ridgepursuit_use_internals(fuzz_reader ${RIDGEPURSUIT_ARCH})
  target_link_libraries(fuzz_reader PRIVATE ridgepursuit::core -fsanitize=fuzzer)
else()
  # Compiled everywhere, so that it stays in step with the core.
  add_library(fuzz_reader OBJECT fuzz_reader.cpp)
  ridgepursuit_use_internals(fuzz_reader ${RIDGEPURSUIT_ARCH})
  target_link_libraries(fuzz_reader PRIVATE ridgepursuit::core)
endif()
