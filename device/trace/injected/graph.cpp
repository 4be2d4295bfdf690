#include "device/trace/injected/graph.h"

#include <algorithm>

namespace ulpscope::trace {
namespace {

/// What such a node does is not followed. Any memory that it writes, the host has chosen to.
bool is_without_gpu_work(int type) {
  constexpr std::array types{cuda::host_node,           cuda::event_wait_node,
                             cuda::event_record_node,   cuda::semaphore_signal_node,
                             cuda::semaphore_wait_node, cuda::free_node,
                             cuda::values_node};
  return std::ranges::count(types, type) != 0;
}

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& from) {
  to.insert(to.end(), from.begin(), from.end());
}

}  // namespace

bool Graphs::has_allocated(Address address) const {
  return std::any_of(std::make_reverse_iterator(allocated.upper_bound(address)), allocated.rend(),
                     [&](const auto& one) { return address - one.first <= one.second; });
}

Graph::Node& Graph::changed(Handle node) {
  whole_.reset();
  name_.reset();
  is_new_ = true;
  return nodes_[node];
}

void Graph::read(Handle graph) {
  *this = Graph(*graphs_, *code_, *memory_, context_);
  add_nodes(graph);
}

void Graph::add_nodes(Handle graph) {
  std::size_t count = 0;
  check(driver().graph_nodes(graph, nullptr, &count), reading_graph);
  std::vector<Handle> nodes(count);
  check(count == 0 ? 0 : driver().graph_nodes(graph, nodes.data(), &count), reading_graph);
  for (const Handle node : nodes) {
    add_node(node);
  }
}

void Graph::add_node(Handle node) {
  int type = 0;
  check(driver().node_type(node, &type), reading_graph);
  cuda::KernelNode launch{};
  cuda::Copy3D copy{};
  cuda::FillNode fill{};
  Handle child = nullptr;
  if (type == cuda::kernel_node && driver().kernel_node(node, &launch) == 0) {
    set_kernel(node, launch);
  } else if (type == cuda::copy_node && driver().copy_node(node, &copy) == 0) {
    set_copy(node, copy);
  } else if (type == cuda::fill_node && driver().fill_node(node, &fill) == 0) {
    set_fill(node, fill);
  } else if (type == cuda::graph_node && driver().child_graph(node, &child) == 0) {
    set_child(node, child);
  } else if (type == cuda::allocation_node) {
    add_allocation(node);
  } else if (type == cuda::conditional_node && graphs_->conditionals.contains(node)) {
    add_conditional(node);
  } else if (is_without_gpu_work(type)) {
    changed(node).is_plain = false;
  } else if (type != cuda::empty_node) {
    set_unread(node);
  }
}

void Graph::add_allocation(Handle node) {
  cuda::AllocationNode allocation{};
  check(driver().allocation_node(node, &allocation), reading_graph);
  std::size_t& bytes = graphs_->allocated[allocation.start];
  bytes = std::max(bytes, allocation.bytes);
  changed(node) = {.is_plain = false, .allocates = true};
}

void Graph::add_conditional(Handle node) {
  const auto& [first_value, bodies] = graphs_->conditionals.at(node);
  changed(node) = {.numbers = folded(0, first_value)};
  for (const Handle body : bodies) {
    add_nodes(body);
  }
}

void Graph::set_kernel(Handle node, const cuda::KernelNode& launch) {
  const auto kernel =
      code_->kernel(launch.function != nullptr ? launch.function : launch.kernel, context_);
  if (!kernel) {
    return set_unread(node);
  }
  const auto arguments = arguments_of(*kernel, launch.parameters, launch.extra, *memory_);
  Node& own = changed(node) = {.numbers = arguments.numbers,
                               .structures = arguments.structures,
                               .kernels = {kernel},
                               .has_plain_address = arguments.has_plain_address,
                               .code = kernel->code.hash};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    own.numbers = folded(folded(own.numbers, launch.shape.grid[axis]), launch.shape.block[axis]);
  }
  for (const Pointer& pointer : arguments.pointers) {
    own.addresses.push_back(pointer.address);
  }
  for (const Pointer& pointer : arguments.doubtful) {
    own.doubtful.emplace_back(pointer.address, kernel->types.declared[pointer.parameter]);
  }
}

void Graph::set_copy(Handle node, const cuda::Copy3D& copy) {
  Node& own = changed(node) = {};
  for (const auto& side : {copy.from, copy.to}) {
    own.addresses.push_back(side.memory == cuda::host_memory ? side.host : side.device);
  }
  const bool is_sent = copy.to.memory != cuda::array_memory &&
                       memory_->find(own.addresses[1]) == nullptr &&
                       host_can_read(own.addresses[1]);
  own.is_plain = memory_->find(own.addresses[0]) != nullptr &&
                 (is_sent || memory_->find(own.addresses[1]) != nullptr);
  const cuda::Side3D& to = copy.to;
  for (std::size_t row = 0; is_sent && row < copy.height * copy.depth; ++row) {
    const std::size_t rows_before =
        (to.z + row / copy.height) * to.height + to.y + row % copy.height;
    own.sent_to_host.push_back({own.addresses[1] + rows_before * to.pitch + to.x, copy.width});
  }
}

void Graph::set_fill(Handle node, const cuda::FillNode& fill) {
  changed(node) = {fill.value, 0, {fill.start}};
}

void Graph::set_child(Handle node, Handle graph) {
  Graph child(*graphs_, *code_, *memory_, context_);
  child.read(graph);
  changed(node) = child.whole();
}

void Graph::set_any(Handle node, const cuda::AnyNode& any) {
  if (any.type == cuda::kernel_node) {
    set_kernel(node, any.kernel);
  } else if (any.type == cuda::copy_node) {
    set_copy(node, any.copy.copy);
  } else if (any.type == cuda::fill_node) {
    set_fill(node, any.fill);
  } else if (any.type == cuda::graph_node) {
    set_child(node, any.child);
  } else if (!is_without_gpu_work(any.type)) {
    set_unread(node);
  }
}

void Graph::set_enabled(Handle node, bool is_enabled) {
  changed(node);
  if (is_enabled) {
    disabled_.erase(node);
  } else {
    disabled_.insert(node);
  }
}

const Graph::Node& Graph::whole() {
  if (!whole_) {
    Node& all = whole_.emplace(Node{});
    std::set<std::shared_ptr<Kernel>> kernels;
    std::set<Address> addresses;
    for (const auto& [handle, node] : nodes_) {
      kernels.insert(node.kernels.begin(), node.kernels.end());
      all.code += node.code;
      if (disabled_.contains(handle)) {
        continue;
      }
      all.numbers += node.numbers;
      all.structures += node.structures;
      all.has_plain_address |= node.has_plain_address;
      all.is_plain &= node.is_plain;
      all.is_unread |= node.is_unread;
      all.allocates |= node.allocates;
      append(all.doubtful, node.doubtful);
      append(all.sent_to_host, node.sent_to_host);
      addresses.insert(node.addresses.begin(), node.addresses.end());
    }
    all.addresses.assign(addresses.begin(), addresses.end());
    all.kernels.assign(kernels.begin(), kernels.end());
  }
  return *whole_;
}

TextNumber Graph::name(Log& log) {
  if (!name_) {
    std::set<std::string> symbols;
    for (const auto& kernel : whole().kernels) {
      symbols.insert(kernel->symbol);
    }
    std::string lines;
    for (const auto& symbol : symbols) {
      lines += symbol + "\n";
    }
    name_ = log.number_of(lines);
  }
  return *name_;
}

}  // namespace ulpscope::trace
