set(ridgepursuit_flags_baseline "")
set(ridgepursuit_flags_avx2 -march=x86-64-v3)
set(ridgepursuit_flags_avx512 -march=x86-64-v4)

# Settings for any target that includes the core's private headers.
function(ridgepursuit_use_internals target level)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
  # Renaming Eigen's namespace keeps the linker from merging its templates with a host's, built for another CPU.
  target_compile_definitions(${target} PRIVATE Eigen=RidgepursuitEigen EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY)
  target_compile_options(${target} PRIVATE ${ridgepursuit_flags_${level}} -fno-math-errno -fno-trapping-math)
  if(RIDGEPURSUIT_DEVELOP)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Werror)
  endif()
endfunction()

# Adds the library ridgepursuit_<level>.
function(ridgepursuit_add_core level)
  if(NOT DEFINED ridgepursuit_flags_${level})
    message(FATAL_ERROR "RIDGEPURSUIT_ARCH must be baseline, avx2 or avx512, not '${level}'")
  endif()
  set(target ridgepursuit_${level})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cpp/src/*.cpp)
  add_library(${target} ${sources})
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
                                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  ridgepursuit_use_internals(${target} ${level})
  target_link_libraries(${target} PRIVATE Threads::Threads $<$<BOOL:${RIDGEPURSUIT_OPENMP}>:OpenMP::OpenMP_CXX>)
  set_target_properties(
    ${target}
    PROPERTIES EXPORT_NAME ${level}
               POSITION_INDEPENDENT_CODE ON
               CXX_VISIBILITY_PRESET hidden
               VISIBILITY_INLINES_HIDDEN ON
               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
               UNITY_BUILD ${RIDGEPURSUIT_UNITY}
               UNITY_BUILD_BATCH_SIZE 20)
  install(TARGETS ${target} EXPORT ridgepursuit)
endfunction()
