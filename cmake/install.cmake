include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ridgepursuit)

configure_package_config_file(cmake/ridgepursuitConfig.cmake.in ridgepursuitConfig.cmake
                              INSTALL_DESTINATION ${config_dir})
write_basic_package_version_file(ridgepursuitConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(DIRECTORY cpp/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT ridgepursuit NAMESPACE ridgepursuit:: FILE ridgepursuitTargets.cmake DESTINATION ${config_dir})
install(FILES ${PROJECT_BINARY_DIR}/ridgepursuitConfig.cmake ${PROJECT_BINARY_DIR}/ridgepursuitConfigVersion.cmake
              LICENSE NOTICE DESTINATION ${config_dir})
