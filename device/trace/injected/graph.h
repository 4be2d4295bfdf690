#pragma once

#include <utility>

#include "device/trace/injected/code.h"

namespace ulpscope::trace {

inline constexpr const char* reading_graph = "to read a graph";

struct Graphs;

/// What trace keeps of a graph that is ready to be launched. A launch of it is one step, which is
/// taken to reach all of the GPU's memory.
class Graph {
 public:
  struct Node {
    std::uint64_t numbers = 0;
    std::uint64_t structures = 0;
    std::vector<Address> addresses{};
    std::vector<std::shared_ptr<Kernel>> kernels{};
    std::vector<std::pair<Address, ParameterType>> doubtful{};
    bool has_plain_address = false;
    std::uint64_t code = 0;
    bool is_plain = true;    // It uses only memory that we know, and calls nothing on the host.
    bool is_unread = false;  // What it writes is not known.
    bool allocates = false;
    std::vector<Range> sent_to_host{};  // The rows of the host's plain memory that it writes.
  };

  Graph(Graphs& graphs, Code& code, Memory& memory, Handle context)
      : graphs_(&graphs), code_(&code), memory_(&memory), context_(context) {}

  /// Takes all the nodes of `graph` in place of those that it had.
  void read(Handle graph);

  void set_kernel(Handle node, const cuda::KernelNode& launch);
  void set_copy(Handle node, const cuda::Copy3D& copy);
  void set_fill(Handle node, const cuda::FillNode& fill);
  void set_child(Handle node, Handle graph);
  void set_any(Handle node, const cuda::AnyNode& any);
  void set_enabled(Handle node, bool is_enabled);

  /// Whether it has changed since this was last asked.
  bool take_novelty() { return std::exchange(is_new_, false); }

  /// All the nodes as one.
  const Node& whole();
  /// A line for each kernel, each once and in the order of the alphabet.
  TextNumber name(Log& log);

 private:
  void add_nodes(Handle graph);
  void add_node(Handle node);
  void add_allocation(Handle node);
  void add_conditional(Handle node);
  void set_unread(Handle node) { changed(node) = {.is_plain = false, .is_unread = true}; }
  Node& changed(Handle node);

  Graphs* graphs_;
  Code* code_;
  Memory* memory_;
  Handle context_;
  std::map<Handle, Node> nodes_;
  std::optional<Node> whole_;
  std::optional<TextNumber> name_;
  std::set<Handle> disabled_;
  bool is_new_ = true;
};

struct Graphs {
  struct Conditional {
    unsigned first_value;  // Of its condition, which keeps nothing from one launch to the next.
    std::vector<Handle> bodies;
  };

  std::map<Handle, Graph> ready;
  std::set<Handle> launched_by_kernels;  // Of those. Any other graph may launch them.
  /// By node. The driver tells of one only when it makes it.
  std::map<Handle, Conditional> conditionals;
  std::map<std::uint64_t, unsigned> first_values;  // By condition.
  std::map<Address, std::size_t> allocated;  // The most bytes that a node has allocated there.

  bool has_allocated(Address address) const;
};

}  // namespace ulpscope::trace
