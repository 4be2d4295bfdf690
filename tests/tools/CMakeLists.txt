add_executable(derive_tables derive_tables.cpp)
target_link_libraries(derive_tables PRIVATE ulpscope_engines)

add_executable(derive_same_math derive_same_math.cpp)
target_link_libraries(derive_same_math PRIVATE ulpscope_engines ulpscope_mpfr)
add_test(NAME SameMath.CoefficientsAreThoseThatTheToolDerives WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMAND sh -c "\"$0\" | cmp - include/ulpscope/same_math/coefficients.h" $<TARGET_FILE:derive_same_math>)
