# The tests replay the corpus through every target, built like any other code.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
add_library(ulpscope_fuzz_targets OBJECT ${fuzz_sources})
target_link_libraries(ulpscope_fuzz_targets PUBLIC ulpscope_engines)
target_compile_options(ulpscope_fuzz_targets PRIVATE -O0)
ulpscope_compile_by_folder(ulpscope_fuzz_targets)

# add_fuzzer(NAME GLOB...) makes fuzz_NAME of NAME_fuzzer.cpp. Only the sources that the globs name
# are instrumented; all else comes from the ordinary libraries.
function(add_fuzzer name)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB instrumented CONFIGURE_DEPENDS ${ARGN})
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}_fuzzer.cpp harness.cpp ${instrumented})
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(fuzz_${name} PRIVATE ${sanitizers} -O1 -gline-tables-only -w)
  target_compile_definitions(fuzz_${name} PRIVATE _GLIBCXX_ASSERTIONS)
  # The instrumented definitions come first, and so they are the ones that are used.
  target_link_options(fuzz_${name} PRIVATE ${sanitizers} LINKER:--allow-multiple-definition)
  target_link_libraries(fuzz_${name} PRIVATE ulpscope_engines ulpscope_hdf5 ulpscope_netcdf
    ulpscope_toml)
  set_target_properties(fuzz_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with-clang
    CXX_LINKER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with-clang)
endfunction()

add_fuzzer(binary_file src/arrays/*.cpp)
add_fuzzer(expression src/program/expression/*.cpp)
add_fuzzer(record src/output/json*.cpp src/commands/check/record/record_json.cpp
  src/commands/diff/record/record_json.cpp src/commands/sweep/record/record_json.cpp
  src/commands/atlas/record_json.cpp src/commands/report/saved_run.cpp)
add_fuzzer(text_file src/arrays/text/*.cpp src/arrays/layout.cpp)
add_fuzzer(vector_file vectors/*_file.cpp vectors/file_name.cpp vectors/text_rows.cpp)
add_fuzzer(fpcore src/program/fpcore/*.cpp)
add_fuzzer(excerpt src/program/source/c_tokens.cpp src/program/source/excerpting.cpp)
add_fuzzer(checkpoint src/commands/sweep/checkpoint.cpp src/commands/sweep/record/record_json.cpp)
add_fuzzer(config src/commands/audit/config.cpp src/targets/config_file.cpp src/targets/named_targets.cpp)
add_fuzzer(llvm_ir src/program/ir/*.cpp)
add_fuzzer(ptx device/ptx/tokens.cpp device/ptx/parser.cpp device/ptx/program.cpp
  device/ptx/symbols.cpp device/ptx/builder.cpp device/ptx/lowering.cpp device/ptx/flow.cpp
  device/ptx/simplify.cpp device/ptx/identities.cpp device/ptx/sums.cpp device/ptx/contraction.cpp
  device/ptx/unrolling.cpp device/ptx/machine.cpp device/ptx/memory.cpp device/ptx/machine_run.cpp
  device/ptx/operand_reader.cpp device/ptx/collectives.cpp device/ptx/matrix_instructions.cpp
  device/ptx/lane_scheduler.cpp device/ptx/uncertainty.cpp device/ptx/binding.cpp
  device/ptx/heap.cpp device/ptx/locals.cpp device/ptx/library_calls.cpp device/ptx/temporaries.cpp)
