# The wheel's compiled part: a `csim` library for each core and preset.
cmake_minimum_required(VERSION 3.19)
project(falcon_hls LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 14)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE -O2)
# Without hidden symbols, the loader would merge the static memories of the two presets.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(COMMAND ${Python_EXECUTABLE} -I ${PROJECT_SOURCE_DIR}/host/falcon_hls/spec/cores.py
  OUTPUT_VARIABLE cores OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(cores)

foreach(core ${cores})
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
