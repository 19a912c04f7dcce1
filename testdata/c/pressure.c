// More values at once than any target has registers.

#define EIGHT(step, n) step(n##0) step(n##1) step(n##2) step(n##3) step(n##4) step(n##5) step(n##6) step(n##7)
#define FORTY(step) EIGHT(step, 1) EIGHT(step, 2) EIGHT(step, 3) EIGHT(step, 4) EIGHT(step, 5)

#define LOAD(n) __typeof__(+*p) v##n = p[n];
#define STORE(n) p[n] = v##n;
#define MIX(n) v##n = v##n * 3 + (last ^ n), last = v##n;

void report(int);

void integers(volatile long *p) { FORTY(LOAD) FORTY(STORE) }

void floats(volatile double *p) { FORTY(LOAD) FORTY(STORE) }

void across_a_call(volatile long *p) {
  EIGHT(LOAD, 1) EIGHT(LOAD, 2)
  report(1);
  EIGHT(STORE, 1) EIGHT(STORE, 2)
}

typedef int four __attribute__((vector_size(16)));

void vector_across_a_call(volatile four *p) {
  LOAD(1)
  report(2);
  STORE(1)
}

void in_a_loop(volatile long *p, long last, int n) {
  FORTY(LOAD)
  while (n--) {
    FORTY(MIX)
    if (last == 12345) report(n);
  }
  FORTY(STORE)
}
