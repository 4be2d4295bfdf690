// The softmax of each row, with a block for each row and on the CPU.
#include <cmath>

// Combines one value from each thread of the block, in a tree.
template <class Combine>
__device__ float over_block(float value, Combine combine) {
  __shared__ float parts[128];
  __syncthreads();
  parts[threadIdx.x] = value;
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      parts[threadIdx.x] = combine(parts[threadIdx.x], parts[threadIdx.x + half]);
    }
  }
  __syncthreads();
  return parts[0];
}

__global__ void softmax(const float* x, float* y, int rows, int width) {
  x += blockIdx.x * width;
  y += blockIdx.x * width;
  float largest = -INFINITY;
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    largest = fmaxf(largest, x[i]);
  }
  largest = over_block(largest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    y[i] = expf(x[i] - largest);
    sum += y[i];
  }
  sum = over_block(sum, [](float a, float b) { return a + b; });
  for (int i = threadIdx.x; i < width; i += blockDim.x) {
    y[i] /= sum;
  }
}

void softmax_cpu(const float* x, float* y, int rows, int width) {
  for (int row = 0; row < rows; ++row, x += width, y += width) {
    float largest = -INFINITY;
    for (int i = 0; i < width; ++i) {
      largest = fmaxf(largest, x[i]);
    }
    float sum = 0;
    for (int i = 0; i < width; ++i) {
      y[i] = expf(x[i] - largest);
      sum += y[i];
    }
    for (int i = 0; i < width; ++i) {
      y[i] /= sum;
    }
  }
}
