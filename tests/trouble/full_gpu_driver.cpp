// Stands in for libcuda.so.1 on a machine whose one GPU has no room left for a context.
#include <cstddef>
#include <cstdio>

namespace {

constexpr int out_of_memory = 2;

template <class Value>
int answer(Value* place, Value value) {
  *place = value;
  return 0;
}

}  // namespace

extern "C" {

int cuInit(unsigned /*flags*/) { return 0; }
int cuGetErrorString(int /*error*/, const char** text) { return answer(text, "out of memory"); }
int cuDriverGetVersion(int* version) { return answer(version, 13000); }
int cuDeviceGetCount(int* count) { return answer(count, 1); }
int cuDeviceGet(int* device, int number) { return answer(device, number); }
int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) { return answer(bytes, 1UL << 33); }

int cuDeviceGetName(char* name, int room, int /*device*/) {
  return std::snprintf(name, static_cast<std::size_t>(room), "Full GPU") > 0 ? 0 : 1;
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int capability_minor = 76;
  return answer(value, attribute == capability_minor ? 0 : 9);
}

int cuDeviceGetPCIBusId(char* /*text*/, int /*room*/, int /*device*/) { return 0; }
int cuDevicePrimaryCtxRetain(void** /*context*/, int /*device*/) { return out_of_memory; }

// These need a context.
#define REFUSED(name) \
  int name() { return out_of_memory; }
REFUSED(cuCtxSetCurrent)
REFUSED(cuEventCreate)
REFUSED(cuEventDestroy_v2)
REFUSED(cuEventElapsedTime)
REFUSED(cuEventQuery)
REFUSED(cuEventRecord)
REFUSED(cuFuncSetAttribute)
REFUSED(cuLaunchKernel)
REFUSED(cuMemAlloc_v2)
REFUSED(cuMemAllocHost_v2)
REFUSED(cuMemcpyDtoH_v2)
REFUSED(cuMemcpyHtoD_v2)
REFUSED(cuMemFree_v2)
REFUSED(cuMemFreeHost)
REFUSED(cuMemGetInfo_v2)
REFUSED(cuMemsetD8_v2)
REFUSED(cuModuleGetFunction)
REFUSED(cuModuleGetGlobal_v2)
REFUSED(cuModuleLoadData)
REFUSED(cuModuleUnload)
}
