// The worker's account of what it runs with: its C library, the settings that change that, an empty
// line, and the map of its memory, which names every library that was loaded.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

static inline void write_account(char* text, size_t room) {
  FILE* account = fmemopen(text, room, "w");
#if defined(__GLIBC__)
  fprintf(account, "glibc %s\n", gnu_get_libc_version());
#elif defined(__DEFINED_uint64_t)  // musl has no macro of its name, but marks its types like this.
  fputs("musl\n", account);
#else
  fputs("an unknown C library\n", account);
#endif
  const char* const names[] = {"GLIBC_TUNABLES", "LD_PRELOAD"};
  for (const char* name : names) {
    const char* value = getenv(name);
    if (value != nullptr && *value != 0) {
      fprintf(account, "%s=%s\n", name, value);
    }
  }
  fputs("\n", account);
  FILE* maps = fopen("/proc/self/maps", "r");
  if (maps != nullptr) {
    char line[1024];
    while (fgets(line, sizeof line, maps) != nullptr) {
      fputs(line, account);
    }
    fclose(maps);
  }
  fclose(account);
}
