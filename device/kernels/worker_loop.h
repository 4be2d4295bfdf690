// The worker's side of host_protocol.h.
#pragma once

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host_protocol.h"

// Replies with `answer(request, shared memory)` until the socket is closed.
template <class Answer>
static void serve_requests(int socket, int memory_file, Answer answer) {
  void* memory = MAP_FAILED;
  size_t mapped = 0;
  WorkerRequest request;
  while (read(socket, &request, sizeof request) == sizeof request) {
    if (static_cast<size_t>(request.memory_bytes) > mapped) {
      if (memory != MAP_FAILED) {
        munmap(memory, mapped);
      }
      mapped = static_cast<size_t>(request.memory_bytes);
      memory = mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_SHARED, memory_file, 0);
    }
    WorkerReply reply = {WorkerReply::unmapped, 0, 0};
    if (memory != MAP_FAILED) {
      reply = answer(request, static_cast<unsigned char*>(memory));
    }
    if (write(socket, &reply, sizeof reply) != sizeof reply) {
      return;
    }
  }
}
