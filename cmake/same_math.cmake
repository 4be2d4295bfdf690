# The same math functions: an archive to link, a module to preload, and the flags that go with them.
set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

add_library(ulpscope_same_math_code OBJECT EXCLUDE_FROM_ALL device/kernels/same_math_library.cpp)
target_include_directories(ulpscope_same_math_code PRIVATE ${headers})
# It must link into any program. A parent's flags reach it too, but ours come later and so they win.
target_compile_options(ulpscope_same_math_code PRIVATE -O2 -fno-fast-math -fno-exceptions
  -fno-builtin -ffunction-sections -fno-lto -fno-sanitize=all)
set_target_properties(ulpscope_same_math_code PROPERTIES POSITION_INDEPENDENT_CODE ON)
set(same_math_code $<TARGET_OBJECTS:ulpscope_same_math_code>)

add_library(ulpscope_same_math STATIC ${same_math_code})
add_library(ulpscope::same_math ALIAS ulpscope_same_math)
target_include_directories(ulpscope_same_math INTERFACE ${headers})
set_target_properties(ulpscope_same_math PROPERTIES EXPORT_NAME same_math)

# Compilers must leave these calls alone. The header lists the functions, as X(exp, Exp).
file(STRINGS ${PROJECT_SOURCE_DIR}/include/ulpscope/same_math.h lists REGEX "X\\([a-z]")
string(REGEX MATCHALL "X\\([a-z0-9]+" names "${lists}")
list(TRANSFORM names REPLACE "X\\(" "")
set(no_builtin -fno-builtin-lgamma_r -fno-builtin-lgammaf_r)
foreach(name sincos ${names})
  list(APPEND no_builtin -fno-builtin-${name} -fno-builtin-${name}f)
endforeach()
list(JOIN no_builtin " " no_builtin_words)
list(JOIN no_builtin "," no_builtin_for_nvcc)
set(same_math_c "-ffp-contract=off ${no_builtin_words} -include ulpscope/use_same_math.h")
set(same_math_fortran -ffp-contract=off)
set(same_math_cuda
  "--fmad=false -Xcompiler=-ffp-contract=off,${no_builtin_for_nvcc} -include ulpscope/use_same_math.h")

target_compile_options(ulpscope_same_math INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:${same_math_c}>"
  "$<$<COMPILE_LANGUAGE:Fortran>:${same_math_fortran}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:SHELL:${same_math_cuda}>")
# With this, the archive's functions win even where the C library comes first.
target_link_options(ulpscope_same_math INTERFACE $<HOST_LINK:LINKER:--undefined=ulpscope_same_math>)
target_link_libraries(ulpscope_same_math INTERFACE m)

add_library(ulpscope_same_math_preload MODULE ${same_math_code})
target_link_libraries(ulpscope_same_math_preload PRIVATE m)
target_link_options(ulpscope_same_math_preload PRIVATE LINKER:--as-needed)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT ULPSCOPE_INSTALL)
  set_target_properties(ulpscope_same_math ulpscope_same_math_preload PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# For calling ulpscope::same::exp and the others by name, with nothing replaced.
add_library(ulpscope_headers INTERFACE)
add_library(ulpscope::headers ALIAS ulpscope_headers)
target_include_directories(ulpscope_headers INTERFACE ${headers})
set_target_properties(ulpscope_headers PROPERTIES EXPORT_NAME headers)
