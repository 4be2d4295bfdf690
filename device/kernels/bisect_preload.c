// bisect loads this into every process of a user's build, and of the runs that are experiments.
// It hands compilers over to their stand-in, notes which programs start, and can change a program's
// clocks and arithmetic. The variables that it reads are set by bisect alone.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <limits.h>
#include <link.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

static const char* folders;  // The project's, each between two newlines.
static const char* clocks;   // "fast", "counted" or "later", in a program of the project.

static int matches(const char* pattern, const char* text) {
  regex_t compiled;
  regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB);
  const int result = regexec(&compiled, text, 0, NULL, 0) == 0;
  regfree(&compiled);
  return result;
}

static int is_in_project(const char* path) {
  for (const char* start = folders; start != NULL && start[1] != 0;) {
    const char* end = strchr(++start, '\n');
    if (strncmp(path, start, end - start) == 0 && path[end - start] == '/') {
      return 1;
    }
    start = end;
  }
  return 0;
}

// "down", "up" and "zero" are rounding directions. "inputs" and "results" say what to flush.
static void set_arithmetic(const char* way) {
  const char* ways = "duzir";
  const long turn = strchr(ways, way[0]) - ways;
#ifdef __x86_64__
  // printf and strtod follow the x87 unit, so they go on rounding to nearest.
  const unsigned bits[] = {0x2000, 0x4000, 0x6000, 0x0040, 0x8000};
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | bits[turn]);
#else
  const int directions[] = {FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST, FE_TONEAREST};
  fesetround(directions[turn]);
#endif
}

static void note(const char* kind, const char* path) {
  const char* name = getenv("_ULPSCOPE_STARTED");
  const int list = name == NULL ? -1 : open(name, O_WRONLY | O_APPEND | O_CREAT, 0600);
  dprintf(list, "%s %s\n", kind, path);
  close(list);
}

static int note_library(struct dl_phdr_info* library, size_t size, void* nothing) {
  char path[PATH_MAX];
  if (realpath(library->dlpi_name, path) != NULL) {
    note("library", path);
  }
  return 0;
}

// Again at the end, for those that were opened meanwhile.
__attribute__((destructor)) static void note_libraries(void) {
  if (folders != NULL) {
    dl_iterate_phdr(note_library, NULL);
  }
}

__attribute__((constructor)) static void begin(int count, char** words) {
  char* stand_in = getenv("_ULPSCOPE_STAND_IN");
  if (stand_in != NULL && count > 0 && matches(getenv("_ULPSCOPE_STANDS_IN_FOR"), words[0])) {
    char** command = calloc(count + 3, sizeof *command);
    command[0] = stand_in;
    command[1] = "--stand-in";
    command[2] = (char*)getauxval(AT_EXECFN);
    memcpy(command + 3, words + 1, (count - 1) * sizeof *command);
    execv(stand_in, command);
    _exit(127);
  }
  folders = getenv("_ULPSCOPE_FOLDERS");
  char program[PATH_MAX];
  if (folders == NULL || realpath("/proc/self/exe", program) == NULL) {
    return;
  }
  note("program", program);
  note_libraries();
  if (!is_in_project(program)) {
    return;
  }
  clocks = getenv("_ULPSCOPE_CLOCKS");
  if (getenv("_ULPSCOPE_ARITHMETIC") != NULL) {
    set_arithmetic(getenv("_ULPSCOPE_ARITHMETIC"));
  }
}

// Drivers and networks time their waits, so only the program and its language's timers are misled.
static int is_misled(const void* caller) {
  Dl_info place;
  if (clocks == NULL || dladdr(caller, &place) == 0) {
    return 0;
  }
  const char* libraries[] = {"/libgfortran.", "/libgomp.", "/libomp.",  "/libstdc++.",
                             "/libc++.",      "/libmpi.",  "/libmpich."};
  for (size_t index = 0; index < sizeof libraries / sizeof *libraries; ++index) {
    if (strstr(place.dli_fname, libraries[index]) != NULL) {
      return 1;
    }
  }
  return strstr(place.dli_fname, ".so") == NULL || is_in_project(place.dli_fname);
}

// A counted clock shows the same in every run, and a later one the same durations on another day.
// A fast one gains at every reading, so that even the shortest time looks different.
static long long nanoseconds(clockid_t which, const void* caller) {
  static __thread long long readings, gained, first[16];
  struct timespec now = {0, 0};
  syscall(SYS_clock_gettime, which, &now);
  const long long real = now.tv_sec * 1000000000LL + now.tv_nsec;
  if (!is_misled(caller)) {
    return real;
  }
  ++readings;
  if (clocks[0] != 'f') {
    const int is_cpu_time = which == CLOCK_PROCESS_CPUTIME_ID || which == CLOCK_THREAD_CPUTIME_ID;
    const long long origin = is_cpu_time ? 0 : clocks[0] == 'c' ? 1700000000 : 1734567891;
    return origin * 1000000000 + readings * 1000000;
  }
  long long* start = &first[which & 15];
  *start = *start == 0 ? real : *start;
  gained += 2718281828LL / readings;
  return real + 2 * (real - *start) + gained;
}

#define NOW(which) nanoseconds(which, __builtin_return_address(0))

int clock_gettime(clockid_t which, struct timespec* now) {
  const long status = syscall(SYS_clock_gettime, which, now);
  if (status == 0 && clocks != NULL) {
    const long long shown = NOW(which);
    *now = (struct timespec){shown / 1000000000, shown % 1000000000};
  }
  return (int)status;
}

int gettimeofday(struct timeval* now, void* zone) {
  const long long shown = NOW(CLOCK_REALTIME) / 1000;
  syscall(SYS_gettimeofday, NULL, zone);
  *now = (struct timeval){shown / 1000000, shown % 1000000};
  return 0;
}

time_t time(time_t* now) {
  const time_t shown = NOW(CLOCK_REALTIME) / 1000000000;
  return now != NULL ? *now = shown : shown;
}

clock_t clock(void) { return NOW(CLOCK_PROCESS_CPUTIME_ID) / (1000000000 / CLOCKS_PER_SEC); }

clock_t times(struct tms* used) {
  const clock_t real = syscall(SYS_times, used);
  if (!is_misled(__builtin_return_address(0))) {
    return real;
  }
  const long long tick = 1000000000 / sysconf(_SC_CLK_TCK);
  if (used != NULL) {
    *used = (struct tms){NOW(CLOCK_PROCESS_CPUTIME_ID) / tick, 0, 0, 0};
  }
  return NOW(CLOCK_MONOTONIC) / tick;
}

int getrusage(__rusage_who_t who, struct rusage* used) {
  const long status = syscall(SYS_getrusage, who, used);
  if (status == 0 && is_misled(__builtin_return_address(0))) {
    const long long shown = NOW(CLOCK_PROCESS_CPUTIME_ID) / 1000;
    used->ru_utime = (struct timeval){shown / 1000000, shown % 1000000};
    used->ru_stime = (struct timeval){0, 0};
    used->ru_maxrss = clocks[0] == 'f' ? 3 * used->ru_maxrss : 65536;
  }
  return (int)status;
}
