// What ARM's back end keeps as a pseudo until after register allocation, in system code.

int fill(char *buffer, int size);
int save_point(void *state) __attribute__((returns_twice));

int first_byte(int size) {
  char buffer[64];
  return fill(buffer, size) ? buffer[0] : -1;
}

int is_resumed(void *state) { return save_point(state) != 0; }

int fill_none(char *buffer) { return fill(buffer, 0); }
