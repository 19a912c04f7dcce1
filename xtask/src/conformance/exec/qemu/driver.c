// Runs each record of the file `in`, and writes it to the file `out` with the state that it left.
// It needs no C library, and on an M-profile board no system.

struct Record {
  unsigned core[26], flags, fpscr, vpr, has_faulted, window_address, back;
  unsigned vectors[64], window[64], code[32];
  // AArch64's core registers, and the upper half of its vector registers.
  unsigned wide_core[64], more_vectors[64];
};

// The board has memory at the arena's address, and a process needs some mapped there.
#ifndef __ARM_FEATURE_MVE
__attribute__((section(".arena"))) unsigned arena[1 << 17];
#endif
// On a page of its own, as QEMU forgets its translations of any page that is written.
__asm__(".section .slot, \"awx\"\n .p2align 16\n slot: .space 65536\n .text");
extern unsigned slot[];
static struct Record records[64];

// Loads the registers, calls `code`, and stores them again. Returns whether it faulted.
int enter(struct Record *record, void *code);
void start(void);

#ifndef __arm__
// Linux numbers its calls alike for both.
long system_call(long a, const void *b, long c, long d, long number);
static int open_file(const char *name, int writes) {
  return system_call(-100, name, writes ? 0101 : 0, 0600, 56);
}
static int transfer(int file, int size, int writes) {
  return system_call(file, records, size, 0, 63 + writes);
}
static void finish(void) { system_call(0, 0, 0, 0, 93); }
#endif

#ifdef __hexagon__

#define EACH_PAIR(DO) DO(1, 0) DO(3, 2) DO(5, 4) DO(7, 6) DO(9, 8) DO(11, 10) DO(13, 12) \
  DO(15, 14) DO(17, 16) DO(19, 18) DO(21, 20) DO(23, 22) DO(25, 24)
#define SAVE(high, low) "memd(r29+#4*" #low ") = r" #high ":" #low "\n"
#define RESTORE(high, low) "r" #high ":" #low " = memd(r29+#4*" #low ")\n"
#define LOAD(high, low) "r" #high ":" #low " = memd(r28+#4*" #low ")\n"
#define STORE(high, low) "memd(r28+#4*" #low ") = r" #high ":" #low "\n"
__asm__(".text\n enter: allocframe(#112)\n" EACH_PAIR(SAVE) SAVE(27, 26)
        "r28 = r0\n r26 = r1\n r27 = ##back\n r0 = memw(r28+#104)\n p3:0 = r0\n"
        EACH_PAIR(LOAD) "jumpr r26\n"
        "back:\n" EACH_PAIR(STORE) "r0 = p3:0\n memw(r28+#104) = r0\n"
        EACH_PAIR(RESTORE) RESTORE(27, 26) "r0 = #0\n dealloc_return\n"
        "system_call: r6 = r4\n trap0(#1)\n jumpr r31\n");

static void prepare(void) {}

#elif defined __aarch64__

#define CORE(op, base) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23," \
  "24,25,26,29,30\n" op " x\\n, [" base ", #768+8*\\n]\n .endr\n"
