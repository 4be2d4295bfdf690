#pragma once

#include <array>
#include <string_view>

namespace ulpscope {

struct Operator {
  std::string_view symbol;
  std::string_view operation;
  int precedence;
};

inline constexpr int sign_precedence = 5;

// A symbol comes before any other that it begins with.
inline constexpr std::array<Operator, 10> binary_operators{{{"==", "equal", 1},
                                                            {"!=", "not_equal", 1},
                                                            {"<=", "less_equal", 2},
                                                            {">=", "greater_equal", 2},
                                                            {"<", "less", 2},
                                                            {">", "greater", 2},
                                                            {"+", "add", 3},
                                                            {"-", "sub", 3},
                                                            {"*", "mul", 4},
                                                            {"/", "div", 4}}};

}  // namespace ulpscope
