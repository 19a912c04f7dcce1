// Calls each function under test on seeded inputs, and prints the bytes that each call changed:
// a line for a function, and `;` after each trial. It needs no C library.

enum { TRIALS = 12, ARGUMENT_BYTES = 256, MOST_ARGUMENTS = 16, REGION_WORDS = 1024 };
enum { REGIONS = 16, POINTER_WORD = 64, SAVED_WORD = 512 };
enum { EXIT = 1, WRITE = 4, MMAP = 192, SIGACTION = 174 };

struct Case {
  void (*call)(void *arguments, void *result);
  const char *kinds;
};
extern const struct Case cases[];

// At one address in every program, so that pointers in results compare equal. Region 0 takes the
// result and the callee-saved registers; pointer arguments get the others.
#define ARENA ((unsigned *)0x20000000)
static unsigned initial[REGIONS * REGION_WORDS];
static unsigned arguments[MOST_ARGUMENTS][ARGUMENT_BYTES / 4] __attribute__((aligned(64)));
static unsigned seed;
static void *recovery[5];
static char output[1 << 16];
static unsigned used;

__attribute__((naked)) static void system_call(int number, ...) {
  __asm__("push {r4-r7}\n mov r7, r0\n mov r0, r1\n mov r1, r2\n mov r2, r3\n"
          "add r6, sp, #16\n ldm r6, {r3-r5}\n svc #0\n pop {r4-r7}\n bx lr");
}

// Loads the callee-saved registers from `saved`, and stores them there again after the call.
__attribute__((naked)) static void guarded(void *in, void *out, void *call, unsigned *saved) {
  __asm__("push {r3-r11, lr}\n vpush {d8-d15}\n ldm r3!, {r4-r11}\n vldm r3, {d8-d15}\n blx r2\n"
          "ldr r3, [sp, #64]\n stm r3!, {r4-r11}\n vstm r3, {d8-d15}\n"
          "vpop {d8-d15}\n pop {r3-r11, pc}");
}

static void flush(void) {
  system_call(WRITE, 1, output, used);
  used = 0;
}

static void put(char c) {
  output[used++] = c;
  if (used == sizeof output) flush();
}

static unsigned next(void) {
  seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
  return seed;
}

// Any bits, moderate floats, or bytes from the edges of their range.
static unsigned word(int style) {
  static const unsigned char edges[8] = {0, 0, 0, 1, 0x7f, 0x80, 0xff, 0xff};
  unsigned bits = next();
  if (style == 0) return bits;
  if (style == 1) return (bits & 0x83ffffff) + 0x3e000000;
  return edges[bits & 7] | edges[bits >> 3 & 7] << 8 | edges[bits >> 6 & 7] << 16 |
         (unsigned)edges[bits >> 9 & 7] << 24;
}

static unsigned pointer(int region) { return (unsigned)(ARENA + region * REGION_WORDS + POINTER_WORD); }

// Returns the number of regions in use.
static int prepare(const char *kinds, int trial) {
  int style = kinds[0] == 'f' ? 1 : trial % 3, regions = kinds[1] == 'p' ? 2 : 1;
  seed = 0x9e3779b9 * (trial + 1);
  for (int i = 0; kinds[2 + i]; i++) {
    for (int j = 0; j < ARGUMENT_BYTES / 4; j++) arguments[i][j] = word(style);
    char kind = kinds[2 + i];
    if (kind == 'p') arguments[i][0] = pointer(regions < REGIONS ? regions++ : 1);
    if (kind == 'n' || (kind == 'i' && trial % 2)) arguments[i][0] = next() % 41;
  }
  for (int i = 0; i < regions * REGION_WORDS; i++) initial[i] = word(style);
  for (int i = 2; i < regions && kinds[1] == 'p'; i++) initial[i * REGION_WORDS + POINTER_WORD] = pointer(1);
  for (int i = 0; i < regions * REGION_WORDS; i++) ARENA[i] = initial[i];
  return regions;
}

static void report(int regions) {
  const unsigned char *now = (void *)ARENA, *before = (void *)initial;
  for (unsigned i = 0; i < regions * REGION_WORDS; i++)
    for (unsigned at = 4 * i; ARENA[i] != initial[i] && at < 4 * i + 4; at++)
      for (int shift = 20; shift >= 0 && now[at] != before[at]; shift -= 4)
        put("0123456789abcdef"[(at << 8 | now[at]) >> shift & 15]);
}

static void trapped(int signal) { __builtin_longjmp(recovery, 1); }

__attribute__((noinline)) static int completes(const struct Case *test) {
  if (__builtin_setjmp(recovery)) return 0;
  guarded(arguments, ARENA, test->call, ARENA + SAVED_WORD);
  return 1;
}

void _start(void) {
  enum { NO_DEFER = 0x40000000, READ_WRITE = 3, FIXED_PRIVATE_ANONYMOUS = 0x32, DEFAULT_NAN = 1 << 25 };
  static unsigned action[5] = {(unsigned)trapped, NO_DEFER};
  for (const char *signal = "\4\5\7\10\13"; *signal; signal++) system_call(SIGACTION, *signal, action, 0, 8);
  system_call(MMAP, ARENA, sizeof initial, READ_WRITE, FIXED_PRIVATE_ANONYMOUS, -1, 0);
  for (const struct Case *test = cases; test->call; test++) {
    for (int trial = 0; trial < TRIALS; trial++) {
      int regions = prepare(test->kinds, trial);
      // IR leaves the payload of a NaN open.
      __builtin_arm_set_fpscr(DEFAULT_NAN);
      if (completes(test)) report(regions); else put('!');
      put(';');
    }
    put('\n');
  }
  flush();
  system_call(EXIT, 0);
}
