# The C libraries: falcon_hls::driver, and falcon_hls::nist with NIST's API over it.
cmake_minimum_required(VERSION 3.19)
project(falcon_hls_driver VERSION 0.1.0 LANGUAGES C)
include(GNUInstallDirs)
find_package(Threads REQUIRED)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/falcon_hls)

add_library(falcon_hls STATIC
  falcon_hls.c falcon_hls_batch.c platforms/falcon_hls_csim.c platforms/falcon_hls_linux.c)
target_include_directories(falcon_hls PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/platforms>
  $<INSTALL_INTERFACE:${headers}>)
target_link_libraries(falcon_hls PUBLIC ${CMAKE_DL_LIBS})
set_target_properties(falcon_hls PROPERTIES EXPORT_NAME driver POSITION_INDEPENDENT_CODE ON)

# Shared, so that it can find the cores' C simulation beside itself.
add_library(falcon_hls_nist SHARED nist/api.c nist/device.c nist/randombytes.c)
target_include_directories(falcon_hls_nist PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/nist> $<INSTALL_INTERFACE:${headers}>)
target_link_libraries(falcon_hls_nist PRIVATE falcon_hls Threads::Threads)
set_target_properties(falcon_hls_nist PROPERTIES EXPORT_NAME nist SOVERSION 0)

set_target_properties(falcon_hls falcon_hls_nist PROPERTIES C_STANDARD 99)
add_library(falcon_hls::driver ALIAS falcon_hls)
add_library(falcon_hls::nist ALIAS falcon_hls_nist)

install(TARGETS falcon_hls falcon_hls_nist EXPORT falcon_hls)
install(EXPORT falcon_hls NAMESPACE falcon_hls:: FILE falcon_hls-config.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/falcon_hls)
install(FILES falcon_hls.h platforms/falcon_hls_csim.h platforms/falcon_hls_linux.h
  nist/api.h nist/falcon_hls_nist.h nist/randombytes.h DESTINATION ${headers})

# The paths are relative to the file, so that they hold for `cmake --install --prefix` too.
function(install_pkg_config name description libraries)
  file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(library.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
install_pkg_config(falcon-hls "The C driver of the Falcon HLS cores" "-lfalcon_hls -ldl")
install_pkg_config(falcon-hls-nist "NIST's signature API on the Falcon HLS cores"
  "-Wl,-rpath,\${libdir} -lfalcon_hls_nist")
