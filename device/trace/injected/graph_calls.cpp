#include <algorithm>

#include "device/trace/injected/calls.h"

namespace ulpscope::trace {
namespace {

void reach_through_nodes(Tracer& tracer, Step& step, const Graph::Node& nodes) {
  for (const Address address : nodes.addresses) {
    if (Allocation* allocation = tracer.memory.find(address);
        allocation != nullptr && allocation->kind != MemoryKind::foreign) {
      step.reach.add(*allocation, false);
    }
    step.reach.add_just_after(address);
  }
  for (const auto& [address, type] : nodes.doubtful) {
    // What a graph allocates may not exist before or after its launch.
    if (tracer.graphs.has_allocated(address)) {
      continue;
    }
    if (Allocation* allocation = tracer.allocation_behind(address, type)) {
      step.reach.add(*allocation, false);
    }
  }
  step.entry.has_plain_address |= nodes.has_plain_address;
  if (nodes.is_unread) {
    tracer.log.say(EntryKind::unobserved, "a node of a graph that the driver does not describe");
  }
}

void before_graph_launch(const Call& call) {
  Tracer& tracer = call.tracer;
  const auto handle = call.at<Handle>(0);
  const Handle stream = call.stream_from(call.at<Handle>(1));
  const auto known = tracer.graphs.ready.find(handle);
  if (known == tracer.graphs.ready.end()) {
    return name_as_unobserved(call);
  }
  Step* step = tracer.begin(StepKind::graph, stream, call.own);
  if (step == nullptr) {
    return;
  }
  Graph& graph = known->second;
  const Graph::Node& whole = graph.whole();
  step->kernels = whole.kernels;
  step->is_new = graph.take_novelty();
  if (whole.allocates && tracer.log.orders().filling != 0) {
    tracer.log.say(EntryKind::unobserved, "the memory that a graph allocates could not be filled");
  }
  step->sent_to_host = whole.sent_to_host;
  step->launch_again = [=] { return driver().launch_graph(handle, stream); };
  step->entry.code = whole.code;
  step->entry.numbers = whole.numbers;
  step->entry.structures = whole.structures;
  step->entry.has_unseen_inputs = !whole.is_plain;
  reach_through_nodes(tracer, *step, whole);
  for (const Handle other : tracer.graphs.launched_by_kernels) {
    if (other != handle) {
      reach_through_nodes(tracer, *step, tracer.graphs.ready.at(other).whole());
      step->entry.has_unseen_inputs = true;
    }
  }
  step->reach.add_everything(Watch::gpu_memory);
  tracer.look_before(graph.name(tracer.log));
}

void after_adding_node(const Call& call) {
  const auto& node = *call.at<const cuda::AnyNode*>(call.name.ends_with("_v2") ? 5 : 4);
  if (node.type == cuda::conditional_node) {
    const auto& [condition, type, count, bodies] = node.conditional;
    Graphs& graphs = call.tracer.graphs;
    graphs.conditionals[*call.at<Handle*>(0)] = {graphs.first_values[condition],
                                                 {bodies, bodies + count}};
  }
}

void after_making_condition(const Call& call) {
  call.tracer.graphs.first_values[*call.at<const std::uint64_t*>(0)] = call.at<unsigned>(3);
}

void after_instantiating(const Call& call) {
  Tracer& tracer = call.tracer;
  const Handle handle = *call.at<Handle*>(0);
  Handle context = nullptr;
  std::uint64_t flags = 0;
  check(driver().current_context(&context), reading_graph);
  check(driver().graph_flags(handle, &flags), reading_graph);
  tracer.graphs.ready
      .insert_or_assign(handle, Graph(tracer.graphs, tracer.code, tracer.memory, context))
      .first->second.read(call.at<Handle>(1));
  if ((flags & cuda::launch_from_device) != 0) {
    tracer.graphs.launched_by_kernels.insert(handle);
  }
}

void after_destroying(const Call& call) {
  call.tracer.graphs.ready.erase(call.at<Handle>(0));
  call.tracer.graphs.launched_by_kernels.erase(call.at<Handle>(0));
}

void after_changing(const Call& call) {
  const auto known = call.tracer.graphs.ready.find(call.at<Handle>(0));
  if (known == call.tracer.graphs.ready.end()) {
    return;
  }
  Graph& graph = known->second;
  const auto node = call.at<Handle>(1);
  if (call.name.starts_with("cuGraphExecUpdate")) {
    graph.read(node);
  } else if (call.name == "cuGraphNodeSetEnabled") {
    graph.set_enabled(node, call.at<unsigned>(2) != 0);
  } else if (call.name == "cuGraphExecNodeSetParams") {
    graph.set_any(node, *call.at<const cuda::AnyNode*>(2));
  } else if (call.name == "cuGraphExecKernelNodeSetParams_v2") {
    graph.set_kernel(node, *call.at<const cuda::KernelNode*>(2));
  } else if (call.name == "cuGraphExecKernelNodeSetParams") {
    cuda::KernelNode launch{};
    std::memcpy(&launch, call.at<const void*>(2), offsetof(cuda::KernelNode, kernel));
    graph.set_kernel(node, launch);
  } else if (call.name.starts_with("cuGraphExecMemcpyNode")) {
    graph.set_copy(node, *call.at<const cuda::Copy3D*>(2));
  } else if (call.name.starts_with("cuGraphExecMemsetNode")) {
    graph.set_fill(node, *call.at<const cuda::FillNode*>(2));
  } else if (call.name.starts_with("cuGraphExecChildGraphNode")) {
    graph.set_child(node, call.at<Handle>(2));
  }
}

}  // namespace

std::vector<Hook> graph_hooks() {
  return {
      {{"cuGraphLaunch"}, before_graph_launch},
      {{"cuGraphAddNode", "cuGraphAddNode_v2"}, nullptr, after_adding_node},
      {{"cuGraphConditionalHandleCreate"}, nullptr, after_making_condition},
      {{"cuGraphInstantiate*"}, nullptr, after_instantiating},
      {{"cuGraphExecDestroy"}, nullptr, after_destroying},
      {{"cuGraphExecUpdate*", "cuGraphNodeSetEnabled", "cuGraphExecNodeSetParams",
        "cuGraphExecKernelNodeSetParams", "cuGraphExecKernelNodeSetParams_v2",
        "cuGraphExecMemcpyNodeSetParams", "cuGraphExecMemsetNodeSetParams",
        "cuGraphExecChildGraphNodeSetParams"},
       nullptr,
       after_changing},
      // These change nodes that count as unseen inputs already.
      {{"cuGraphExecGet*", "cuGraphExecHostNode*", "cuGraphExecEvent*", "cuGraphExecExternal*",
        "cuGraphExecBatchMemOp*"},
       nullptr},
      {{"cuGraphExec*"}, nullptr, name_as_unobserved},
  };
}

}  // namespace ulpscope::trace
