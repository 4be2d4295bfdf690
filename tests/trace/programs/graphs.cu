// The programs of cases.cu that launch graphs.
#include "helpers.cu"

__global__ void launch_graph(cudaGraphExec_t graph) {
  cudaGraphLaunch(graph, cudaStreamGraphFireAndForget);
}

namespace {

template <class Work>
cudaGraph_t captured(const Work& work) {
  const cudaStream_t stream = new_stream();
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  work(stream);
  cudaGraph_t graph = nullptr;
  cudaStreamEndCapture(stream, &graph);
  return graph;
}

cudaGraphExec_t instantiated(cudaGraph_t graph, unsigned long long flags = 0) {
  cudaGraphExec_t ready = nullptr;
  cudaGraphInstantiate(&ready, graph, flags);
  return ready;
}

void launch(cudaGraphExec_t ready, int times = 1) {
  cudaDeviceSynchronize();
  const cudaStream_t stream = new_stream();
  for (int turn = 0; turn < times; ++turn) {
    cudaGraphLaunch(ready, stream);
  }
  cudaStreamSynchronize(stream);
}

template <class Work>
void launch_as_graph(const Work& work, int times = 1) {
  launch(instantiated(captured(work)), times);
}

cudaGraphNode_t only_node_of(cudaGraph_t graph) {
  cudaGraphNode_t node = nullptr;
  std::size_t count = 1;
  cudaGraphGetNodes(graph, &node, &count);
  return node;
}

void graph(bool varies) {
  float* x = prepared();
  float* sums = allocated(64);
  launch_as_graph(
      [&](cudaStream_t stream) {
        cudaMemsetAsync(sums, 0, 64, stream);
        add_offset<<<blocks, 256, 0, stream>>>(x, n);
        atomic_sum<<<varies ? blocks : 1, varies ? 256 : 16, 0, stream>>>(x, sums, n);
      },
      3);
  show(sums, 16);
}

/// Only the host's plain memory keeps the sums.
void sent_by_graph(cudaMemcpyKind kind, bool varies) {
  float* x = prepared();
  float* sums = allocated(64);
  std::vector<float> sent(16);
  launch_as_graph([&](cudaStream_t stream) {
    atomic_sum<<<varies ? blocks : 1, varies ? 256 : 16, 0, stream>>>(x, sums, n);
    cudaMemcpyAsync(sent.data(), sums, 64, kind, stream);
    cudaMemsetAsync(sums, 0, 64, stream);
  });
  std::printf("%a\n", sent[0]);
}

void unset_in_graph() {
  float* y = prepared();
  launch_as_graph([&](cudaStream_t stream) {
    float* x = nullptr;
    cudaMallocAsync(&x, bytes, stream);
    axpy<<<blocks, 256, 0, stream>>>({0, n, x}, y);
    cudaFreeAsync(x, stream);
  });
}

void shifted_in_graph(float* sums, long shift) {
  float* x = prepared();
  launch_as_graph([&](cudaStream_t stream) {
    shifted_sum<<<blocks, 256, 0, stream>>>(x, sums - shift, shift);
  });
  show_in_place(sums);
}

void through_pointers_in_graph() {
  const Loader busy;
  float* sums = pinned();
  const Arrays* arrays = on_gpu({'a', prepared(), sums});
  launch_as_graph(
      [&](cudaStream_t stream) { sum_through_pointers<<<blocks, 256, 0, stream>>>(arrays); });
  show_in_place(sums);
}

void conditional(bool varies) {
  const Loader busy;
  float* x = prepared();
  float* sums = pinned();
  cudaGraph_t graph = nullptr;
  cudaGraphCreate(&graph, 0);
  cudaGraphNodeParams branch{cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&branch.conditional.handle, graph, 1,
                                   cudaGraphCondAssignDefault);
  branch.conditional.type = cudaGraphCondTypeIf;
  branch.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
  cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &branch);
  cudaGraph_t body = branch.conditional.phGraph_out[0];
  const cudaStream_t stream = new_stream();
  cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal);
  atomic_sum<<<varies ? blocks : 1, varies ? 256 : 16, 0, stream>>>(x, sums, n);
  cudaStreamEndCapture(stream, &body);
  launch(instantiated(graph), 2);
  show_in_place(sums);
}

/// The graph first sums nothing, and on the GPU.
void changed_node() {
  const Loader busy;
  float* x = prepared();
  float* sums = allocated(64);
  const cudaGraph_t graph =
      captured([&](cudaStream_t stream) { atomic_sum<<<1, 1, 0, stream>>>(x, sums, 0); });
  const cudaGraphExec_t ready = instantiated(graph);
  launch(ready, 4);
  sums = pinned();
  int count = n;
  void* arguments[] = {&x, &sums, &count};
  cudaGraphNodeParams change{cudaGraphNodeTypeKernel};
  change.kernel = {reinterpret_cast<void*>(atomic_sum), blocks, 256, 0, arguments};
  cudaGraphExecNodeSetParams(ready, only_node_of(graph), &change);
  launch(ready);
  show_in_place(sums);
}

/// Chance decides how many of the nodes run.
void seed_in_switches() {
  float* x = prepared();
  const cudaGraph_t graph = captured([&](cudaStream_t stream) {
    for (int node = 0; node < 40; ++node) {
      scale<<<blocks, 256, 0, stream>>>(x, 1 + static_cast<float>(node * node) / 4099, n);
    }
  });
  const cudaGraphExec_t ready = instantiated(graph);
  std::vector<cudaGraphNode_t> nodes(40);
  std::size_t count = nodes.size();
  cudaGraphGetNodes(graph, nodes.data(), &count);
  for (const cudaGraphNode_t node : nodes) {
    cudaGraphNodeSetEnabled(ready, node, chance() % 2);
  }
  launch(ready);
  show(x);
}

void launched_from_gpu() {
  const Loader busy;
  float* x = prepared();
  float* sums = pinned();
  const cudaGraphExec_t inner = instantiated(
      captured([&](cudaStream_t stream) { atomic_sum<<<blocks, 256, 0, stream>>>(x, sums, n); }),
      cudaGraphInstantiateFlagDeviceLaunch);
  cudaGraphUpload(inner, nullptr);
  launch(
      instantiated(captured([&](cudaStream_t stream) { launch_graph<<<1, 1, 0, stream>>>(inner); }),
                   cudaGraphInstantiateFlagDeviceLaunch));
  show_in_place(sums);
}

void printing_in_graph() {
  float* x = prepared();
  launch_as_graph([&](cudaStream_t stream) { print_first<<<1, 1, 0, stream>>>(x); });
}

void scratch_in_graph() {
  float* y = prepared();
  launch_as_graph(
      [&](cudaStream_t stream) {
        float* x = nullptr;
        cudaMallocAsync(&x, bytes, stream);
        cudaMemcpyAsync(x, y, bytes, cudaMemcpyDeviceToDevice, stream);
        scale<<<blocks, 256, 0, stream>>>(x, 3, n);
        axpy<<<blocks, 256, 0, stream>>>({2, n, x}, y);
        cudaFreeAsync(x, stream);
      },
      3);
  show(y, n);
}

}  // namespace
