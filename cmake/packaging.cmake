# `cmake --install`, and the packages that `cpack` makes of what it installs.
include(CMakePackageConfigHelpers)

# In the order in which they are linked. With the client library among them, an app needs nothing
# from MYSQL_ROOT.
set(layers library apps actors connectors state messages)
list(TRANSFORM layers PREPEND tailrace_)
list(TRANSFORM layers REPLACE "(.+)" "lib\\1.a" OUTPUT_VARIABLE archives)
add_custom_target(installable DEPENDS tailrace ${layers})
install(CODE "if(NOT EXISTS \"$<TARGET_FILE:tailrace_library>\")
  message(FATAL_ERROR \"First run: cmake --build ${PROJECT_BINARY_DIR} --target installable\")
endif()")

install(TARGETS tailrace DESTINATION bin)
install(TARGETS ${layers} DESTINATION lib/tailrace)
foreach(library IN ITEMS ${mysqlclient_ARCHIVE} ${rocksdb_LIBRARY})
  if(library MATCHES "[^/]+\\.a$")
    install(FILES ${library} DESTINATION lib/tailrace)
    list(APPEND archives ${CMAKE_MATCH_0})
  endif()
endforeach()
install(DIRECTORY apps/library/include/ DESTINATION include)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/tailrace)
install(DIRECTORY docs apps/examples DESTINATION share/doc/tailrace)

set(made "${PROJECT_BINARY_DIR}/installed")
configure_package_config_file(cmake/tailrace-config.cmake.in ${made}/tailrace-config.cmake
  INSTALL_DESTINATION lib/cmake/tailrace)
write_basic_package_version_file(${made}/tailrace-config-version.cmake
  COMPATIBILITY SameMinorVersion)
install(CODE "set(program \"$<TARGET_FILE:tailrace>\")
  set(objdump \"${CMAKE_OBJDUMP}\")
  set(made \"${made}\")")
install(SCRIPT cmake/ask_program.cmake)
install(FILES ${made}/tailrace-config.cmake ${made}/tailrace-config-version.cmake
  ${made}/tailrace-libraries.cmake DESTINATION lib/cmake/tailrace)
install(FILES ${made}/bash DESTINATION share/bash-completion/completions RENAME tailrace)
install(FILES ${made}/zsh DESTINATION share/zsh/vendor-completions RENAME _tailrace)
install(FILES ${made}/fish DESTINATION share/fish/vendor_completions.d RENAME tailrace.fish)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "tailrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The tailrace developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "keeps other systems in step with MySQL")
set(CPACK_PACKAGE_DESCRIPTION "Runs Flink SQL jobs and Flink CDC pipelines, in one process or as a
cluster. It includes the C++ library for dataflow apps.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The program's header does not show these: it loads them on first use.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, libarchive13, libcurl4, librdkafka1, tzdata")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, libcaf-dev")
include(CPack)
