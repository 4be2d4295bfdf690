find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(Boost 1.74 REQUIRED)

# Only its headers: the package's own CMake target would bring in the shared library.
find_path(toml_include toml++/toml.h REQUIRED)
add_library(ulpscope_toml INTERFACE)
target_include_directories(ulpscope_toml SYSTEM INTERFACE ${toml_include})

# Static where there is a choice: a shared MPFR looks up its thread-local state at every call.
function(add_c_library name header)
  # Debian keeps the HDF5 that needs no MPI in a folder of its own.
  find_path(${name}_include ${header} PATH_SUFFIXES hdf5/serial REQUIRED)
  find_library(${name}_library NAMES lib${name}.a ${name} PATH_SUFFIXES hdf5/serial REQUIRED)
  add_library(ulpscope_${name} INTERFACE)
  target_include_directories(ulpscope_${name} SYSTEM INTERFACE ${${name}_include})
  target_link_libraries(ulpscope_${name} INTERFACE ${${name}_library} ${ARGN})
endfunction()

add_c_library(xxhash xxhash.h)
add_c_library(gmp gmp.h)
add_c_library(mpfr mpfr.h ulpscope_gmp)
add_c_library(z zlib.h)
add_c_library(minizip minizip/unzip.h ulpscope_z)
add_c_library(aec libaec.h)
add_c_library(sz szlib.h ulpscope_aec)
add_c_library(hdf5 hdf5.h ulpscope_sz ulpscope_z ${CMAKE_DL_LIBS})
add_c_library(matio matio.h ulpscope_hdf5)
# Only its header: the library has no static build, and is loaded when a file needs it.
find_path(netcdf_include netcdf.h REQUIRED)
add_library(ulpscope_netcdf INTERFACE)
target_include_directories(ulpscope_netcdf SYSTEM INTERFACE ${netcdf_include})
add_c_library(pcre2-8 pcre2.h)

# elfutils reads DWARF. Its static libraries call whichever decompressors it was built with.
add_c_library(elf libelf.h)
add_c_library(dw elfutils/libdwfl.h ulpscope_elf)
foreach(name bz2 lzma zstd)
  find_library(${name}_library NAMES lib${name}.a)
  if(${name}_library)
    target_link_libraries(ulpscope_elf INTERFACE ${${name}_library})
  endif()
endforeach()
target_link_libraries(ulpscope_elf INTERFACE ulpscope_z ${CMAKE_DL_LIBS})
