#pragma once

#include "device/trace/injected/code.h"

namespace ulpscope::trace {

/// What trace keeps of a graph that is ready to be launched. A launch of it is one step, which is
/// taken to reach all of the GPU's memory.
class Graph {
 public:
  struct Node {
    std::uint64_t numbers = 0;
    std::uint64_t structures = 0;
    std::vector<Address> addresses{};
    std::vector<std::shared_ptr<Kernel>> kernels{};
    std::uint64_t code = 0;
    bool is_plain = true;  // It uses only memory that we know, and calls nothing on the host.
    bool allocates = false;
    std::vector<Range> sent_to_host{};  // The rows of the host's plain memory that it writes.
  };

  Graph(Code& code, Memory& memory, Handle context)
      : code_(&code), memory_(&memory), context_(context) {}

  /// Takes all the nodes of `graph` in place of those that it had.
  void read(Handle graph);

  void set_kernel(Handle node, const cuda::KernelNode& launch);
  void set_copy(Handle node, const cuda::Copy3D& copy);
  void set_fill(Handle node, const cuda::FillNode& fill);
  void set_child(Handle node, Handle graph);
  /// For a change that is not followed.
  void set_unknown(Handle node) { changed(node).is_plain = false; }

  /// All the nodes as one.
  const Node& whole();
  /// A line for each kernel, each once and in the order of the alphabet.
  TextNumber name(Log& log);

 private:
  Node& changed(Handle node);

  Code* code_;
  Memory* memory_;
  Handle context_;
  std::map<Handle, Node> nodes_;
  std::optional<Node> whole_;
  std::optional<TextNumber> name_;
};

}  // namespace ulpscope::trace
