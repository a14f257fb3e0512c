find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(RIDGEPURSUIT_LEVELS "baseline;avx2;avx512" CACHE STRING "CPU levels of the Python modules, the lowest first")
else()
  set(RIDGEPURSUIT_LEVELS baseline CACHE STRING "CPU levels of the Python modules, the lowest first")
endif()
list(GET RIDGEPURSUIT_LEVELS 0 RIDGEPURSUIT_ARCH)

# Ninja would run more compilers than there are cores, and these large units then slow each other down.
cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
set_property(GLOBAL APPEND PROPERTY JOB_POOLS compilers=${cores})
set(CMAKE_JOB_POOL_COMPILE compilers)

# The wheel carries the C++ library too.
set(CMAKE_INSTALL_LIBDIR ridgepursuit/lib)
set(CMAKE_INSTALL_INCLUDEDIR ridgepursuit/include)

# The binding sees only the public headers, so one compilation serves every level.
add_library(ridgepursuit_binding OBJECT cpp/bindings/module.cpp cpp/bindings/schema.cpp cpp/bindings/model.cpp
                                        cpp/bindings/fitting.cpp)
target_include_directories(ridgepursuit_binding PRIVATE cpp/include)
target_link_libraries(ridgepursuit_binding PRIVATE pybind11::module)
target_compile_features(ridgepursuit_binding PRIVATE cxx_std_17)
target_compile_options(ridgepursuit_binding PRIVATE -Os)
set_target_properties(ridgepursuit_binding PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
                                                      UNITY_BUILD ${RIDGEPURSUIT_UNITY})

ridgepursuit_add_cores(${RIDGEPURSUIT_LEVELS})
foreach(level IN LISTS RIDGEPURSUIT_LEVELS)
  python_add_library(module_${level} MODULE WITH_SOABI $<TARGET_OBJECTS:ridgepursuit_binding>)
  target_link_libraries(module_${level} PRIVATE ridgepursuit_${level})
  set_target_properties(module_${level} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY _${level})
  install(TARGETS module_${level} DESTINATION ridgepursuit/_${level})
endforeach()

python_add_library(_cpu MODULE WITH_SOABI cpp/bindings/cpu.cpp)
install(TARGETS _cpu DESTINATION ridgepursuit)
