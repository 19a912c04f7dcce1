// Entries from and calls to the non-secure side of a Cortex-M, with each kind of argument.

#define ENTRY __attribute__((cmse_nonsecure_entry))
#define OUTSIDE __attribute__((cmse_nonsecure_call))

int secret(int);

ENTRY void poke(void) { secret(0); }
ENTRY int increment(int x) { return x + 1; }
ENTRY long long widen(int x) { return secret(x); }
ENTRY float scale(float x) { return x * 3; }
ENTRY double same(double x) { return x; }

void notify(void OUTSIDE (*callback)(void)) { callback(); }
int ask(int OUTSIDE (*callback)(int, int, int, int), int x) { return callback(x, 1, 2, 3) + x; }
float measure(float OUTSIDE (*callback)(float), float x) { return callback(x) + x; }
double weigh(double OUTSIDE (*callback)(float, double), double x) { return callback(1, x); }

// More than the core registers can hold, which only the hard-float convention can pass.
#ifdef __ARM_PCS_VFP
void spread(void OUTSIDE (*callback)(double, double, double, double, double, float), double x) {
  callback(x, x, x, x, x, 2);
}
#endif