#define VECTORS(op, base) ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n" \
  op " q\\n, [" base ", #128+16*\\n]\n .endr\n" \
  ".irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  op " q\\n, [" base ", #768+16*\\n]\n .endr\n"
// The caller's registers, laid out as those of a record, and then its x27, x28 and sp.
__attribute__((aligned(16))) unsigned long saved[164];
__asm__(".text\n enter: adrp x9, saved\n add x9, x9, :lo12:saved\n" CORE("str", "x9")
        VECTORS("str", "x9") "mov x10, sp\n str x27, [x9, #1280]\n str x28, [x9, #1288]\n"
        "str x10, [x9, #1296]\n mov x28, x0\n adr x27, back\n ldr w0, [x28, #104]\n msr nzcv, x0\n"
        "ldr x0, [x28, #768+8*31]\n mov sp, x0\n" VECTORS("ldr", "x28") CORE("ldr", "x28") "b slot\n"
        "back:\n" CORE("str", "x28") VECTORS("str", "x28") "mov x0, sp\n str x0, [x28, #768+8*31]\n"
        "mrs x0, nzcv\n str w0, [x28, #104]\n mov x27, #0\n b leave\n"
        "recover: mov x27, #1\n"
        "leave: adrp x28, saved\n add x28, x28, :lo12:saved\n" CORE("ldr", "x28")
        VECTORS("ldr", "x28") "ldr x0, [x28, #1296]\n mov sp, x0\n mov x0, x27\n"
        "ldr x27, [x28, #1280]\n ldr x28, [x28, #1288]\n ret\n"
        "system_call: mov x8, x4\n svc #0\n ret\n");
void recover(void);

static void prepare(void) {
  static const long action[4] = {(long)recover, 0x40000000};
  for (int number = 4; number <= 11; number++) system_call(number, action, 0, 8, 134);
}

#else

#ifdef __ARM_FEATURE_MVE
#define ON_M(code) code
#define ON_A(code)
#else
#define ON_M(code)
#define ON_A(code) code
#endif

unsigned saved_sp;
__asm__(".text\n .type enter, %function\n .type back, %function\n .type recover, %function\n"
        "enter: push {r3-r11, lr}\n vpush {d8-d15}\n ldr r2, =saved_sp\n str sp, [r2]\n"
        "mov r9, r0\n str r1, [r9, #36]\n ldr r2, =back\n str r2, [r9, #124]\n"
        "add r2, r9, #128\n vldm r2!, {d0-d15}\n" ON_A("vldm r2, {d16-d31}\n")
        "ldr r2, [r9, #108]\n" ON_M("orr r2, #0x40000\n") "vmsr fpscr, r2\n"
        ON_M("ldr r2, [r9, #112]\n vmsr vpr, r2\n") "ldr r2, [r9, #104]\n msr APSR_nzcvq, r2\n"
        "ldr sp, [r9, #52]\n ldr lr, [r9, #56]\n add r0, r9, #40\n ldm r0, {r10-r12}\n"
        "ldm r9, {r0-r8}\n ldr pc, [r9, #36]\n"
        "back: stm r9, {r0-r8}\n add r0, r9, #40\n stm r0, {r10-r12}\n"
        "str sp, [r9, #52]\n str lr, [r9, #56]\n mrs r2, apsr\n str r2, [r9, #104]\n"
        "vmrs r2, fpscr\n str r2, [r9, #108]\n" ON_M("vmrs r2, vpr\n str r2, [r9, #112]\n")
        "add r2, r9, #128\n vstm r2!, {d0-d15}\n" ON_A("vstm r2, {d16-d31}\n")
        "mov r0, #0\n b leave\n"
        "recover: mov r0, #1\n"
        "leave: ldr r2, =saved_sp\n ldr sp, [r2]\n" ON_M("lctp\n")
        "vpop {d8-d15}\n pop {r3-r11, pc}\n .ltorg\n");
void recover(void);

__attribute__((naked)) static int host(int operation, const void *arguments) {
  __asm__(ON_M("bkpt #0xab\n") ON_A("svc #0x123456\n") "bx lr");
}

#ifdef __ARM_FEATURE_MVE
// Returns from the exception to `recover`, outside any IT block.
__attribute__((naked)) static void fault(void) {
  __asm__("ldr r0, =recover\n bic r0, #1\n str r0, [sp, #24]\n ldr r0, [sp, #28]\n"
          "and r0, #0x200\n orr r0, #0x1000000\n str r0, [sp, #28]\n bx lr\n .ltorg");
}
static unsigned stack[1024];
__attribute__((section(".vectors"), used)) static void *const vectors[] = {
    stack + 1024, start, fault, fault, fault, fault, fault};
static void prepare(void) { *(volatile unsigned *)0xe000ed88 = 15 << 20; }
#else
__attribute__((naked)) static void on_signal(int number, const void *action) {
  __asm__("push {r7}\n mov r2, #0\n mov r3, #8\n mov r7, #174\n svc #0\n pop {r7}\n bx lr");
}
static void prepare(void) {
  static const unsigned action[5] = {(unsigned)recover, 0x40000000};
  for (int number = 4; number <= 11; number++) on_signal(number, action);
}
#endif

static int open_file(const char *name, int writes) {
  return host(1, (const int[]){(int)name, writes ? 5 : 1, writes ? 3 : 2});
}
static int transfer(int file, int size, int writes) {
  return size - host(6 - writes, (const int[]){file, (int)records, size});
}
static void finish(void) { host(0x18, (void *)0x20026); }

#endif

// Writing only what differs spares QEMU a new translation of the same code.
static void copy(volatile unsigned *to, const volatile unsigned *from, int words) {
  for (int index = 0; index < words; index++)
    if (to[index] != from[index]) to[index] = from[index];
}

__attribute__((noinline)) static void run_all(void) {
  int in = open_file("in", 0), out = open_file("out", 1), size;
  while ((size = transfer(in, sizeof records, 0)) > 0) {
    for (struct Record *it = records; (char *)it < (char *)records + size; it++) {
      copy(slot, it->code, 32);
      unsigned *window = (unsigned *)(long)it->window_address;
      copy(window, it->window, 64);
      it->has_faulted = enter(it, (char *)slot + ((long)start & 1));
      copy(it->window, window, 64);
    }
    transfer(out, size, 1);
  }
}

void start(void) {
  prepare();
  run_all();
  finish();
}
