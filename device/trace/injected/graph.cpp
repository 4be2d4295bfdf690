#include "device/trace/injected/graph.h"

#include <algorithm>

namespace ulpscope::trace {

Graph::Node& Graph::changed(Handle node) {
  whole_.reset();
  name_.reset();
  return nodes_[node];
}

void Graph::read(Handle graph) {
  constexpr const char* doing = "to read a graph";
  *this = Graph(*code_, *memory_, context_);
  std::size_t count = 0;
  check(driver().graph_nodes(graph, nullptr, &count), doing);
  std::vector<Handle> nodes(count);
  check(count == 0 ? 0 : driver().graph_nodes(graph, nodes.data(), &count), doing);
  for (const Handle node : nodes) {
    int type = 0;
    check(driver().node_type(node, &type), doing);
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
    } else if (type != cuda::empty_node) {
      set_unknown(node);
      nodes_[node].allocates = type == cuda::allocation_node;
    }
  }
}

void Graph::set_kernel(Handle node, const cuda::KernelNode& launch) {
  const auto kernel =
      code_->kernel(launch.function != nullptr ? launch.function : launch.kernel, context_);
  if (!kernel) {
    return set_unknown(node);
  }
  const auto arguments = arguments_of(*kernel, launch.parameters, launch.extra, *memory_);
  Node& own =
      changed(node) = {arguments.numbers, arguments.structures, {}, {kernel}, kernel->code.hash};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    own.numbers = folded(folded(own.numbers, launch.shape.grid[axis]), launch.shape.block[axis]);
  }
  for (const Pointer& pointer : arguments.pointers) {
    own.addresses.push_back(pointer.address);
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
  Graph child(*code_, *memory_, context_);
  child.read(graph);
  changed(node) = child.whole();
}

const Graph::Node& Graph::whole() {
  if (!whole_) {
    Node& all = whole_.emplace(Node{});
    std::set<std::shared_ptr<Kernel>> kernels;
    std::set<Address> addresses;
    for (const auto& [handle, node] : nodes_) {
      all.code += node.code;
      all.numbers += node.numbers;
      all.structures += node.structures;
      all.allocates = all.allocates || node.allocates;
      all.sent_to_host.insert(all.sent_to_host.end(), node.sent_to_host.begin(),
                              node.sent_to_host.end());
      all.is_plain = all.is_plain && node.is_plain;
      addresses.insert(node.addresses.begin(), node.addresses.end());
      kernels.insert(node.kernels.begin(), node.kernels.end());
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
