# A project that tests its own function with ulpscope's library, which it gets in one of two ways:
#   cmake -B build -DCMAKE_PREFIX_PATH=WHERE_ULPSCOPE_IS_INSTALLED
#   cmake -B build -DULPSCOPE_URL=ITS_GIT_URL [-DULPSCOPE_TAG=COMMIT]
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(ULPSCOPE_URL)
  set(ULPSCOPE_TAG main CACHE STRING "The branch, tag or commit to fetch")
  include(FetchContent)
  FetchContent_Declare(ulpscope GIT_REPOSITORY ${ULPSCOPE_URL} GIT_TAG ${ULPSCOPE_TAG})
  FetchContent_MakeAvailable(ulpscope)
else()
  find_package(ulpscope 1.0 REQUIRED)
endif()
find_package(GTest 1.11 REQUIRED)

add_executable(exp_test exp_test.cpp)
target_link_libraries(exp_test PRIVATE ulpscope::ulpscope GTest::gmock GTest::gtest_main)

enable_testing()
add_test(NAME exp_test COMMAND exp_test)
