find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(library|fuzz|bench|tools)/[^/]*$|/full_gpu_driver.cpp$")
add_library(ulpscope_test_cases OBJECT ${test_sources})
target_link_libraries(ulpscope_test_cases PUBLIC
  ulpscope_engines ulpscope_mpfr GTest::gtest_main GTest::gmock Boost::headers
  nlohmann_json::nlohmann_json)
# Compiling takes longer than running, except where millions of cases pass through the test's code.
target_compile_options(ulpscope_test_cases PRIVATE -O0)
set_source_files_properties(model/every_input.cpp reference/rational_oracle.cpp reference/basic_operations_test.cpp
  PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(same_math/functions.cpp PROPERTIES COMPILE_OPTIONS -O1
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include)
# With GNU extensions, cpp_bin_float would need libquadmath.
set_source_files_properties(reference/boost_functions.cpp PROPERTIES COMPILE_OPTIONS "-O1;-std=c++20")
ulpscope_compile_by_folder(ulpscope_test_cases)

add_program(ulpscope_tests ulpscope_test_cases ulpscope_fuzz_targets)
add_dependencies(ulpscope_tests ulpscope full_gpu_driver)
set(discovery DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  PROPERTIES ENVIRONMENT ULPSCOPE_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache TIMEOUT 900)
gtest_discover_tests(ulpscope_tests TEST_FILTER -GpuTrouble.ShortOfMemory* ${discovery})
# It takes all of the GPU's memory, so any test beside it would fail.
gtest_discover_tests(ulpscope_tests TEST_FILTER GpuTrouble.ShortOfMemory* ${discovery} RUN_SERIAL ON)

add_library(full_gpu_driver MODULE trouble/full_gpu_driver.cpp)
set_target_properties(full_gpu_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/full-gpu)

# The tests look for the program and that driver beside themselves.
add_dependencies(ulpscope_tests_portable ulpscope_portable full_gpu_driver)
add_custom_command(TARGET ulpscope_tests_portable POST_BUILD WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E copy_directory full-gpu portable/full-gpu)

# Built as a difficult caller would: as C++17, with -ffast-math, which also turns on flush-to-zero.
file(GLOB library_tests CONFIGURE_DEPENDS library/*.cpp)
add_executable(library_tests ${library_tests})
target_link_libraries(library_tests PRIVATE
  ulpscope::ulpscope ulpscope::mpfr GTest::gtest_main GTest::gmock)
target_compile_options(library_tests PRIVATE -O0 -ffast-math -Wpedantic -Wconversion)
target_link_options(library_tests PRIVATE -ffast-math)
set_target_properties(library_tests PROPERTIES CXX_STANDARD 17)
ulpscope_compile_by_folder(library_tests)
gtest_discover_tests(library_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)

# The worker is compiled at run time; building it here too puts it under the warnings and the linter.
add_library(host_worker_sample OBJECT ${PROJECT_SOURCE_DIR}/device/kernels/host_worker.cpp)
target_include_directories(host_worker_sample PRIVATE device/sample)
