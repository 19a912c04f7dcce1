// Portable integer code, with the branches, selects and walks along arrays that any target has.

extern int table[64];
void report(int);
int next(int);

int clamp(int x, int low, int high) { return x < low ? low : x > high ? high : x; }

int distance(int a, int b) { return a - b < 0 ? b - a : a - b; }

int pick_by_mask(int x, int mask, int a, int b) { return (x & mask) == 0 ? a + 1 : b ^ x; }

unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x45d9f3bu;
  return (x ^ x >> 15) + 0x9e3779b9u;
}

long long halve(long long x) { return x >> 1; }

int length(const char *text) {
  const char *end = text;
  while (*end) end++;
  return end - text;
}

int sum(const int *a, int n) {
  int s = 0;
  while (n--) s += *a++;
  return s;
}

void reverse(short *first, short *last) {
  for (; first < last; first++, last--) {
    short kept = *first;
    *first = *last;
    *last = kept;
  }
}

int find(const int *a, int n, int wanted) {
  int low = 0, high = n;
  while (low < high) {
    int middle = (unsigned)(low + high) / 2;
    if (a[middle] == wanted) return middle;
    if (a[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return -1;
}

unsigned common_factor(unsigned a, unsigned b) {
  while (a && b) {
    if (a > b) a -= b;
    else b -= a;
  }
  return a | b;
}

int step(int state, int *total, int x) {
  switch (state) {
  case 0: *total = x; return 1;
  case 1: *total += x; return x < 0 ? 3 : 2;
  case 2: *total ^= x << 3; return 4;
  case 3: *total = -*total; return 0;
  case 5: *total >>= 1; return 2;
  default: return state;
  }
}

void report_changes(int n) {
  for (int i = 1; i < n; i++)
    if (table[i] != table[i - 1]) report(i);
}

int skip_odd(int x) { return x & 1 ? next(x + 1) : x; }
