
// What follows only calls the function. The inputs are bit patterns, so that no compiler folds
// them.
#ifdef __CUDACC__
__global__ void ulpscope_kernel(const ulpscope_word* in, ulpscope_word* out) {
  ulpscope_user_case(1, in, out);
}

static void ulpscope_run(const ulpscope_word* in, ulpscope_word* out) {
  ulpscope_word* shared = 0;
  if (cudaMallocManaged(&shared, (ulpscope_operands + ulpscope_results) * sizeof *in) !=
      cudaSuccess) {
    fprintf(stderr, "There is no GPU to run on.\n");
    exit(2);
  }
  memcpy(shared, in, ulpscope_operands * sizeof *in);
  ulpscope_kernel<<<1, 1>>>(shared, shared + ulpscope_operands);
  if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
    fprintf(stderr, "The kernel failed.\n");
    exit(2);
  }
  memcpy(out, shared + ulpscope_operands, ulpscope_results * sizeof *out);
  cudaFree(shared);
}
#else
static void ulpscope_run(const ulpscope_word* in, ulpscope_word* out) {
  ULPSCOPE_APART(ulpscope_user_case)(1, in, out);
}
#endif

int main(void) {
#if defined(ULPSCOPE_FLUSH_SUBNORMALS) || defined(ULPSCOPE_KEEP_SUBNORMALS)
  set_flushing();
#endif
  for (unsigned i = 0; i < sizeof ulpscope_cases / sizeof *ulpscope_cases; ++i) {
    ulpscope_word out[ulpscope_results];
    ulpscope_run(ulpscope_cases[i].in, out);
    const ulpscope_word* result = out + ulpscope_cases[i].output;
    const int digits = ulpscope_cases[i].digits;
    printf("case %u: %s = 0x", i + 1, ulpscope_cases[i].name);
    if (digits > 16) {
      printf("%0*llx", digits - 16, result[1]);
    }
    printf("%0*llx\n", digits > 16 ? 16 : digits, result[0]);
  }
  return 0;
}
