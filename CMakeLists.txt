# The wheel's compiled part: a `csim` library for each core and preset.
cmake_minimum_required(VERSION 3.18)
project(falcon_hls LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 14)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
# Without hidden symbols, the loader would merge the static memories of the two presets.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

foreach(core keygen expand_sk sign_tree verify sign_dyn presign sign_online verify_online)
  foreach(preset default small)
    set(library ${core}-${preset})
    add_library(${library} MODULE host/falcon_hls/hardware/backends/csim_entry.cpp hls/${core}/${core}.cpp)
    set_target_properties(${library} PROPERTIES PREFIX "" SUFFIX ".so")
    target_include_directories(${library} PRIVATE hls)
    target_compile_definitions(${library} PRIVATE
      FALCON_CORE=${core} FALCON_CORE_HEADER="${core}/${core}.hpp")
    install(TARGETS ${library} DESTINATION falcon_hls/lib)
  endforeach()
  target_compile_definitions(${core}-small PRIVATE FALCON_PRESET_SMALL)
endforeach()
