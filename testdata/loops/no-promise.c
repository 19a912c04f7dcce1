// clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2
// Right: no loop gets a fix. `restrict` or `assume_safety` would vectorise each, and break it.
void permute(int *d, const int *s, const short *index, int n) {
  for (int i = 0; i < n; i++) d[i] = s[index[i]];
}
void permute_in_place(int *p, const short *index, int n) { permute(p, p + 1, index, n); }

void chase(int *d, const short *index, int n) {
  int *s = d + 3;
  for (int i = 0; i < n; i++) d[i] = s[index[i]];
}

static void shift(int *d, const int *s, const short *index, int n) {
  for (int i = 0; i < n; i++) d[i] = s[index[i]] + 1;
}
void shift_apart(int *p, int *q, const short *index, int n) { shift(p, q, index, n); }
void shift_in_place(int *p, const short *index, int n) {
  int *alias = p;
  shift(p, alias, index, n);
}
