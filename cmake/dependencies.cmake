find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED COMPONENTS json)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# Imports a library that ships no usable CMake package as the target `deps::<name>`.
function(tailrace_import name)
  cmake_parse_arguments(arg "" "HEADER" "NAMES;HINTS;SUFFIXES;LINKS" ${ARGN})
  find_path(${name}_INCLUDE_DIR ${arg_HEADER} REQUIRED
            HINTS ${arg_HINTS} PATH_SUFFIXES ${arg_SUFFIXES})
  find_library(${name}_LIBRARY NAMES ${arg_NAMES} REQUIRED HINTS ${arg_HINTS} PATH_SUFFIXES lib)
  add_library(deps::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(deps::${name} PROPERTIES
    IMPORTED_LOCATION "${${name}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}"
    INTERFACE_LINK_LIBRARIES "${arg_LINKS}")
endfunction()

tailrace_import(caf HEADER caf/all.hpp NAMES caf_core LINKS Threads::Threads)
tailrace_import(caf_io HEADER caf/io/all.hpp NAMES caf_io)
tailrace_import(caf_openssl HEADER caf/openssl/all.hpp NAMES caf_openssl)
tailrace_import(xxhash HEADER xxhash.h NAMES xxhash)
tailrace_import(lz4 HEADER lz4.h NAMES lz4)
tailrace_import(cctz HEADER cctz/time_zone.h NAMES cctz)
tailrace_import(prometheus HEADER prometheus/text_serializer.h NAMES prometheus-cpp-core)
tailrace_import(deflate HEADER libdeflate.h NAMES deflate)

# Binding the symbols of the shared library takes a sixth of a short run, and 3 MB. The sanitizers
# need that one, though, to tell its uninstrumented code from ours.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  tailrace_import(rocksdb HEADER rocksdb/db.h NAMES rocksdb)
else()
  tailrace_import(rocksdb HEADER rocksdb/db.h NAMES librocksdb.a rocksdb
    LINKS snappy bz2 deps::lz4 ZLIB::ZLIB PkgConfig::zstd Threads::Threads)
endif()

# The static library is preferred, so that the binary needs nothing from MYSQL_ROOT at run time.
set(MYSQL_ROOT "" CACHE PATH "Prefix of Oracle's libmysqlclient; empty for a system copy")
tailrace_import(mysqlclient HEADER mysql.h NAMES libmysqlclient.a mysqlclient
  HINTS ${MYSQL_ROOT} SUFFIXES include/mysql mysql
  LINKS OpenSSL::SSL OpenSSL::Crypto ZLIB::ZLIB PkgConfig::zstd resolv Threads::Threads)

# For a connection that verifies nothing, libmysqlclient has OpenSSL parse the system's whole bundle
# of authorities: 25 ms each time. The hashed folder has the same ones and is read on demand, so a
# copy of the archive calls for that instead. An app's other libraries are not affected.
if(mysqlclient_LIBRARY MATCHES "\\.a$")
  set(mysqlclient_ARCHIVE "${PROJECT_BINARY_DIR}/libmysqlclient.a")
  if(NOT mysqlclient_LIBRARY STREQUAL mysqlclient_COPIED OR
     "${mysqlclient_LIBRARY}" IS_NEWER_THAN "${mysqlclient_ARCHIVE}")
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND "${CMAKE_OBJCOPY}"
      --redefine-sym SSL_CTX_set_default_verify_paths=SSL_CTX_set_default_verify_dir
      "${mysqlclient_LIBRARY}" "${mysqlclient_ARCHIVE}")
    set(mysqlclient_COPIED "${mysqlclient_LIBRARY}" CACHE INTERNAL "")
  endif()
  set_target_properties(deps::mysqlclient PROPERTIES IMPORTED_LOCATION "${mysqlclient_ARCHIVE}")
endif()
