ULPSCOPE_KERNEL(kernel_two_sum_f32_nearest, f32, f32, 2, op_two_sum)
ULPSCOPE_KERNEL(kernel_exp_f64_nearest, f64, f64, 1, result = exp(a))
ULPSCOPE_PRODUCT(kernel_dot_f32_nearest, dot_kernel)
