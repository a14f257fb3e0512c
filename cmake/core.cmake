set(ridgepursuit_flags_baseline "")
set(ridgepursuit_flags_avx2 -march=x86-64-v3)
set(ridgepursuit_flags_avx512 -march=x86-64-v4)

# The kernels pass over many rows, and are compiled for each CPU level. All levels share the other sources.
set(ridgepursuit_kernels
    base/linalg.cpp
    base/sort.cpp
    base/thin_products.cpp
    model/band_kernel.cpp
    model/block_functions.cpp
    model/local_systems.cpp
    model/mother.cpp
    model/neighbor_index.cpp
    model/shape.cpp
    model/term.cpp
    objective/loss.cpp
    optimise/gram.cpp
    optimise/jacobian_writer.cpp
    propose/rough_trigonometry.cpp)
list(TRANSFORM ridgepursuit_kernels PREPEND ${PROJECT_SOURCE_DIR}/cpp/src/)

# Settings for any target that includes the core's private headers.
function(ridgepursuit_use_internals target level)
  if(NOT DEFINED ridgepursuit_flags_${level})
    message(FATAL_ERROR "A CPU level must be baseline, avx2 or avx512, not '${level}'")
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
  # Renaming Eigen's namespace keeps the linker from merging its templates with a host's, built for another CPU.
  # One alignment for all levels lets their code exchange matrices.
  target_compile_definitions(${target} PRIVATE Eigen=RidgepursuitEigen EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY
                                               EIGEN_MAX_ALIGN_BYTES=64 EIGEN_MAX_STATIC_ALIGN_BYTES=64)
  target_compile_options(${target} PRIVATE ${ridgepursuit_flags_${level}} -fno-math-errno -fno-trapping-math)
  if(RIDGEPURSUIT_DEVELOP)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Werror)
  endif()
endfunction()

function(ridgepursuit_compile_as_core target level)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  ridgepursuit_use_internals(${target} ${level})
  target_link_libraries(${target} PRIVATE Threads::Threads $<$<BOOL:${RIDGEPURSUIT_OPENMP}>:OpenMP::OpenMP_CXX>)
  set_target_properties(
    ${target}
    PROPERTIES POSITION_INDEPENDENT_CODE ON
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON
               UNITY_BUILD ${RIDGEPURSUIT_UNITY}
               UNITY_BUILD_BATCH_SIZE 20)
  if(NOT RIDGEPURSUIT_UNITY)
    target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src/base/linalg.hpp)
  endif()
endfunction()

# Lists the fields of the policy headers, so that the environment can set each.
function(ridgepursuit_allow_tuning target)
  file(GLOB_RECURSE headers ${PROJECT_SOURCE_DIR}/cpp/src/*policy.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  set(thresholds "")
  foreach(header IN LISTS headers)
    file(READ ${header} text)
    string(REGEX MATCHALL "\n  (double|Index|int|std::vector<double>) [a-z_]+" fields "${text}")
    list(TRANSFORM fields REPLACE ".* ([a-z_]+)$" "THRESHOLD(\\1)\n")
    string(APPEND thresholds ${fields})
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/thresholds.inc CONTENT "${thresholds}")
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_compile_definitions(${target} PRIVATE RIDGEPURSUIT_TUNING)
endfunction()

# Adds the library ridgepursuit_<level> for each level given, the lowest first.
function(ridgepursuit_add_cores lowest)
  file(GLOB_RECURSE shared CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/src/*.cpp)
  list(REMOVE_ITEM shared ${ridgepursuit_kernels})
  add_library(ridgepursuit_shared OBJECT ${shared})
  ridgepursuit_compile_as_core(ridgepursuit_shared ${lowest})
  # Quicker to compile than -O3.
  target_compile_options(ridgepursuit_shared PRIVATE "$<$<CONFIG:Release>:-O2>"
                         "$<$<AND:$<CONFIG:Release>,$<CXX_COMPILER_ID:GNU>>:-ftree-vectorize;-funswitch-loops>")
  if(RIDGEPURSUIT_TUNING OR RIDGEPURSUIT_DEVELOP)
    ridgepursuit_allow_tuning(ridgepursuit_shared)
  endif()
  foreach(level ${lowest} ${ARGN})
    set(target ridgepursuit_${level})
    add_library(${target} ${ridgepursuit_kernels} $<TARGET_OBJECTS:ridgepursuit_shared>)
    ridgepursuit_compile_as_core(${target} ${level})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${level} SOVERSION
                                                                    ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    install(TARGETS ${target} EXPORT ridgepursuit)
  endforeach()
endfunction()
