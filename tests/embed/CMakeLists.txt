# Host programs that use the library as an embedder would: installed, or from the source tree in RIDGEPURSUIT_SOURCE.
cmake_minimum_required(VERSION 3.18)
project(hosts LANGUAGES C CXX)

if(RIDGEPURSUIT_SOURCE)
  add_subdirectory(${RIDGEPURSUIT_SOURCE} ridgepursuit)
else()
  find_package(ridgepursuit 0.1 REQUIRED)
endif()
find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

add_executable(c_host host.c)
target_link_libraries(c_host PRIVATE ridgepursuit::core m)

add_executable(raw_host raw_host.c)
target_link_libraries(raw_host PRIVATE ridgepursuit::core m)

find_package(OpenMP REQUIRED COMPONENTS C)
add_executable(wary_host wary_host.c)
target_link_libraries(wary_host PRIVATE ridgepursuit::core OpenMP::OpenMP_C m)

add_executable(cpp_host host.cpp)
target_link_libraries(cpp_host PRIVATE ridgepursuit::core)

# Its own Eigen is built for this very CPU, whatever the core was built for.
add_executable(eigen_host eigen_host.cpp)
target_compile_options(eigen_host PRIVATE -march=native)
target_link_libraries(eigen_host PRIVATE ridgepursuit::core Eigen3::Eigen)
