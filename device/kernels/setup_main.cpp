// Runs a user's function that sets up the program, and saves what it leaves. The file argv[1] gets
// the variables, and then the allocations that those lead to: each as address, size and bytes.
#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <vector>

extern "C" {
// Calls the function, and then ulpscope_keep for each variable.
void ulpscope_set_up(int argc, char** argv);

void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* old, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void* block);
}

namespace {

using Block = std::pair<const void*, size_t>;

std::recursive_mutex mutex;
std::map<const void*, size_t>* allocations = nullptr;
bool is_noting = false;  // The map allocates too.
std::vector<Block> to_save;

void* noted(const void* old, void* block, size_t bytes) {
  const std::lock_guard<std::recursive_mutex> lock(mutex);
  if (!is_noting) {
    is_noting = true;
    allocations = allocations != nullptr ? allocations : new std::map<const void*, size_t>;
    allocations->erase(old);
    if (block != nullptr) {
      (*allocations)[block] = bytes;
    }
    is_noting = false;
  }
  return block;
}

}  // namespace

// What the program leaves unset is zero, so that each audit of it has the same inputs.
extern "C" {
void* calloc(size_t count, size_t bytes) {
  return noted(nullptr, __libc_calloc(count, bytes), count * bytes);
}
void* malloc(size_t bytes) { return calloc(1, bytes); }
void* realloc(void* old, size_t bytes) {
  const std::lock_guard<std::recursive_mutex> lock(mutex);
  return noted(old, __libc_realloc(old, bytes), bytes);
}
void* aligned_alloc(size_t alignment, size_t bytes) {
  void* const block = __libc_memalign(alignment, bytes);
  return noted(nullptr, block != nullptr ? memset(block, 0, bytes) : nullptr, bytes);
}
int posix_memalign(void** block, size_t alignment, size_t bytes) {
  return (*block = aligned_alloc(alignment, bytes)) == nullptr;
}
void free(void* block) {
  noted(block, nullptr, 0);
  __libc_free(block);
}

void ulpscope_keep(const void* variable, size_t bytes) { to_save.emplace_back(variable, bytes); }
void ulpscope_exit(int status) {
  fflush(nullptr);
  _exit(status);
}
}

int main(int, char** argv) {
  char* arguments[] = {argv[0], nullptr};
  ulpscope_set_up(1, arguments);
  fflush(nullptr);
  mutex.lock();
  is_noting = true;
  FILE* const file = fopen(argv[1], "wb");
  for (size_t number = 0; file != nullptr && number < to_save.size(); ++number) {
    const Block block = to_save[number];
    const uint64_t head[] = {reinterpret_cast<uintptr_t>(block.first), block.second};
    fwrite(head, sizeof head, 1, file);
    fwrite(block.first, 1, block.second, file);
    for (size_t place = 0; place + sizeof(void*) <= block.second; place += sizeof(void*)) {
      const void* address = nullptr;
      memcpy(&address, static_cast<const char*>(block.first) + place, sizeof address);
      const auto found = allocations->find(address);
      if (found != allocations->end()) {
        to_save.push_back(*found);
        allocations->erase(found);
      }
    }
  }
  _exit(file == nullptr || ferror(file) != 0 || fclose(file) != 0);
}
