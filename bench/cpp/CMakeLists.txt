add_executable(harness harness.cpp)
ridgepursuit_use_internals(harness ${RIDGEPURSUIT_ARCH})
target_link_libraries(harness PRIVATE ridgepursuit::core)
