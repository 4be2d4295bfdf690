#include <algorithm>

#include "device/trace/injected/calls.h"
#include "device/trace/injected/whereabouts.h"

namespace ulpscope::trace {
namespace {

void note_allocating(const Call& call, const Kernel& kernel) {
  if (kernel.code.allocates) {
    call.tracer.log.say(EntryKind::unobserved, "memory that kernels get from malloc or new");
  }
}

/// XLA tries candidates for its kernels in another order each time, with these kernels around them.
/// In a thread that has no part in Python, that is all that happens.
bool is_of_xla_tuner(const Kernel& kernel) {
  const auto has = [&](const char* name) { return kernel.symbol.find(name) != std::string::npos; };
  return kernel.symbol.starts_with("_ZN15stream_executor") &&
         (has("RepeatBufferKernel") || has("RedzoneAllocatorKernel") || has("DelayKernel")) &&
         is_thread_of_library();
}

void begin_kernel(const Call& call, const cuda::LaunchArguments& launch,
                  std::function<int()> again) {
  Tracer& tracer = call.tracer;
  Step* step = tracer.begin(StepKind::kernel, launch.stream, call.own);
  if (step == nullptr) {
    return;
  }
  const auto kernel = tracer.code.kernel(launch.function, step->watcher.context());
  if (!kernel) {
    throw Failure("the program launched a kernel that the driver cannot load");
  }
  note_allocating(call, *kernel);
  step->kernels = {kernel};
  step->launch_again = std::move(again);
  Arguments& arguments = step->arguments;
  arguments = arguments_of(*kernel, launch.parameters, launch.extra, tracer.memory);

  const auto is_whole = [&](const Pointer& pointer) {
    return kernel->parameters[pointer.parameter].bytes == sizeof(Address);
  };
  bool has_stray_pointer = false;
  for (const Pointer& pointer : arguments.doubtful) {
    const ParameterType& type = kernel->types.declared[pointer.parameter];
    if ((type.is_pointer || type.format.empty()) &&
        tracer.allocation_at(pointer.address, step->watcher) != nullptr) {
      arguments.pointers.push_back(pointer);
    } else if (type.is_pointer && !type.is_const && step->watcher.reads_pageable_memory() &&
               host_can_read(pointer.address)) {
      tracer.log.say(EntryKind::unobserved, "memory from the host's malloc that kernels are given");
    } else if (type.is_pointer && !type.is_const &&
               tracer.memory.find(pointer.address - 1) == nullptr) {
      has_stray_pointer = true;
    }
  }
  std::erase_if(arguments.pointers,
                [&](const Pointer& one) { return tracer.memory.find(one.address) == nullptr; });
  for (const Pointer& pointer : arguments.pointers) {
    tracer.point_at(pointer.address, *tracer.memory.find(pointer.address), is_whole(pointer));
  }
  // A kernel may add to a pointer so as to reach another allocation than the one that holds it.
  for (const Pointer& pointer : arguments.pointers) {
    if (Allocation* next = tracer.memory.just_after(pointer.address)) {
      step->reach.add(*next, false);
    }
  }
  if (has_stray_pointer) {
    step->reach.add_everything(true);
  }
  for (const Address start : kernel->variables) {
    if (Allocation* variable = tracer.memory.find(start)) {
      step->reach.add(*variable, false);
    }
  }

  if (is_of_xla_tuner(*kernel)) {
    tracer.pass_over_thread();
  }

  StepEntry& entry = step->entry;
  entry.code = kernel->code.hash;
  entry.prints = kernel->code.prints;
  std::ranges::copy(launch.shape.grid, entry.grid.begin());
  std::ranges::copy(launch.shape.block, entry.block.begin());
  entry.bytes = launch.shape.shared_bytes;
  entry.numbers = arguments.numbers;
  entry.structures = arguments.structures;
  tracer.look_before(kernel->name);
}

void before_launch(const Call& call) {
  const bool is_cooperative = call.name != "cuLaunchKernel";
  cuda::LaunchArguments launch{};
  std::memcpy(&launch, call.arguments,
              is_cooperative ? offsetof(cuda::LaunchArguments, extra) : sizeof launch);
  launch.stream = call.stream_from(launch.stream);
  begin_kernel(call, launch, [launch, is_cooperative] {
    const auto& [grid, block, shared_bytes] = launch.shape;
    if (is_cooperative) {
      return driver().launch_cooperative(launch.function, grid[0], grid[1], grid[2], block[0],
                                         block[1], block[2], shared_bytes, launch.stream,
                                         launch.parameters);
    }
    return driver().launch(launch.function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                           shared_bytes, launch.stream, launch.parameters, launch.extra);
  });
}

void before_configured_launch(const Call& call) {
  const auto given = call.at<cuda::ConfiguredLaunchArguments>(0);
  const auto launch =
      call.is_per_thread ? driver().launch_configured_per_thread : driver().launch_configured;
  begin_kernel(call,
               {given.function, given.config->shape, call.stream_from(given.config->stream),
                given.parameters, given.extra},
               [=] { return launch(given.config, given.function, given.parameters, given.extra); });
}

void before_graph_launch(const Call& call) {
  Tracer& tracer = call.tracer;
  const auto handle = call.at<Handle>(0);
  const Handle stream = call.stream_from(call.at<Handle>(1));
  const auto known = tracer.graphs.find(handle);
  if (known == tracer.graphs.end()) {
    return name_as_unobserved(call);
  }
  Step* step = tracer.begin(StepKind::graph, stream, call.own);
  if (step == nullptr) {
    return;
  }
  const Graph::Node& whole = known->second.whole();
  step->kernels = whole.kernels;
  for (const auto& kernel : whole.kernels) {
    note_allocating(call, *kernel);
  }
  if (whole.allocates && tracer.log.orders().filling != 0) {
    tracer.log.say(EntryKind::unobserved, "the memory that a graph allocates could not be filled");
  }
  step->sent_to_host = whole.sent_to_host;
  step->launch_again = [=] { return driver().launch_graph(handle, stream); };
  step->entry.code = whole.code;
  step->entry.numbers = whole.numbers;
  step->entry.structures = whole.structures;
  step->entry.has_unseen_inputs = !whole.is_plain;
  for (const Address address : whole.addresses) {
    if (Allocation* allocation = tracer.memory.find(address);
        allocation != nullptr && allocation->kind != MemoryKind::foreign) {
      step->reach.add(*allocation, false);
    }
  }
  step->reach.add_everything();
  tracer.look_before(known->second.name(tracer.log));
}

void after_instantiating(const Call& call) {
  Handle context = nullptr;
  check(driver().current_context(&context), "to read a graph");
  Tracer& tracer = call.tracer;
  tracer.graphs.insert_or_assign(*call.at<Handle*>(0), Graph(tracer.code, tracer.memory, context))
      .first->second.read(call.at<Handle>(1));
}

void after_changing_graph(const Call& call) {
  const auto known = call.tracer.graphs.find(call.at<Handle>(0));
  if (known == call.tracer.graphs.end()) {
    return;
  }
  Graph& graph = known->second;
  if (call.name == "cuGraphExecDestroy") {
    call.tracer.graphs.erase(known);
    return;
  }
  const auto node = call.at<Handle>(1);
  if (call.name.starts_with("cuGraphExecUpdate")) {
    graph.read(node);
  } else if (call.name.starts_with("cuGraphExecKernelNode")) {
    graph.set_kernel(node, *call.at<const cuda::KernelNode*>(2));
  } else if (call.name.starts_with("cuGraphExecMemcpyNode")) {
    graph.set_copy(node, *call.at<const cuda::Copy3D*>(2));
  } else if (call.name.starts_with("cuGraphExecMemsetNode")) {
    graph.set_fill(node, *call.at<const cuda::FillNode*>(2));
  } else if (call.name.starts_with("cuGraphExecChildGraphNode")) {
    graph.set_child(node, call.at<Handle>(2));
  } else {
    graph.set_unknown(node);
  }
}

void after_loading(const Call& call) {
  if (call.tracer.log.orders().relaunches) {
    call.tracer.code.keep_image(*call.at<Handle*>(0), call.at<const void*>(1));
  }
}

void after_getting_part(const Call& call) {
  if (!call.tracer.log.orders().relaunches) {
    return;
  }
  if (call.name == "cuLibraryGetModule") {
    call.tracer.code.share_image(call.at<Handle>(1), *call.at<Handle*>(0));
  } else {
    call.tracer.code.name_image(call.at<Handle>(1), call.at<const char*>(2));
  }
}

/// A variable that a kernel still uses is found again at that kernel's next launch.
void before_unloading(const Call& call) {
  Tracer& tracer = call.tracer;
  const bool is_library = call.name == "cuLibraryUnload";
  tracer.settle();
  tracer.code.forget_kernels();
  tracer.memory.remove_if([&](const Allocation& one) {
    return is_library ? one.module != nullptr : one.module == call.at<Handle>(0);
  });
}

}  // namespace

std::vector<Hook> launch_hooks() {
  return {
      {{"cuLaunchKernel", "cuLaunchCooperativeKernel"}, before_launch},
      {{"cuLaunchKernelEx"}, before_configured_launch},
      {{"cuGraphLaunch"}, before_graph_launch},
      {{"cuGraphInstantiate*"}, nullptr, after_instantiating},
      {{"cuGraphExecGet*", "cuLaunchHostFunc*"}, nullptr},
      {{"cuGraphExec*"}, nullptr, after_changing_graph},
      {{"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary", "cuLibraryLoadData"},
       nullptr,
       after_loading},
      {{"cuModuleGetFunction", "cuLibraryGetKernel", "cuLibraryGetModule"},
       nullptr,
       after_getting_part},
      {{"cuModuleUnload", "cuLibraryUnload"}, before_unloading},
      {{"cuLaunch*"}, name_as_unobserved},
  };
}

}  // namespace ulpscope::trace
