# A user's project, for scripts/test-install.
cmake_minimum_required(VERSION 3.25)
project(same_math_user LANGUAGES C Fortran)
find_package(ulpscope 1.0 REQUIRED COMPONENTS same_math)

add_executable(in_c main.c)
add_executable(in_fortran main.f90)
target_link_libraries(in_c PRIVATE m ulpscope::same_math)
target_link_libraries(in_fortran PRIVATE ulpscope::same_math)
