# ulpscope_engines is all of the program but main. Most of a build's time goes into optimising, so
# each source gets as much of that as its running time repays.

ulpscope_sources(unplaced support vectors device src)
list(FILTER unplaced EXCLUDE REGEX "/device/kernels/[^/]*$|/device/trace/injected/|/src/api/[^/]*$|/src/cli/main.cpp$")

# A template's code is in many objects, and the linker keeps the first copy. So the archive lists the
# most optimised objects first, and is linked whole.
add_library(ulpscope_archive STATIC $<TARGET_OBJECTS:ulpscope_reference>)
set_target_properties(ulpscope_archive PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(ulpscope_archive PRIVATE ${PROJECT_SOURCE_DIR})
embed_sources(ulpscope_archive device/kernels embedded_sources)
embed_sources(ulpscope_archive include/ulpscope public_headers)
embed_sources(ulpscope_archive src/output/assets page_assets)

set(hidden_libraries Boost::headers CLI11::CLI11 nlohmann_json::nlohmann_json ulpscope_mpfr
  ulpscope_toml ulpscope_dw ulpscope_hdf5 ulpscope_minizip ulpscope_pcre2-8 ulpscope_xxhash
  ulpscope_matio ulpscope_netcdf ${CMAKE_DL_LIBS})
target_link_libraries(ulpscope_archive PUBLIC fmt::fmt Threads::Threads PRIVATE ${hidden_libraries})

add_library(ulpscope_engines INTERFACE)
target_include_directories(ulpscope_engines INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(ulpscope_engines INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,ulpscope_archive>)

# add_tier(NAME OPTIONS option... PATHS path...) takes those sources that no earlier tier has taken.
function(add_tier name)
  cmake_parse_arguments(tier "" "" "OPTIONS;PATHS" ${ARGN})
  ulpscope_sources(named ${tier_PATHS})
  set(sources ${unplaced})
  list(REMOVE_ITEM unplaced ${named})
  list(REMOVE_ITEM sources ${unplaced})
  set(unplaced ${unplaced} PARENT_SCOPE)
  add_library(ulpscope_${name} OBJECT ${sources})
  target_include_directories(ulpscope_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(ulpscope_${name} PRIVATE fmt::fmt Threads::Threads ${hidden_libraries})
  target_compile_options(ulpscope_${name} PRIVATE "$<$<CONFIG:Release>:${tier_OPTIONS}>")
  target_compile_definitions(ulpscope_${name} PRIVATE
    ULPSCOPE_VERSION="${PROJECT_VERSION}" ULPSCOPE_RELEASE_DATE="${release_date}")
  # The Python package links the same objects as the program.
  set_target_properties(ulpscope_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(ulpscope_${name} PRIVATE -fno-semantic-interposition)
  ulpscope_compile_by_folder(ulpscope_${name})
  target_sources(ulpscope_archive PRIVATE $<TARGET_OBJECTS:ulpscope_${name}>)
endfunction()

# Loops over the threads of a modelled GPU.
add_tier(lanes OPTIONS -O3 -fno-math-errno -fno-trapping-math PATHS
  device/ptx/integer_instructions.cpp device/ptx/float_instructions.cpp device/ptx/conversions.cpp
  device/ptx/machine_run.cpp device/ptx/lane_scheduler.cpp device/ptx/memory.cpp
  device/ptx/uncertainty.cpp device/ptx/instructions.cpp)

# Loops that must be vectorised.
add_tier(vectorised OPTIONS -O3 PATHS
  device/launch.cpp src/commands/sweep/host_filter.cpp src/commands/diff/segment.cpp
  src/arrays/conversion.cpp)

# Code that runs for each case, value, block or instruction.
set(in_sweep agreement.cpp census.cpp enclosed_formula.cpp enclosure_rules.cpp filter.cpp
  input_space.cpp maxima.cpp profile.cpp scanner.cpp swept_function.cpp verdicts.cpp)
list(TRANSFORM in_sweep PREPEND src/commands/sweep/)
set(in_audit builds/answers.cpp builds/build.cpp builds/gap.cpp search/batch_comparison.cpp
  search/drawing.cpp routine/launch_inputs.cpp routine/measuring.cpp routine/trial.cpp)
list(TRANSFORM in_audit PREPEND src/commands/audit/)
add_tier(hot OPTIONS -O2 PATHS
  vectors device/model device/module.cpp device/worker.cpp device/host/cpu_loads.cpp src/judge
  src/program/ir src/program/replay src/program/routine/run src/program/source/domain.cpp src/arrays/text
  src/output/json.cpp src/output/json_value.cpp src/commands/diff/against_reference.cpp
  src/commands/diff/assessment src/commands/diff/complex_limit.cpp
  src/commands/diff/errors_by_size.cpp
  src/commands/vectors/write_vectors.cpp ${in_sweep} ${in_audit})
set_source_files_properties(device/host/cpu_loads.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# These two read the installed headers, and so are compiled apart from their folder.
set_source_files_properties(device/same_math.cpp device/canary.cpp PROPERTIES
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)

# All else. It takes no longer to compile like this than with no optimisation.
add_tier(ordinary OPTIONS -Og PATHS support device src)

# The program holds the compiled library of same-math, which would take seconds to compile again.
embed_binary(ulpscope_archive ulpscope_same_math_code ${same_math_code}
  ulpscope::same_math::library_object)
