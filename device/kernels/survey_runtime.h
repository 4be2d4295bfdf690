// Runs a user's function with each array against a page that cannot be touched, and says what the
// function reached and changed. The function comes as assembly, from
// src/commands/audit/survey/survey_build.cpp, which also describes the words of a case.
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef unsigned long long ulpscope_word;

extern "C" {
unsigned char ulpscope_reached[ULPSCOPE_BLOCKS + 1];
void ulpscope_survey_call(void** values);
void ulpscope_survey_globals(void** values, int is_setting);
}

namespace ulpscope_survey {

struct Variable {
  size_t bytes;        // Of an element.
  size_t significant;  // Those of its bytes that are no padding.
  size_t room;         // In elements.
};

static const Variable variables[] = {ULPSCOPE_VARIABLES};
enum { count = sizeof variables / sizeof *variables, guard = 1 << 24, page = 1 << 16 };
enum { at_start = 1, with_changes = 2, without_call = 4, shown_variable = 8 };

static unsigned char* rooms[count];
static unsigned char* initial[count];
static unsigned char* before[count];
static void* values[count];
static size_t lengths[count];
static sigjmp_buf overrun_exit;
static unsigned char* volatile overrun_address;
static struct sigaction other_faults;
static fenv_t environment;

static size_t room_bytes(size_t index) {
  return (variables[index].room * variables[index].bytes + page - 1) / page * page;
}

static size_t variable_near(const unsigned char* address) {
  size_t index = 0;
  while (index < count &&
         (address < rooms[index] - guard || address >= rooms[index] + room_bytes(index) + guard)) {
    ++index;
  }
  return index;
}

static void on_fault(int signal, siginfo_t* fault, void* /*context*/) {
  overrun_address = static_cast<unsigned char*>(fault->si_addr);
  if (variable_near(overrun_address) < count) {
    siglongjmp(overrun_exit, 1);
  }
  other_faults.sa_handler(signal);
}

static bool prepare() {
  for (size_t index = 0; index < count; ++index) {
    void* area =
        mmap(0, room_bytes(index) + 2 * guard, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    rooms[index] = static_cast<unsigned char*>(area) + guard;
    values[index] = initial[index] = static_cast<unsigned char*>(calloc(room_bytes(index), 1));
    before[index] = static_cast<unsigned char*>(calloc(room_bytes(index), 1));
    if (area == MAP_FAILED || initial[index] == 0 || before[index] == 0 ||
        mprotect(rooms[index], room_bytes(index), PROT_READ | PROT_WRITE) != 0) {
      _Exit(EXIT_FAILURE);
    }
  }
  ulpscope_survey_globals(values, 0);
  fegetenv(&environment);
  struct sigaction action;
  memset(&action, 0, sizeof action);
  action.sa_sigaction = on_fault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  return sigaction(SIGSEGV, &action, &other_faults) == 0;
}

static unsigned char* element(size_t index, size_t place) {
  return static_cast<unsigned char*>(values[index]) + place * variables[index].bytes;
}

static void unpack(const ulpscope_word* in, long stride, ulpscope_word mode) {
  for (size_t index = 0; index < count; ++index) {
    const size_t bytes = variables[index].bytes;
    lengths[index] = *(in += stride);
    const size_t given = *(in += stride);
    const size_t size = lengths[index] * bytes;
    values[index] = rooms[index] + ((mode & at_start) != 0 ? 0 : room_bytes(index) - size);
    memcpy(values[index], initial[index], size);
    for (size_t place = 0; place < given * bytes; place += bytes < 8 ? bytes : 8) {
      memcpy(element(index, 0) + place, in += stride, bytes < 8 ? bytes : 8);
    }
    if ((mode & without_call) != 0) {
      memset(before[index], 0, size);
    } else if ((mode & with_changes) != 0) {
      memcpy(before[index], values[index], size);
    }
  }
}

// Of the elements that are no longer as they were, and their places. It is 0 if there are none.
static ulpscope_word digest_of_changes(size_t index) {
  const Variable& variable = variables[index];
  ulpscope_word digest = 0;
  if (memcmp(values[index], before[index], lengths[index] * variable.bytes) == 0) {
    return digest;
  }
  for (size_t place = 0; place < lengths[index]; ++place) {
    if (memcmp(element(index, place), before[index] + place * variable.bytes,
               variable.significant) != 0) {
      ulpscope_word words[2] = {0, 0};
      memcpy(words, element(index, place), variable.significant);
      digest = (digest + place) * 0x9e3779b97f4a7c15ULL + words[0];
      digest = (((digest ^ digest >> 29) + words[1]) * 0x9e3779b97f4a7c15ULL) | 1;
    }
  }
  return digest;
}

static void report(ulpscope_word* out, long stride, ulpscope_word mode) {
  for (size_t first = 0; first < ULPSCOPE_BLOCKS; first += 64) {
    ulpscope_word marks = 0;
    for (size_t block = first; block < first + 64 && block < ULPSCOPE_BLOCKS; ++block) {
      marks |= static_cast<ulpscope_word>(ulpscope_reached[block]) << (block - first);
    }
    *(out += stride) = marks;
  }
  for (size_t index = 0; index < count; ++index) {
    *(out += stride) = (mode & with_changes) != 0 ? digest_of_changes(index) : 0;
  }
  const size_t shown = mode / shown_variable;
  for (size_t place = 0; shown != 0 && place < lengths[shown - 1]; ++place) {
    ulpscope_word words[2] = {0, 0};
    memcpy(words, element(shown - 1, place), variables[shown - 1].significant);
    *(out += stride) = words[0];
    *(out += stride) = words[1];
  }
}

}  // namespace ulpscope_survey

extern "C" void ulpscope_user_case(long stride, const ulpscope_word* in, ulpscope_word* out) {
  using namespace ulpscope_survey;
  static bool is_prepared = false;
  is_prepared = is_prepared || prepare();
  unpack(in, stride, *in);
  ulpscope_survey_globals(values, 1);
  memset(ulpscope_reached, 0, sizeof ulpscope_reached);
  if (sigsetjmp(overrun_exit, 0) != 0) {
    fesetenv(&environment);
    const size_t index = variable_near(overrun_address);
    const long offset = overrun_address - element(index, 0);
    const long bytes = static_cast<long>(variables[index].bytes);
    out[0] = index + 1;
    out[stride] = static_cast<ulpscope_word>((offset < 0 ? offset - bytes + 1 : offset) / bytes);
    return;
  }
  if ((*in & without_call) == 0) {
    ulpscope_survey_call(values);
  }
  ulpscope_survey_globals(values, 0);
  out[0] = 0;
  report(out + stride, stride, *in);
}
